"""The ceph-osd chart on Nodes with image files for disks, beside a real mon and mgr."""

import contextlib
import copy
import os
import re
import subprocess
from pathlib import Path

from tests.deploy import deploy
from tests.live.ceph.cluster import CephCluster, sparse_file
from tests.live.runner.cluster import Cluster
from tests.unit.charts.ceph_osd.synthesis import synthesize

NAMESPACE = "ceph"
OSDS = "application=ceph-osd,component=osd"
DOCS = Path(__file__).parents[3] / "docs"


@contextlib.contextmanager
def storage_site(folder, ipv6=None):
    """`ipv6` is an address for the monitor, in the place of the bridge's IPv4 address."""
    with Cluster(folder) as cluster:
        if ipv6:
            subprocess.run(
                ["ip", "address", "add", f"{ipv6}/64", "dev", cluster.network.bridge, "nodad"], check=True
            )
        with CephCluster(folder / "ceph", ipv6 or cluster.network.gateway) as ceph:
            yield StorageSite(cluster, ceph)


class StorageSite:
    def __init__(self, cluster, ceph):
        self.cluster, self.ceph, self.kube = cluster, ceph, cluster.kube
        self.spec = {
            "namespace": NAMESPACE,
            "fsid": ceph.fsid,
            "mon_hosts": [ceph.address],
            "public_network": cluster.network.cidr,
            "groups": [],
        }
        self.nodes = {}
        self.kube.add_namespace(NAMESPACE)
        cluster.add_node("control", {"openstack-control-plane": "enabled"})
        self.follow("ceph-osd.md", "ceph auth get client.bootstrap-osd")
        self.follow("ceph-osd.md", "ceph auth get-or-create")

    def follow(self, page, start, **variables):
        """Run the shell example of a page of the docs that begins with `start`."""
        (commands,) = re.findall(
            rf"```sh\n *({re.escape(start)}.*?)```", (DOCS / page).read_text(), re.DOTALL
        )
        env = os.environ | {name: str(value) for name, value in variables.items()}
        env |= {"CEPH_CONF": str(self.ceph.conf), "KUBECONFIG": str(self.kube.kubeconfig)}
        env |= {"KUBECACHEDIR": f"{self.kube.kubeconfig}-cache"}
        subprocess.run(["bash", "-euo", "pipefail", "-c", commands], env=env, check=True, timeout=600)

    def file(self, host, device):
        if host not in self.nodes:
            self.nodes[host] = self.cluster.add_node(host)
        return self.nodes[host].root / device.lstrip("/")

    def insert_disk(self, host, device):
        self.file(host, device).unlink(missing_ok=True)
        return sparse_file(self.file(host, device))

    def apply(self, *, prune=False, **changes):
        """Apply the site with `changes`, which last. Returns the name of its Job."""
        self.spec = copy.deepcopy(self.spec | changes)
        manifests = synthesize(self.spec)
        deploy(self.kube, manifests, prune=prune)
        return next((each["metadata"]["name"] for each in manifests if each["kind"] == "Job"), None)

    def pods(self):
        return {pod["metadata"]["name"]: pod for pod in self.cluster.pods(NAMESPACE, OSDS)}

    def pod_of(self, osd):
        return self.ceph.ask("osd", "metadata", osd)["pod_name"]

    def up(self):
        return {osd_id for osd_id, osd in self.ceph.osds().items() if osd["up"]}

    def wait_up(self, count):
        self.cluster.wait_until(lambda: len(self.up()) == count, f"{count} OSDs to be up")

    def wait_log(self, pod, text, since=0):
        """Wait for text in the output of pods named `pod`..., among the container runs from `since` on."""

        def said():
            return any(text in run.log for run in self.cluster.runs[since:] if run.pod.startswith(pod))

        self.cluster.wait_until(said, f"{pod} to say {text!r}")

    def wait_done(self, job):
        def done():
            return (self.kube.get("Job", job, NAMESPACE) or {}).get("status", {}).get("succeeded")

        self.cluster.wait_until(done, f"the Job {job}")
