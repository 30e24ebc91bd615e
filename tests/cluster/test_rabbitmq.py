import re
import subprocess
from pathlib import Path

from tests.deploy import deploy
from tests.sites import build

CHANGELOG = Path(__file__).parents[2] / "CHANGELOG.md"


def chart(kube, namespace):
    kube.add_namespace(namespace)
    return build({"cloud": {"namespace": namespace}, "charts": {"rabbitmq": {}}})["rabbitmq"]


def test_it_leaves_openstack_helms_service_alone(kube):
    namespace = "beside-helms-queue"
    ours = chart(kube, namespace)
    spec = {
        "clusterIP": "None",
        "selector": {"application": "rabbitmq", "component": "server"},
        "ports": [{"name": "amqp", "port": 5672}],
    }
    kube.create({"kind": "Service", "metadata": {"name": "rabbitmq", "namespace": namespace}, "spec": spec})
    before = kube.get("Service", "rabbitmq", namespace)
    deploy(kube, ours, cloud=namespace)
    assert kube.get("Service", "rabbitmq", namespace) == before


def test_the_changelogs_step_keeps_the_earlier_service_and_the_server(kube):
    namespace = "earlier-queue"
    ours = chart(kube, namespace)
    earlier = [
        each | {"metadata": each["metadata"] | {"name": "rabbitmq"}} if each["kind"] == "Service" else each
        for each in ours
    ]
    deploy(kube, earlier, cloud=namespace)
    step = re.search(
        r"```sh\n( *kubectl -n openstack label service.*?)```", CHANGELOG.read_text(), re.DOTALL
    )[1]
    kubectl = f"kubectl --kubeconfig={kube.kubeconfig} --cache-dir={kube.kubeconfig}-cache -n {namespace}"
    subprocess.run(["bash", "-ec", step.replace("kubectl -n openstack", kubectl)], check=True)
    deploy(kube, ours, cloud=namespace)
    assert kube.get("Service", "rabbitmq", namespace)
    # It cannot change, so it stays what earlier versions wrote.
    assert kube.get("StatefulSet", "rabbitmq-standalone", namespace)["spec"]["serviceName"] == "rabbitmq"
