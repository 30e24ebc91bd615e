import pytest

from tests.cluster.kube import KubeError
from tests.sites import build


def test_its_service_cannot_take_the_place_of_openstack_helms(kube):
    namespace, selector = "beside-helm", {"application": "mariadb", "component": "server"}
    kube.add_namespace(namespace)
    metadata = {"name": "mariadb", "namespace": namespace}
    kube.create(
        {
            "kind": "Service",
            "metadata": metadata,
            "spec": {"selector": selector, "ports": [{"name": "mysql", "port": 3306}]},
        }
    )
    ours = build({"cloud": {"namespace": namespace}, "charts": {"mariadb": {}}})["mariadb"]
    with pytest.raises(KubeError, match="may not change once set"):
        kube.apply([each for each in ours if each["kind"] == "Service"])
    assert kube.get("Service", "mariadb", namespace)["spec"]["selector"] == selector
