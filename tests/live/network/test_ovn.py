"""Open vSwitch with its userspace datapath, and OVN on it."""

import json
from pathlib import Path

import pytest

from constructs_lib import Cloud
from constructs_lib.openstack.ovn import NORTHBOUND, SOUTHBOUND, TLS_ARGUMENTS
from tests.live.network.hosts import NAMESPACE, apply, on_host, pod_on, restart

CHARTS = {
    "openvswitch": {"server": {"datapath": "netdev", "other_config": {"max-idle": 20000}}},
    "ovn": {
        "northd": {"replicas": 1},
        "controller": {
            "datapath": "netdev",
            "tunnel_network": "10.250.0.0/24",
            "bridges": {"external": {"name": "br-ex", "interface": "uplink"}},
        },
    },
}


@pytest.fixture(scope="module")
def hosts(cluster):
    """A switch's host, and a router on its link `uplink` with a further network behind it."""
    labels = dict.fromkeys(["openvswitch", "openstack-network-node", "l3-agent"], "enabled")
    host, router = cluster.add_node("host", labels), cluster.add_node("router")
    on_host(
        host,
        f"""ip link add uplink up type veth peer name port netns {router.host.link}
        ip address add 10.250.0.2/24 dev uplink; ip address add 10.250.0.3/24 dev uplink
        ip route add 10.251.0.0/24 via 10.250.0.1 metric 7 onlink dev uplink
        ip route add 10.252.0.0/24 via 10.250.0.1 table 100""",
    )
    on_host(router, "ip link set port up; ip addr add 10.250.0.1/24 dev port; ip addr add 10.251.0.1 dev lo")
    apply(cluster, CHARTS)
    return host, router


def switch(cluster, *command):
    return cluster.exec("openvswitch", *command).stdout.strip()


def control(cluster, database, *arguments):
    servers = f"--db={','.join(database.remotes(Cloud()))}"
    command = [f"ovn-{database.short}ctl", servers, *TLS_ARGUMENTS, *arguments]

    def answered():
        done = cluster.exec("ovn-northd", *command, check=False)
        # That happens while the members elect a leader.
        return "connection failed" not in done.stderr and done

    done = cluster.wait_until(answered, "a leader")
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def nbctl(cluster, *arguments):
    return control(cluster, NORTHBOUND, *arguments)


def sbctl(cluster, *arguments):
    return control(cluster, SOUTHBOUND, *arguments)


def reaches_router(cluster, host):
    cluster.wait_until(lambda: " 1 received" in on_host(host, "ping -c1 -W1 10.251.0.1", check=False), "ping")


def test_the_bridge_takes_over_the_addresses_and_routes_of_its_link(cluster, hosts):
    host, _ = hosts
    assert on_host(host, "ip -4 -brief address show br-ex").split()[2:] == ["10.250.0.2/24", "10.250.0.3/24"]
    assert on_host(host, "ip -4 address show uplink; ip -4 route show table all dev uplink") == ""
    assert "10.251.0.0/24 via 10.250.0.1 metric 7 onlink" in on_host(host, "ip route show dev br-ex")
    assert "dev br-ex" in on_host(host, "ip route show table 100")
    reaches_router(cluster, host)
    assert switch(cluster, "ovs-vsctl", "get", "Open_vSwitch", ".", "other_config:max-idle") == '"20000"'


def test_the_host_is_a_gateway_chassis_and_binds_a_port(cluster, hosts):
    cluster.wait_until(lambda: sbctl(cluster, "--bare", "--columns=hostname", "list", "Chassis") == "host")
    assert sbctl(cluster, "--bare", "--columns=ip", "list", "Encap") == "10.250.0.2"
    assert "enable-chassis-as-gw,availability-zones=nova" in sbctl(cluster, "list", "Chassis")
    nbctl(cluster, "ls-add", "net", "--", "lsp-add", "net", "port")
    plug = ["set", "Interface", "guest", "type=internal", "external_ids:iface-id=port"]
    switch(cluster, "ovs-vsctl", "add-port", "br-int", "guest", "--", *plug)
    cluster.wait_until(lambda: nbctl(cluster, "lsp-get-up", "port") == "up", "the port")


def test_new_pods_keep_bridges_ports_flows_and_addresses(cluster, hosts):
    host, _ = hosts
    # As under neutron's agent: the bridge forwards only by its flows.
    switch(cluster, "ovs-vsctl", "set-fail-mode", "br-ex", "secure")
    switch(cluster, "ovs-ofctl", "add-flow", "br-ex", "cookie=0x2a,priority=1,actions=NORMAL")

    def state():
        return (
            switch(cluster, "ovs-vsctl", "--columns=_uuid,name,ofport", "list", "Interface").split("\n\n"),
            switch(cluster, "ovs-ofctl", "dump-flows", "--no-stats", "br-ex").splitlines(),
            on_host(host, "ip -4 -o address show br-ex; ip -4 route show table all dev br-ex").splitlines(),
            [sbctl(cluster, "--bare", "--columns=_uuid,name", "list", "Chassis")],
        )

    before = list(map(set, state()))
    for component in ("server", "ovn-controller"):
        restart(cluster, pod_on(cluster, host, component))
        assert list(map(set, state())) == before
        reaches_router(cluster, host)
    assert "flow-restore-wait" not in switch(cluster, "ovs-vsctl", "get", "Open_vSwitch", ".", "other_config")
    assert cluster.crashes() == []


def attach(cluster, link):
    """Run the init container's script for another bridge, and return its complaint."""
    settings = json.dumps({"bridges": {"br-more": link}, "datapath": "netdev"})
    script = ["env", f"SETTINGS={settings}", "python3", "-m", "constructs_lib.openstack.scripts.bridges"]
    return cluster.exec("ovn-controller", *script, check=False).stderr


