"""A cluster's bridge, with one network namespace and address for each Node and pod."""

import ctypes
import ipaddress
import itertools
import subprocess
from dataclasses import dataclass
from pathlib import Path

_CLONE_NEWNET = 0x40000000
_libc = ctypes.CDLL(None, use_errno=True)


def _ip(*lines, namespace=None):
    inside = ["nsenter", f"--net={namespace}"] if namespace else []
    subprocess.run([*inside, "ip", "-batch", "-"], input="\n".join(lines), text=True, check=True)


@dataclass(frozen=True)
class Host:
    """A network namespace on the bridge."""

    link: str
    address: str

    @property
    def namespace(self):
        return Path("/run/netns", self.link)

    def set(self, sysctl, value):
        """Only those under `net.` belong to the namespace. Any other would change this machine."""
        if sysctl.startswith("net."):
            command = ["nsenter", f"--net={self.namespace}", "sysctl", "-qw", f"{sysctl}={value}"]
            subprocess.run(command, check=True)

    def enter(self):
        """Move the calling thread here."""
        with self.namespace.open() as file:
            if _libc.setns(file.fileno(), _CLONE_NEWNET):
                raise OSError(ctypes.get_errno(), "setns")


class Network:
    """Each has its own ranges, so that clusters can run side by side. None has a route to the outside."""

    _numbers = itertools.count()

    def __init__(self):
        number = next(self._numbers)
        self.bridge = f"br{number}"
        self.cidr = f"10.{200 + number}.0.0/16"
        self.gateway = f"10.{200 + number}.0.1"
        self.nodes = f"10.{200 + number}.1.0/24"
        self.services = f"10.{100 + number}.0.0/16"
        self._node_addresses = ipaddress.ip_network(self.nodes).hosts()
        self._pod_addresses = ipaddress.ip_network(f"10.{200 + number}.128.0/17").hosts()
        self._links = itertools.count()

    def __enter__(self):
        Path("/proc/sys/net/ipv4/ip_forward").write_text("1")
        for scope in ("all", "default"):
            Path(f"/proc/sys/net/ipv4/conf/{scope}/send_redirects").write_text("0")
        # Traffic to a Service must be routed: a bridge would not send it back to the pod that it came from.
        if (bridge_filter := Path("/proc/sys/net/bridge/bridge-nf-call-iptables")).exists():
            bridge_filter.write_text("0")
        _ip(
            # Without an address of its own, a bridge takes that of whichever port is lowest.
            f"link add name {self.bridge} address 02:00:00:00:00:01 up type bridge",
            f"address add {self.gateway}/16 dev {self.bridge}",
            f"route add {self.services} dev {self.bridge}",
        )
        return self

    def __exit__(self, *_):
        _ip(f"link delete dev {self.bridge}")

    def add_node(self):
        return self._add(next(self._node_addresses))

    def add_pod(self):
        return self._add(next(self._pod_addresses))

    def remove(self, host):
        _ip(f"link delete dev {host.link}", f"netns delete {host.link}")

    def _add(self, address):
        host = Host(f"{self.bridge}-{next(self._links)}", str(address))
        _ip(
            f"netns add {host.link}",
            f"link add name {host.link} master {self.bridge} up type veth peer name eth0 netns {host.link}",
        )
        _ip(
            "link set lo up",
            f"address add {address}/16 dev eth0",
            "link set eth0 up",
            f"route add default via {self.gateway}",
            namespace=host.namespace,
        )
        return host
