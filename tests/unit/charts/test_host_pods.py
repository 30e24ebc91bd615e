"""The pods that manage a host, against what OpenStack-Helm 2026.1 gives them. Most cannot run in a test."""

import pytest

from constructs_lib.k8s.pods import pod_template
from tests.sites import full_site, objects

NETNS = {"/run/netns": "Bidirectional"}
METADATA = {"/var/lib/neutron/openstack-helm": None}
SWITCH = {"/run/openvswitch": None}
ROUTES = NETNS | METADATA | {"/run/xtables.lock": None}
LIBVIRT = {
    **dict.fromkeys(["/etc/libvirt/qemu", "/lib/modules", "/run", "/dev", "/sys/fs/cgroup"]),
    **dict.fromkeys(["/var/log/libvirt", "/etc/machine-id"]),
    **dict.fromkeys(["/var/lib/libvirt", "/var/lib/nova"], "Bidirectional"),
}
CARDS = dict.fromkeys(["/sys/class/net", "/sys/devices"])
# The site, program, user if privileged, and host's paths with their propagation. Where upstream mounts all of
# /run for the switch's sockets, this has their folder.
UPSTREAM = {
    "neutron-ovs-agent-default": ("neutron", "neutron-openvswitch-agent", 42424, SWITCH),
    "neutron-dhcp-agent-default": ("neutron", "neutron-dhcp-agent", 42424, ROUTES),
    "neutron-l3-agent-default": ("neutron", "neutron-l3-agent", 42424, ROUTES | {"/lib/modules": None}),
    "neutron-metadata-agent-default": ("neutron", "neutron-metadata-agent", None, METADATA),
    "neutron-netns-cleanup-cron-default": ("neutron", "neutron-netns-cleanup", 42424, NETNS),
    "neutron-sriov-agent-default": ("neutron", "neutron-sriov-nic-agent", 42424, CARDS),
    "neutron-l2gw-agent-default": ("neutron", "neutron-l2gateway-agent", None, {}),
    "neutron-bagpipe-bgp-default": ("neutron", "bagpipe-bgp", 42424, SWITCH),
    "neutron-ovn-metadata-agent-default": (
        "ovn",
        "neutron-ovn-metadata-agent",
        42424,
        SWITCH | NETNS | METADATA,
    ),
    "neutron-ovn-vpn-agent-default": ("ovn", "neutron-ovn-vpn-agent", 42424, SWITCH | NETNS),
    "ovn-controller-default": ("ovn", "ovn-controller", 0, SWITCH),
    "openvswitch": ("openvswitch", "ovs-vswitchd", 0, SWITCH),
    "libvirt-libvirt-default": ("libvirt", "libvirtd --listen", 0, LIBVIRT),
}
CARRY_TRAFFIC = ("openvswitch", "ovn-controller", "neutron-l3", "neutron-ovn-vpn", "neutron-bagpipe")


def daemon_set(name):
    """The DaemonSet, its pod, and the text of its command and scripts."""
    found = {(each["kind"], each["metadata"]["name"]): each for each in objects(full_site(UPSTREAM[name][0]))}
    pod = pod_template(found["DaemonSet", name])["spec"]
    scripts = found["ConfigMap", f"{name.partition('-')[0]}-scripts"]["data"]
    words = pod["containers"][0]["command"]
    sources = [scripts.get(f"{each.removeprefix('constructs_lib.')}.py", "") for each in words]
    return found["DaemonSet", name], pod, " ".join([*words, *sources])


def host_paths(pod, container):
    paths = {each["name"]: each["hostPath"]["path"] for each in pod["volumes"] if "hostPath" in each}
    mounts = [each for each in container["volumeMounts"] if each["name"] in paths]
    return {(paths[each["name"]], each["mountPath"], each.get("mountPropagation")) for each in mounts}


@pytest.mark.parametrize("name", UPSTREAM)
def test_a_pod_has_upstreams_program_privileges_and_mounts(name):
    _, program, user, paths = UPSTREAM[name]
    workload, pod, runs = daemon_set(name)
    main = pod["containers"][0]
    context = pod["securityContext"] | main["securityContext"]
    assert program in runs
    assert pod["hostNetwork"]
    assert (context["runAsUser"] if context.get("privileged") else None) == user
    assert host_paths(pod, main) >= {(path, path, propagation) for path, propagation in paths.items()}
    assert (workload["spec"]["updateStrategy"]["type"] == "OnDelete") == name.startswith(CARRY_TRAFFIC)
    if user == 42424:
        assert context["allowPrivilegeEscalation"]
        assert "/etc/sudoers.d/neutron" in [each["mountPath"] for each in main["volumeMounts"]]


def test_guests_are_processes_of_the_host():
    _, pod, _ = daemon_set("libvirt-libvirt-default")
    assert pod["hostPID"]
    assert pod["hostIPC"]


def test_the_switch_loads_its_modules_with_the_hosts_modprobe():
    _, pod, _ = daemon_set("openvswitch")
    (modules,) = [each for each in pod["initContainers"] if each["name"] == "modules"]
    assert modules["command"][:3] == ["chroot", "/mnt/host", "modprobe"]
    assert {"openvswitch", "gre", "vxlan"} <= {*modules["command"]}
    assert modules["securityContext"]["capabilities"]["add"] == ["SYS_MODULE", "SYS_CHROOT"]
    assert host_paths(pod, modules) == {("/", "/mnt/host", "HostToContainer")}
