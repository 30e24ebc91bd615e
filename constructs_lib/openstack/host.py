"""What an agent that manages its host needs: the host's name and address, root helpers, and its initiator."""

from constructs_lib.k8s.parts import PRIVILEGED, Field, Process, capable, host_path, volume
from constructs_lib.openstack.cloud import SERVICE_USER, Cloud
from constructs_lib.openstack.components import ServiceSpec
from constructs_lib.openstack.conf import Found, Late, late
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.service import Service

_PROGRAMS = "/var/lib/openstack/bin"
_PATH = f"/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:{_PROGRAMS}"


def host_name(cloud: Cloud) -> Late:
    """The same in every agent, since nova and neutron match a port to its host by this name."""
    return late(Field("spec.nodeName") if cloud.host_names == "node" else Found(cloud.host_names))


def host_address(network: str | None = None) -> Late:
    """The host's address in a network, or else the one that Kubernetes knows it by."""
    return late(Found("address", network) if network else Field("status.hostIP"))


def owned_folders(state: str, *inside: str) -> Process:
    """The init container that gives a folder of the host, and these in it, to the service's user."""
    owner = str(SERVICE_USER)
    return Process(
        name="state",
        command=["install", "--directory", "--owner", owner, "--group", owner, state, *inside],
        volumes=[host_path(state)],
        security=capable("CHOWN", "DAC_OVERRIDE", "FOWNER"),
    )


def root_helper(service: Service[ServiceSpec]) -> Need:
    """A privileged container whose service user becomes root only through rootwrap and privsep."""
    name = service.name
    return Need(
        security=PRIVILEGED,
        files={
            "sudoers": (
                f'Defaults secure_path="{_PATH}"\n'
                f"{name} ALL = (root) NOPASSWD: {_PROGRAMS}/{name}-rootwrap /etc/{name}/rootwrap.conf *, "
                f"{_PROGRAMS}/{name}-rootwrap-daemon /etc/{name}/rootwrap.conf\n"
            ),
            "rootwrap.conf": (
                f"[DEFAULT]\nfilters_path = /etc/{name}/rootwrap.d\nexec_dirs = {_PATH.replace(':', ',')}\n"
            ),
            # The stock filters leave out the privsep contexts of libraries, such as os-vif's.
            "rootwrap.d/privsep.filters": "[Filters]\nany-context: CommandFilter, privsep-helper, root\n",
        },
        file_mounts={"sudoers": f"/etc/sudoers.d/{name}"},
    )


def iscsi_initiator(service: Service[ServiceSpec]) -> Need:
    """The host's own iscsiadm and multipath, which must be of the same version as its daemons."""
    script = "constructs_lib.openstack.scripts.on_host.sh"
    tools = service.chart.executable(script, ["iscsiadm", "multipath", "multipathd"])
    return Need(
        # os-brick's locks must be shared by every service on the host that attaches volumes.
        conf={"os_brick": {"lock_path": "/run/lock"}},
        volumes=[
            volume("/usr/local/sbin", tools, read_only=True),
            host_path("/", at="/mnt/host", type="Directory", propagation="HostToContainer"),
            host_path("/dev", type="Directory", propagation="HostToContainer"),
            host_path("/etc/iscsi"),
            host_path("/etc/multipath"),
            host_path("/run/lock"),
        ],
    )
