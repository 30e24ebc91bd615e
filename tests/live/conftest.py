import os

import pytest

from tests.live.runner.cluster import Cluster
from tests.live.runner.isolation import is_isolated, rerun_isolated


def pytest_configure(config):
    if is_isolated():
        return
    if os.geteuid() != 0:
        raise pytest.UsageError("The live tests make network namespaces, which needs root.")
    if capture := config.pluginmanager.getplugin("capturemanager"):
        capture.stop_global_capturing()
    rerun_isolated()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """An empty cluster, with no Nodes, that the tests of one file share."""
    with Cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running
