import pytest

from tests.cluster.control_plane import ControlPlane


@pytest.fixture(scope="session")
def control_plane(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("control-plane")) as plane:
        yield plane


@pytest.fixture(scope="session")
def kube(control_plane):
    """One cluster for all tests: keep to a namespace of your own, and add Nodes through `add_node`."""
    return control_plane.kube


@pytest.fixture
def add_node(kube):
    """`kube.add_node`, for Nodes that leave when the test ends."""
    names = []

    def add(name, *args, **options):
        names.append(name)
        return kube.add_node(name, *args, **options)

    yield add
    for name in names:
        kube.delete("Node", name)
