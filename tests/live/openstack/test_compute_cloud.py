"""The example's cloud, from one apply on an empty cluster, through what happens to a cloud later."""

import contextlib
import copy
import time

from constructs_lib.k8s.names import JOB
from tests.live.openstack.cloud import NAMESPACE
from tests.live.openstack.leaks import leaks, punctuated
from tests.live.openstack.procedures import documented, shell, store_password
from tests.live.openstack.servers import assert_intact, assert_works

NEXT_IMAGE = "registry.example.org/nova:next"


def daemons(cloud):
    """The pods that keep running, by uid."""
    return {
        pod["metadata"]["uid"]: pod["metadata"]["name"] for pod in cloud.cluster.pods(NAMESPACE, "!job-name")
    }


def runs_since(cloud, moment, container):
    return [run for run in cloud.cluster.runs if run.started > moment and run.container == container]


@contextlib.contextmanager
def edited(cloud):
    """The site's charts, which are afterwards applied as they were."""
    before = copy.deepcopy(cloud.site)
    try:
        yield cloud.site["charts"]
    finally:
        cloud.site = before
        cloud.apply()


def test_one_apply_gives_a_server_with_a_volume_and_nothing_crashes(cloud, server):
    assert_intact(cloud, server)
    assert not cloud.first_crashes, "\n".join(map(str, cloud.first_crashes))
    assert "upgrade check" not in cloud.cluster.logs("nova-db-sync")
    for chart in ("nova", "glance", "cinder", "neutron"):
        assert "answers GET" in cloud.cluster.logs(f"{chart}-smoke-test")


def test_applying_again_starts_nothing(cloud):
    def everything():
        jobs = cloud.kube.list("Job", NAMESPACE, JOB)
        return daemons(cloud), {job["metadata"]["uid"] for job in jobs}

    before = everything()
    cloud.apply()
    assert everything() == before


def test_every_job_can_run_again(cloud, server):
    sdk = cloud.connect()
    token = sdk.auth_token

    def state():
        secrets = (each["metadata"]["name"] for each in cloud.kube.list("Secret", NAMESPACE))
        return (
            daemons(cloud),
            {name: cloud.secret(name) for name in secrets},
            sorted((each.id, each.url) for each in sdk.identity.endpoints()),
            cloud.sql("SELECT name, uuid, database_connection FROM nova.cell_mappings ORDER BY name"),
        )

    before, began = state(), time.time()
    cloud.kube.delete("Job", None, NAMESPACE)
    cloud.apply()
    assert state() == before
    assert [row[0] for row in before[3]] == ["cell0", "cell1"]
    assert cloud.accepts(token)
    (rerun,) = runs_since(cloud, began, "nova-db-sync")
    assert "upgrade check" not in rerun.log
    assert_intact(cloud, server)


def test_a_scheduler_option_restarts_only_the_scheduler(cloud):
    before = daemons(cloud)
    with edited(cloud) as charts:
        charts["nova"]["scheduler"] = {"conf": {"scheduler": {"max_attempts": 7}}}
        cloud.apply()
        after = daemons(cloud)
        changed = [(before | after)[uid] for uid in before.keys() ^ after.keys()]
        assert [name.rsplit("-", 2)[0] for name in changed] == ["nova-scheduler"] * 2
        assert "max_attempts = 7" in cloud.cluster.exec("nova-scheduler", "cat", "/etc/nova/nova.conf").stdout


