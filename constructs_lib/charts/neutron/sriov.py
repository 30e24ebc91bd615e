"""The SR-IOV agent."""

from collections.abc import Sequence

import msgspec

from constructs_lib.charts.neutron.agent_specs import SriovAgent, SriovDevices
from constructs_lib.charts.neutron.host import SCRIPTS, Neutron, agent, as_root, rpc_agent
from constructs_lib.k8s.parts import PRIVILEGED, ROOT, Part, Process, Script, host_path
from constructs_lib.openstack.etc import Need

_CARDS = [host_path("/sys/class/net", type="Directory"), host_path("/sys/devices", type="Directory")]


def sriov_agent(neutron: Neutron, spec: SriovAgent, needs: Sequence[Part]) -> None:
    # Security groups cannot see traffic that bypasses the host.
    own = Need(conf={"securitygroup": {"firewall_driver": "noop"}}, volumes=_CARDS)
    groups = {"default": spec.devices} | {each.name: each.devices or spec.devices for each in spec.overrides}
    agent(
        neutron,
        "sriov_agent",
        rpc_agent(neutron, "neutron-sriov-nic-agent", "q-agent-notifier-port-update"),
        [*needs, *as_root(neutron), own],
        label="neutron-sriov-agent",
        nodes={"sriov": "enabled"},
        own={name: [_cards(devices)] for name, devices in groups.items()},
    )


def _cards(devices: SriovDevices) -> Need:
    prepare = Process(
        name="functions",
        command=Script(f"{SCRIPTS}.functions", msgspec.to_builtins(devices)),
        volumes=_CARDS,
        security=PRIVILEGED | ROOT,
    )
    mappings = [f"{device.network}:{name}" for name, device in devices.items()]
    return Need(conf={"sriov_nic": {"physical_device_mappings": mappings}}, init=[prepare])
