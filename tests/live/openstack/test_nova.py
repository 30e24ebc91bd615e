"""nova's CronJobs, probes, console and compute hosts, in the shared cloud."""

import socket
from urllib.parse import parse_qs, urlsplit

from tests.live.openstack.cloud import NAMESPACE
from tests.live.openstack.procedures import documented, shell
from tests.live.openstack.servers import assert_intact, boot

FAKE_VNC_PORT = 6969


def test_a_host_joins_is_reached_by_ssh_and_leaves_by_the_documented_steps(cloud, server):
    cluster, sdk = cloud.cluster, cloud.connect()

    def known():
        mapped = {row[0] for row in cloud.sql("SELECT host FROM nova.host_mappings")}
        services = {each.host for each in sdk.compute.services(binary="nova-compute")}
        return mapped, services, {each.name for each in sdk.placement.resource_providers()}

    node = cluster.add_node("cmp-2", {"openstack-compute-node": "enabled"})
    cluster.wait_until(lambda: "cmp-2" in known()[2], "the new host to report")
    cluster.wait_ready(NAMESPACE)
    cloud.run_cron_job("nova-cell-setup")
    assert known() == ({"cmp-1", "cmp-2"},) * 3

    pods = cluster.pods(NAMESPACE, "application=nova,component=compute")
    first = next(pod for pod in pods if pod["spec"]["nodeName"] == "cmp-1")
    # As nova's libvirt driver calls them.
    cluster.exec(first, "ssh", "-o", "BatchMode=yes", node.address, "mkdir", "/var/lib/nova/instances/moved")
    cluster.exec(first, "scp", "-r", "/etc/machine-id", f"{node.address}:/var/lib/nova/instances/moved/disk")
    copied = node.root / "var/lib/nova/instances/moved/disk"
    assert copied.read_text() == (cluster.nodes["cmp-1"].root / "etc/machine-id").read_text()
    keyless = ("-o", "BatchMode=yes", "-o", "PubkeyAuthentication=no", node.address, "true")
    assert "Permission denied" in cluster.exec(first, "ssh", *keyless, check=False).stderr

    (log_in,) = documented("charts/keystone.md", "Logging in")
    shell(cloud, "".join([log_in, *documented("charts/nova.md", "Removing a compute host")]))
    assert known() == ({"cmp-1"},) * 3
    assert_intact(cloud, server)


def test_the_cleaner_takes_dead_control_services_and_no_others(cloud):
    for binary in ("nova-scheduler", "nova-compute"):
        cloud.sql(
            "INSERT INTO nova_cell1.services (created_at, last_seen_up, host, `binary`, topic, report_count, "
            "disabled, forced_down, deleted, version, uuid) SELECT '2020-01-01', '2020-01-02', 'gone', "
            f"'{binary}', '{binary[5:]}', 1, 0, 0, 0, MAX(version), UUID() FROM nova_cell1.services"
        )

    def services():
        return {
            tuple(row)
            for row in cloud.sql("SELECT host, `binary` FROM nova_cell1.services WHERE NOT deleted")
        }

    running = {pod["metadata"]["name"] for pod in cloud.cluster.pods(NAMESPACE, "application=nova,!job-name")}
    living = {each for each in services() if each[0] in running}
    try:
        cloud.run_cron_job("nova-service-cleaner")
        assert {binary for _, binary in living} == {"nova-conductor", "nova-scheduler"}
        assert living | {("gone", "nova-compute")} <= services()
        assert ("gone", "nova-scheduler") not in services()
    finally:
        cloud.sql("DELETE FROM nova_cell1.services WHERE host = 'gone'")


def test_archiving_takes_only_servers_that_were_deleted_long_ago(cloud, server):
    compute = cloud.connect().compute
    old, recent = (boot(cloud, name, server.image_id) for name in ("old", "recent"))
    for each in (old, recent):
        compute.delete_server(each)
        compute.wait_for_delete(each, interval=1, wait=600)
    cloud.sql(f"UPDATE nova_cell1.instances SET deleted_at = '2020-01-01' WHERE uuid = '{old.id}'")
    cloud.run_cron_job("nova-archive-deleted-rows")
    assert cloud.sql("SELECT uuid FROM nova_cell1.shadow_instances") == [[old.id]]
    assert_intact(cloud, server)


def test_the_liveness_probe_fails_for_a_frozen_worker(cloud):
    cluster = cloud.cluster
    (pod,) = cluster.pods(NAMESPACE, "application=nova,component=scheduler")
    probe = pod["spec"]["containers"][0]["livenessProbe"]["exec"]["command"]
    workers = cluster.exec(pod, "sh", "-c", "cat /proc/1/task/*/children").stdout.split()
    cluster.exec(pod, "kill", "-STOP", *workers)
    try:
        frozen = cluster.exec(pod, *probe, check=False)
    finally:
        cluster.exec(pod, "kill", "-CONT", *workers)
    assert (frozen.returncode, frozen.stdout.strip()) == (1, "the worker does not answer on scheduler")
    cluster.wait_until(lambda: cluster.exec(pod, *probe, check=False).returncode == 0, "the probe to pass")


def test_a_console_reaches_its_guest_through_the_proxy(cloud, server):
    url = urlsplit(cloud.connect().compute.create_console(server.id, "novnc")["url"])
    gateway = cloud.cluster.network.gateway
    # The fake driver has no VNC server, so the test stands in for it.
    cloud.sql(f"UPDATE nova_cell1.console_auth_tokens SET host = '{gateway}', internal_access_path = NULL")
    request = (
        f"GET /{parse_qs(url.query)['path'][0]} HTTP/1.1\r\nHost: {url.netloc}\r\nUpgrade: websocket\r\n"
        f"Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}==\r\n\r\n"
    )
    with (
        socket.create_server((gateway, FAKE_VNC_PORT)) as listener,
        socket.create_connection((url.hostname, url.port), timeout=300) as browser,
    ):
        listener.settimeout(300)
        browser.sendall(request.encode())
        with listener.accept()[0] as guest, browser.makefile("rb") as received:
            guest.sendall(b"RFB 003.008\n")
            assert next(line for line in received if b"RFB" in line).endswith(b"RFB 003.008\n")