def test_an_upgrade_keeps_openstacks_order_and_going_back_needs_the_same_schema(cloud, server):
    original, began = copy.deepcopy(cloud.site), time.time()
    old = [run for run in cloud.cluster.runs if run.container == "nova-conductor" and not run.finished]
    with edited(cloud) as charts:
        charts["nova"]["image"] = NEXT_IMAGE
        cloud.apply()
        (sync,) = runs_since(cloud, began, "nova-db-sync")
        (online,) = runs_since(cloud, began, "nova-online-migrations")
        assert sync.log.index("nova-status upgrade check") < sync.log.index("api_db sync")
        assert "Placement API" in sync.log
        for container in ("nova-api-osapi", "nova-conductor", "nova-scheduler", "nova-compute"):
            (run,) = runs_since(cloud, began, container)
            assert run.image == NEXT_IMAGE
            assert sync.finished < run.started < online.started
        assert max(run.finished for run in old) < runs_since(cloud, began, "nova-compute")[0].started

        ((revision,),) = cloud.sql("SELECT version_num FROM nova.alembic_version")
        cloud.sql("UPDATE nova.alembic_version SET version_num = 'ffffffffffff'")
        try:
            cloud.site, began = original, time.time()
            cloud.apply(wait=False)
            cloud.cluster.wait_until(
                lambda: any("schema is newer" in run.log for run in runs_since(cloud, began, "nova-db-sync")),
                "the Job to stop",
            )
            assert not runs_since(cloud, began, "nova-api-osapi")
            assert_intact(cloud, server)
        finally:
            cloud.sql(f"UPDATE nova.alembic_version SET version_num = '{revision}'")
    assert runs_since(cloud, began, "nova-api-osapi")[-1].image != NEXT_IMAGE
    assert_works(cloud, server)


def test_each_services_upgrade_check_passes_with_its_jobs_config(cloud):
    services, began = ("keystone", "glance", "cinder", "neutron"), time.time()
    for name in services:
        cloud.kube.patch("ConfigMap", f"{name}-schema", NAMESPACE, {"data": {"image": "earlier"}})
        cloud.kube.kubectl("delete", "job", f"--selector={JOB}={name}-db-sync", f"--namespace={NAMESPACE}")
    cloud.apply(wait=False)
    for name in services:
        (run, *_) = cloud.cluster.wait_until(
            lambda name=name: [run for run in runs_since(cloud, began, f"{name}-db-sync") if run.finished]
        )
        assert run.exit_code == 0, run
        assert "Upgrade Check Results" in run.log
    cloud.cluster.wait_ready(NAMESPACE)


def test_the_cloud_returns_after_every_pod_is_killed(cloud, server):
    before = daemons(cloud)
    cloud.cluster.kill_pods(NAMESPACE)
    cloud.cluster.wait_ready(NAMESPACE, 1200)
    assert not daemons(cloud).keys() & before.keys()
    assert_works(cloud, server)


def test_rotating_passwords_by_the_documented_steps(cloud, server):
    old = cloud.secret("nova-database-password")["password"]
    store_password(cloud, "nova-database-password", "nova-db-init", punctuated("database"))
    store_password(cloud, "nova-queue-password", "nova-rabbit-init", punctuated("queue", without="/"))
    store_password(cloud, "nova-keystone-password", "nova-ks-user", punctuated("keystone"))
    shell(cloud, documented("secrets.md", "Rotating a password")[1])
    cloud.cluster.wait_ready(NAMESPACE, 1200)
    assert_works(cloud, server)
    stored = f"JSON_VALUE(priv, '$.authentication_string') = PASSWORD('{old}')"
    assert cloud.sql(f"SELECT {stored} FROM mysql.global_priv WHERE user = 'nova'") == [["0"]]
    labels = cloud.kube.get("Secret", "nova-database-password", NAMESPACE)["metadata"]["labels"]
    assert "cdk8s-openstack.io/generated" in labels
    assert old not in cloud.cluster.logs()


def test_removing_charts_and_putting_them_back_loses_nothing(cloud, server):
    token = cloud.connect().auth_token
    with edited(cloud) as charts:
        for name in ("glance", "keystone", "mariadb", "rabbitmq"):
            del charts[name]
        cloud.apply(wait=False)
        selector = "application in (glance,keystone,mariadb,rabbitmq)"
        cloud.cluster.wait_until(lambda: not cloud.kube.list("Pod", NAMESPACE, selector), "their pods to go")
        # Meanwhile a worker is not ready, but a restart would not help it.
        (pod,) = cloud.cluster.pods(NAMESPACE, "application=nova,component=scheduler")
        for probe, status in (("readinessProbe", 1), ("livenessProbe", 0)):
            command = pod["spec"]["containers"][0][probe]["exec"]["command"]
            assert cloud.cluster.exec(pod, *command, check=False).returncode == status
    assert cloud.accepts(token)
    assert_works(cloud, server)


def test_no_password_shows_in_a_log_or_on_a_command_line(cloud):
    assert not leaks(cloud)
