"""The table of images: which local programs, users and files stand in for each, whatever its tag."""

from dataclasses import dataclass, field
from pathlib import Path

from tests.live.runner.errors import Unsupported

TOOLS = Path(__file__).parents[3] / ".tools"
_PYTHON = {"/opt/python": TOOLS / "python"}
_CEPH_PROGRAMS = ("ceph*", "rados*", "rbd*", "python3*")
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


@dataclass(frozen=True, kw_only=True)
class Image:
    # The image's own user, beside root and nobody: name, uid and home.
    account: tuple[str, int, str] | None = None
    default_uid: int = 0
    entrypoint: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    # Local folders, by where they show in the container. Every image has this machine's /usr too.
    folders: dict[str, Path] = field(default_factory=dict)
    # Patterns of programs in /usr. An image lacks those that others name and it does not.
    programs: tuple[str, ...] = ()
    # Text makes a file, and a Path a link.
    files: dict[str, str | Path] = field(default_factory=dict)
    # Folders that belong to the account.
    owned: tuple[str, ...] = ()


def _openstack(user, files={}):
    return Image(
        account=(user, 42424, f"/var/lib/{user}"),
        env={"PATH": f"/var/lib/openstack/bin:{SYSTEM_PATH}", "LANG": "C.UTF-8"},
        folders={"/var/lib/openstack": TOOLS / "openstack", **_PYTHON},
        programs=_CEPH_PROGRAMS,
        files={
            "/var/lib/openstack/pyvenv.cfg": "home = /opt/python/bin\ninclude-system-site-packages = false\n",
            "/var/lib/openstack/bin/python": Path("/opt/python/bin/python3"),
            **files,
        },
        owned=tuple(f"{parent}/{user}" for parent in ("/etc", "/var/lib", "/var/log", "/var/cache")),
    )


_SERVICES = (
    "aodh barbican ceilometer cinder glance gnocchi heat horizon ironic keystone neutron nova placement"
)
_CEPH = Image(
    account=("ceph", 64045, "/var/lib/ceph"),
    programs=_CEPH_PROGRAMS,
    owned=("/etc/ceph", "/run/ceph", "/var/lib/ceph", "/var/log/ceph"),
)
_SWITCH = Image(account=("openvswitch", 42424, "/home/openvswitch"), programs=("python3*",))
_LIBVIRT_USERS = (("root", 0), ("nova", 42424), ("libvirt-qemu", 64055), ("nobody", 65534))

IMAGES = {
    **{service: _openstack(service) for service in _SERVICES.split()},
    "nova": _openstack(
        "nova",
        # Stand-ins for the consoles' pages, without which their proxies do not start.
        dict.fromkeys(["/usr/share/novnc/vnc_lite.html", "/usr/share/spice-html5/spice_auto.html"], "<html>"),
    ),
    "openstack-client": _openstack("openstack"),
    "ceph": _CEPH,
    "ceph-daemon": _CEPH,
    "ceph-config-helper": _CEPH,
    "mariadb": Image(
        account=("mysql", 999, "/var/lib/mysql"),
        programs=("mariadb*", "mysql*"),
        files={
            "/etc/mysql/my.cnf": "[client-server]\nsocket = /run/mysqld/mysqld.sock\n"
            "!includedir /etc/mysql/conf.d/\n"
        },
        owned=("/etc/mysql/conf.d", "/run/mysqld", "/var/lib/mysql"),
    ),
    "rabbitmq": Image(
        account=("rabbitmq", 999, "/var/lib/rabbitmq"),
        env={
            # Debian's commands in /usr/sbin are wrappers that switch user, which the image does not have.
            "PATH": f"/usr/lib/rabbitmq/bin:{SYSTEM_PATH}",
            "HOME": "/var/lib/rabbitmq",
            "LANG": "C.UTF-8",
            # Debian's older release writes this second log, whatever its config says.
            "RABBITMQ_UPGRADE_LOG": "/dev/null",
        },
        programs=("rabbitmq*",),
        files={"/etc/rabbitmq/conf.d/10-defaults.conf": "loopback_users.guest = false\nlog.console = true\n"},
        owned=("/etc/rabbitmq", "/var/lib/rabbitmq", "/var/log/rabbitmq"),
    ),
    "memcached": Image(
        account=("memcache", 11211, "/home/memcache"), default_uid=11211, programs=("memcached",)
    ),
    "nginx": Image(programs=("nginx",)),
    "openvswitch": _SWITCH,
    "ovn": _SWITCH,
    "libvirt": Image(
        account=("nova", 42424, "/var/lib/nova"),
        programs=_CEPH_PROGRAMS,
        files={
            "/etc/passwd": "".join(f"{name}:x:{uid}:{uid}::/:/bin/sh\n" for name, uid in _LIBVIRT_USERS),
            "/etc/group": "".join(f"{name}:x:{uid}:\n" for name, uid in _LIBVIRT_USERS),
        },
        owned=("/etc/libvirt",),
    ),
    "kube-scheduler": Image(
        folders={"/opt/kubernetes": TOOLS / "bin"},
        files={"/usr/local/bin/kube-scheduler": Path("/opt/kubernetes/kube-scheduler")},
    ),
    "python": Image(
        env={"LANG": "C.UTF-8"},
        folders=_PYTHON,
        files={f"/usr/local/bin/{name}": Path("/opt/python/bin/python3") for name in ("python", "python3")},
    ),
    "kubernetes-entrypoint": Image(
        default_uid=65534,
        entrypoint=("/usr/local/bin/kubernetes-entrypoint",),
        folders=_PYTHON,
        files={
            "/usr/local/bin/kubernetes-entrypoint": "#!/opt/python/bin/python3 -IS\n"
            + Path(__file__).with_name("kubernetes_entrypoint.py").read_text()
        },
    ),
}


def name_of(reference):
    """The key in IMAGES for a reference such as `registry:5000/team/nova:2026.1`."""
    name = reference.partition("@")[0].rpartition("/")[2].partition(":")[0]
    if name not in IMAGES:
        raise Unsupported(f"the image {reference}: add it to {Path(__file__).name}")
    return name