def test_a_link_gets_its_addresses_and_routes_back_when_a_move_fails(cluster, hosts):
    host, _ = hosts
    # A route through a nexthop object cannot move, and comes after one that can.
    on_host(
        host,
        """ip link add odd up type veth peer name odd-end; ip link set odd-end up
        ip address add 10.254.0.2/24 dev odd; ip route add 10.254.1.0/24 via 10.254.0.1
        ip nexthop add id 1 via 10.254.0.1 dev odd; ip route add 10.254.2.0/24 nhid 1""",
    )
    before = on_host(host, "ip -4 -o address; ip -4 route")
    assert "nhid" in attach(cluster, "odd")
    assert on_host(host, "ip -4 -o address; ip -4 route") == before
    assert switch(cluster, "ovs-vsctl", "list-ports", "br-more") == ""


def test_a_link_with_a_leased_address_is_left_alone(cluster, hosts):
    host, _ = hosts
    on_host(
        host,
        """ip link add leased up type veth
        ip address add 10.253.0.2/24 dev leased valid_lft 900 preferred_lft 900""",
    )
    assert "leased has 10.253.0.2 from DHCP" in attach(cluster, "leased")
    assert switch(cluster, "ovs-vsctl", "list-ports", "br-more") == ""
    assert "10.253.0.2" in on_host(host, "ip address show leased")


def test_another_link_replaces_the_earlier_one(cluster, hosts):
    host, _ = hosts
    on_host(host, "ip link add first type veth; ip link add second type veth")
    assert [attach(cluster, link) for link in ("first", "second", "second")] == [""] * 3
    assert "does not exist" in attach(cluster, "typo")
    assert switch(cluster, "ovs-vsctl", "list-ports", "br-more") == "second"


def test_the_databases_admit_only_the_clouds_certificate(cluster, hosts):
    own = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=x -keyout /tmp/k -out /tmp/c"
    cluster.exec("ovn-northd", "openssl", "req", *own.split())

    def admitted(*tls):
        command = ["ovsdb-client", "--timeout=20", *tls, "list-dbs", NORTHBOUND.remotes(Cloud())[0]]
        return "OVN_Northbound" in cluster.exec("ovn-northd", *command, check=False).stdout

    assert admitted(*TLS_ARGUMENTS)
    assert not admitted("--private-key=/tmp/k", "--certificate=/tmp/c", TLS_ARGUMENTS[-1])


def test_the_data_outlives_all_pods_and_an_older_schema_is_upgraded(cluster, hosts):
    nbctl(cluster, "ls-add", "kept")
    schema = json.loads(Path("/usr/share/ovn/ovn-sb.ovsschema").read_text())
    convert = "cat > /tmp/schema; ovsdb-client convert unix:/run/ovn/db.sock /tmp/schema"
    cluster.exec("ovn-sb-0", "sh", "-c", convert, stdin=json.dumps(schema | {"version": "1.0.0"}))
    cluster.kill_pods(NAMESPACE, "component in (ovn-nb,ovn-sb)")
    cluster.wait_until(lambda: f"from 1.0.0 to {schema['version']}" in cluster.logs("ovn-sb"), "the schema")
    cluster.wait_ready(NAMESPACE)
    assert "(kept)" in nbctl(cluster, "ls-list")
    assert cluster.logs("ovn-nb").count("cluster created") == 1


def test_the_first_member_rejoins_when_it_has_lost_its_volume(cluster, hosts):
    nbctl(cluster, "ls-add", "survivor")
    (cluster.claim_folder("data-ovn-nb-0", NAMESPACE) / "ovnnb_db.db").unlink()
    cluster.kill_pods(NAMESPACE, "statefulset.kubernetes.io/pod-name=ovn-nb-0")
    cluster.wait_until(lambda: "joining the cluster" in cluster.logs("ovn-nb-0"), "the new member")
    nbctl(cluster, "ls-add", "meanwhile")
    cluster.wait_ready(NAMESPACE)
    status = ["ovn-appctl", "--target=/run/ovn/db.ctl", "cluster/status", "OVN_Northbound"]
    cluster.wait_until(
        lambda: cluster.exec("ovn-nb-1", *status).stdout.count(" at ssl:") == 3, "three members"
    )
    local = ["ovn-nbctl", "--no-leader-only", "--db=unix:/run/ovn/db.sock", "ls-list"]
    cluster.wait_until(lambda: "(meanwhile)" in cluster.exec("ovn-nb-0", *local).stdout, "the member's data")
    assert "(survivor)" in cluster.exec("ovn-nb-0", *local).stdout
    assert cluster.logs("ovn-nb").count("cluster created") == 1


@pytest.mark.skipif(Path("/proc/modules").exists(), reason="this kernel would load its openvswitch module")
def test_with_the_kernels_datapath_the_switch_gives_up_root(cluster, hosts):
    host, _ = hosts
    apply(cluster, {"openvswitch": {"server": {"kernel_modules": []}}})
    switch(
        cluster,
        "ovs-vsctl",
        "del-br",
        "br-int",
        "--",
        "del-br",
        "br-ex",
        "--",
        "--if-exists",
        "del-br",
        "br-more",
    )
    restart(cluster, pod_on(cluster, host, "server"))
    assert switch(cluster, "ps", "-C", "ovs-vswitchd", "-o", "uid=") == "42424"
    assert "max-idle" not in switch(cluster, "ovs-vsctl", "get", "Open_vSwitch", ".", "other_config")
