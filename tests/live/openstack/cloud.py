"""A small cloud under the pod runner, deployed as a user would, and reached with its own clouds.yaml."""

import base64
import contextlib
import copy
import typing
import uuid

import msgspec
import openstack

from constructs_lib.k8s.components import Replicated
from constructs_lib.site import plugins, stages
from constructs_lib.site.file import read_site
from tests.cluster.kube import has_condition
from tests.deploy import deploy
from tests.live.runner.cluster import Cluster

NAMESPACE = "openstack"
ALWAYS = ("mariadb", "memcached", "keystone")


def small(chart, settings):
    """A chart's settings with one replica and one process of each component, unless they say otherwise."""
    settings = copy.deepcopy(settings)
    for field in msgspec.structs.fields(plugins.spec_type(chart)):
        kind = next(iter(typing.get_args(field.type)), field.type)
        is_on = settings.get(field.name, field.default) is not None
        is_on &= field.name != "ovn_maintenance" or settings.get("backend") == "ovn"
        if is_on and isinstance(kind, type) and issubclass(kind, Replicated):
            component = settings.setdefault(field.name, {})
            component.setdefault("replicas", 1)
            if "processes" in kind.__struct_fields__:
                component.setdefault("processes", 1)
    return settings


class RunningCloud:
    """`site` is a site file's content. Edit it, then call `apply`."""

    def __init__(self, cluster, site):
        self.cluster, self.kube, self.site = cluster, cluster.kube, site

    def manifests(self):
        """By chart."""
        charts = {name: small(name, settings) for name, settings in self.site["charts"].items()}
        built = stages.build(read_site(self.site | {"charts": charts}))
        stages.check([each for chart in built.values() for each in chart])
        return built

    def apply(self, *, wait=True, timeout=1200):
        """Apply and prune, by the documented commands."""
        deploy(self.kube, self.manifests())
        if wait:
            self.cluster.wait_ready(NAMESPACE, timeout)

    def secret(self, name):
        data = self.kube.get("Secret", name, NAMESPACE).get("data", {})
        return {key: base64.b64decode(value).decode() for key, value in data.items()}

    def put_secret(self, name, **data):
        """Create a Secret, or change these keys of it."""
        if self.kube.get("Secret", name, NAMESPACE):
            self.kube.patch("Secret", name, NAMESPACE, {"stringData": data})
        else:
            metadata = {"name": name, "namespace": NAMESPACE}
            self.kube.create({"kind": "Secret", "metadata": metadata, "stringData": data})

    def connect(self, name="admin"):
        """An openstacksdk connection, from the generated clouds.yaml."""
        file = self.cluster.folder / "clouds.yaml"
        file.write_text(self.secret("keystone-admin-clouds")["clouds.yaml"])
        config = openstack.config.OpenStackConfig(config_files=[str(file)], load_envvars=False)
        return openstack.connection.Connection(config=config.get_one(name, api_timeout=300))

    def accepts(self, token):
        """Whether keystone finds a token valid."""
        identity = self.connect().identity
        return identity.get("/auth/tokens", headers={"X-Subject-Token": token}, raise_exc=False).ok

    def sql(self, statement):
        """The rows of a statement on MariaDB, as lists of text."""
        done = self.cluster.exec("mariadb-standalone", "mariadb", "--skip-column-names", stdin=statement)
        return [line.split("\t") for line in done.stdout.splitlines()]

    def run_cron_job(self, name):
        """Run a CronJob now, and return its output."""
        job = f"{name}-{uuid.uuid4().hex[:6]}"
        self.kube.kubectl("create", "job", job, f"--from=cronjob/{name}", f"--namespace={NAMESPACE}")

        def ended():
            found = self.kube.get("Job", job, NAMESPACE)
            return found if has_condition(found, "Complete") or found["status"].get("failed") else None

        done = self.cluster.wait_until(ended, f"the Job {job}")
        self.kube.delete("Job", job, NAMESPACE)
        assert has_condition(done, "Complete"), self.cluster.logs(job)
        return self.cluster.logs(job)


@contextlib.contextmanager
def running_cloud(folder, charts, *, cloud=None, mixins=(), secrets=None, computes=(), apply=True):
    """A new cluster with MariaDB, memcached, keystone and `charts`, which are as in a site file.

    `secrets` gives the data of Secrets that exist beforehand, and `computes` the names of compute Nodes.
    """
    site = {"cloud": cloud or {}, "charts": {name: {} for name in ALWAYS} | charts, "mixins": list(mixins)}
    with Cluster(folder) as cluster:
        cluster.add_node("control", {"openstack-control-plane": "enabled"})
        for name in computes:
            cluster.add_node(name, {"openstack-compute-node": "enabled"})
        running = RunningCloud(cluster, copy.deepcopy(site))
        if secrets:
            cluster.kube.add_namespace(NAMESPACE)
            for name, data in secrets.items():
                running.put_secret(name, **data)
        if apply:
            running.apply()
        yield running
