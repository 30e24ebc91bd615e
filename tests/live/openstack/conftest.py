"""One compute cloud that tests share. Each leaves it working, and its site as it was."""

from pathlib import Path
from typing import NamedTuple

import pytest

from tests.live.openstack.cloud import running_cloud
from tests.live.openstack.example import LIVE_CHARTS
from tests.live.openstack.servers import IMAGE, boot

RESTORE = Path(__file__).with_name("test_backup.py")


class Server(NamedTuple):
    id: str
    image_id: str
    volume_id: str


def pytest_collection_modifyitems(items):
    # The cloud lasts until the end of the run, and would slow down every test that came after its own.
    # Restoring comes last, since a failure there leaves no cloud.
    items.sort(key=lambda item: ("cloud" in item.fixturenames, item.path == RESTORE))


@pytest.fixture(scope="session")
def cloud(tmp_path_factory):
    with running_cloud(tmp_path_factory.mktemp("cloud"), LIVE_CHARTS, computes=["cmp-1"]) as running:
        running.first_crashes = running.cluster.crashes()
        yield running


@pytest.fixture(scope="session")
def server(cloud):
    """An active server, from an uploaded image and with a volume attached."""
    sdk = cloud.connect()
    image = sdk.image.create_image("tiny", data=IMAGE, disk_format="raw", container_format="bare")
    booted = boot(cloud, "first", image.id)
    volume = sdk.block_storage.create_volume(size=1, name="data")
    sdk.block_storage.wait_for_status(volume, "available", failures=["error"], wait=600)
    sdk.compute.create_volume_attachment(booted, volume)
    sdk.block_storage.wait_for_status(volume, "in-use", failures=["error"], wait=600)
    return Server(booted.id, image.id, volume.id)
