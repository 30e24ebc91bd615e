"""What Rook is made of: CRDs on request, the operator, and each cluster's accounts and resources."""

from collections.abc import Iterator, Mapping

from constructs_lib.charts.rook.cluster import CephCluster
from constructs_lib.charts.rook.crds import definitions
from constructs_lib.charts.rook.resource import as_text
from constructs_lib.charts.rook.rights import OPERATOR, Rights
from constructs_lib.charts.rook.spec import RookOperator, RookSpec
from constructs_lib.k8s.chart import Chart, Rendered
from constructs_lib.k8s.objects import manifest
from constructs_lib.k8s.operated import ROOK
from constructs_lib.k8s.parts import Field, Part, Pod, Process, empty_dir
from constructs_lib.k8s.strategies import rollout_fields
from constructs_lib.k8s.types import Labels, Manifest
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.spec.errors import within

NAME = "rook-ceph-operator"
SETTINGS = {"ROOK_CURRENT_NAMESPACE_ONLY": "false", "ROOK_OBC_WATCH_OPERATOR_NAMESPACE": "true"}


def render(spec: RookSpec, cloud: Cloud) -> Rendered:
    chart = cloud.chart(
        "rook",
        image="docker.io/rook/ceph:v1.20.6",
        namespace=spec.namespace,
        application="rook-ceph",
        user=2016,
        nodes={},
    )
    for each in definitions(spec.crd_sources):
        chart.add("crds", each)
    settings = SETTINGS | as_text(spec.operator.settings)
    if spec.operator.enabled:
        _operator(chart, spec.operator, settings)

    # A cluster outlives its entry in the site, so all that its daemons need does too.
    labels = chart.labels("clusters")
    rights = Rights(spec.namespace, labels)
    kept = list(rights.of_all_clusters())
    for namespace in spec.cluster_namespaces or [spec.namespace]:
        kept += rights.of_cluster(namespace)
    for index, (cluster, namespace) in enumerate(zip(spec.clusters, spec.cluster_namespaces, strict=True)):
        with within("clusters", index):
            kept += _resources(cluster, namespace, labels)
        kept += _buckets(cluster, namespace, labels, settings)
    for each in kept:
        chart.add("clusters", each, keep=True)
    return chart.objects()


def _operator(chart: Chart, spec: RookOperator, settings: Mapping[str, str]) -> None:
    main = Process(
        # The operator finds its own image by this name.
        name=NAME,
        command=["/usr/local/bin/rook", "ceph", "operator"],
        env={
            "NODE_NAME": Field("spec.nodeName"),
            "POD_NAME": Field("metadata.name"),
            "POD_NAMESPACE": Field("metadata.namespace"),
            # Here too, because it reads some only when it starts.
            **settings,
        },
        volumes=[empty_dir("/var/lib/rook"), empty_dir("/etc/ceph")],
        security={"readOnlyRootFilesystem": False},
    )
    # Only the operator can replace a monitor that was lost with its node, so it must not wait on that node.
    leave = {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute"}
    fields = {"automountServiceAccountToken": True, "tolerations": [leave | {"tolerationSeconds": 5}]}
    pod = Pod(key="operator", name=OPERATOR, main=main, parts=[Part(pod=fields)], cpu="200m")
    with within("operator"):
        body = {"replicas": 1, **rollout_fields("Deployment", spec, "Recreate")}
    body |= {"selector": {"matchLabels": {"app": NAME}}, "template": chart.template(spec, pod, {"app": NAME})}
    for each in Rights(chart.namespace, chart.labels_of(pod)).of_operator():
        chart.add(pod.key, each)
    chart.add_for(pod, "v1", "ConfigMap", f"{NAME}-config", data=settings)
    chart.add_for(pod, "apps/v1", "Deployment", NAME, spec=body)


def _resources(cluster: CephCluster, namespace: str, labels: Labels) -> Iterator[Manifest]:
    if cluster.create:
        body = {"dataDirHostPath": cluster.folder(namespace), **cluster.body()}
        yield manifest(ROOK, "CephCluster", cluster.name or namespace, namespace, labels, spec=body)
    for each in cluster.contents:
        yield manifest(ROOK, type(each).__name__, each.name, namespace, labels, spec=each.body())


def _buckets(
    cluster: CephCluster, namespace: str, labels: Labels, settings: Mapping[str, str]
) -> Iterator[Manifest]:
    by_namespace = settings["ROOK_OBC_WATCH_OPERATOR_NAMESPACE"] == "true"
    prefix = settings.get("ROOK_OBC_PROVISIONER_NAME_PREFIX") or (namespace if by_namespace else "")
    for each in cluster.bucket_classes:
        yield manifest(
            "storage.k8s.io/v1",
            "StorageClass",
            each.name,
            "",
            labels,
            provisioner=f"{prefix}.ceph.rook.io/bucket".lstrip("."),
            reclaimPolicy="Retain" if each.preserve_on_delete else "Delete",
            parameters={"objectStoreName": each.store, "objectStoreNamespace": namespace},
        )
    for claim in cluster.bucket_claims:
        where = claim.namespace or namespace
        yield manifest(
            "objectbucket.io/v1alpha1", "ObjectBucketClaim", claim.name, where, labels, spec=claim.body()
        )
