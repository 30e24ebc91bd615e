"""One Keystone for all these tests. Each file adds its services, and prunes them when it is done."""

import contextlib

import pytest

from tests.live.openstack.cloud import NAMESPACE, running_cloud


@pytest.fixture(scope="package")
def cloud(tmp_path_factory):
    folder = tmp_path_factory.mktemp("services")
    with running_cloud(
        folder, {"rabbitmq": {}}, cloud={"notifications": True}, computes=["compute"]
    ) as running:
        yield running


@pytest.fixture(scope="package")
def running(cloud):
    """`with running(heat={}) as connection:` adds charts. No container may crash until they are gone."""

    @contextlib.contextmanager
    def run(**charts):
        before = len(cloud.cluster.crashes())
        cloud.site["charts"] |= charts
        try:
            cloud.apply(wait=False)
            cloud.cluster.wait_ready(NAMESPACE, 1200, crashes=before)
            yield cloud.connect()
        finally:
            for name in charts:
                del cloud.site["charts"][name]
            cloud.apply()
        unexpected = [run for run in cloud.cluster.crashes()[before:] if "a new key could not" not in run.log]
        assert not unexpected, unexpected[0].log[-4000:]

    return run


@pytest.fixture(scope="package")
def member(cloud):
    """Connects a user who is no admin, with the catalog as it is then."""
    admin = cloud.connect()
    project = admin.identity.create_project(name="demo", domain_id="default")
    user = admin.identity.create_user(name="demo", password="demo's own", domain_id="default")
    admin.identity.assign_project_role_to_user(project, user, admin.identity.find_role("member"))
    return lambda: cloud.connect().connect_as(username="demo", password="demo's own", project_name="demo")
