"""What neutron's agents need of their host."""

from collections.abc import Mapping, Sequence

from constructs_lib.charts.neutron.spec import NeutronSpec
from constructs_lib.k8s.parts import HOST_NETWORK, Health, Part, Pod, Process, empty_dir, host_path
from constructs_lib.k8s.types import Labels
from constructs_lib.openstack.components import Agent
from constructs_lib.openstack.conf import Section
from constructs_lib.openstack.endpoints import NOVA_METADATA
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.host import host_name, owned_folders, root_helper
from constructs_lib.openstack.queue import answers_rpc
from constructs_lib.openstack.service import Service
from constructs_lib.openstack.switch import DATABASE, SOCKETS

Neutron = Service[NeutronSpec]
SCRIPTS = "constructs_lib.charts.neutron.scripts"
CONF_FILE = "--config-file=/etc/neutron/neutron.conf"
ROOTWRAP = "sudo /var/lib/openstack/bin/neutron-rootwrap{} /etc/neutron/rootwrap.conf"
_SHARED = "/var/lib/neutron/openstack-helm"
"""OpenStack-Helm's folder, so that its pods and ours find each other while a cloud is taken over."""
_METADATA_SOCKET = f"{_SHARED}/metadata_proxy"

SWITCH = Need(conf={"ovs": {"ovsdb_connection": DATABASE}}, volumes=[SOCKETS])
NAMESPACES = Part(
    volumes=[
        # Namespaces outlast the pod only if the host sees their mounts.
        host_path("/run/netns", propagation="Bidirectional"),
        host_path("/run/xtables.lock", type="FileOrCreate"),
        host_path("/lib/modules", read_only=True),
    ]
)
METADATA_SOCKET = Need(
    conf={"DEFAULT": {"metadata_proxy_socket": _METADATA_SOCKET}}, volumes=[host_path(_SHARED)]
)
_LISTENING = f" 00010000 .* {_METADATA_SOCKET}$"
SERVES_METADATA = Health(ready={"exec": {"command": ["grep", "--quiet", _LISTENING, "/proc/net/unix"]}})
"""The agent logs an error or a warning for every connection that is not a guest's, so this makes none."""


def as_root(neutron: Neutron) -> list[Part]:
    """For an agent that changes the host's network, through rootwrap."""
    own = Need(
        conf={
            "agent": {"root_helper": ROOTWRAP.format(""), "root_helper_daemon": ROOTWRAP.format("-daemon")}
        },
        # sudo keeps its state here.
        volumes=[empty_dir("/run/sudo")],
        # The pod's first process then reaps dnsmasq, keepalived and haproxy, which detach from the agent.
        pod={"shareProcessNamespace": True},
    )
    return [root_helper(neutron), own]


def metadata_proxy(neutron: Neutron) -> list[Part]:
    """For an agent that passes guests' requests on to nova."""
    cloud = neutron.cloud
    secret = neutron.chart.credential(cloud.metadata_secret, "metadata-proxy-secret")
    options: Section = {
        "nova_metadata_host": cloud.host(NOVA_METADATA.service),
        "nova_metadata_port": NOVA_METADATA.port,
        "metadata_proxy_shared_secret": secret,
    }
    return [METADATA_SOCKET, Need(conf={"DEFAULT": options}, init=[owned_folders(_SHARED)])]


def rpc_agent(neutron: Neutron, program: str, topic: str) -> Process:
    return Process(command=[program, CONF_FILE], health=answers_rpc(neutron, topic, exchange="neutron"))


def agent(
    neutron: Neutron,
    key: str,
    main: Process,
    parts: Sequence[Part],
    *,
    name: str = "",
    label: str = "",
    nodes: Labels | None = None,
    strategy: str = "RollingUpdate",
    own: Mapping[str, Sequence[Part]] = {},
) -> None:
    """Add the agent in the spec's field `key`, if it runs."""
    if neutron.spec.runs(key):
        spec: Agent = getattr(neutron.spec, key)
        state = Need(
            conf={"DEFAULT": {"host": host_name(neutron.cloud)}}, volumes=[empty_dir("/var/lib/neutron")]
        )
        pod = Pod(
            key=key, name=name, label=label, main=main, parts=[HOST_NETWORK, state, *parts], nodes=nodes
        )
        # No agent reads the database, and the hosts that carry guests are the likeliest to be broken into.
        neutron.agent(spec, pod, strategy=strategy, omit=["database"], own=own)
