"""The Gateway, with one listener for every public name."""

from constructs_lib.charts.gateway.spec import GatewaySpec
from constructs_lib.k8s.certificates import certificate
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.objects import manifest, present
from constructs_lib.k8s.types import Json
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.edge import DEFAULT_TLS, GATEWAY_API
from constructs_lib.spec.errors import refuse


def render(spec: GatewaySpec, cloud: Cloud) -> Rendered:
    edge = cloud.edge
    if not edge.gateway:
        raise refuse("no route would use this Gateway; give the cloud a `domain` and `edge: {gateway: {}}`")
    if edge.gateway.namespace not in (None, cloud.namespace):
        raise refuse(f"the cloud's `edge.gateway` is in `{edge.gateway.namespace}`, so it is not this one")
    chart = cloud.chart("gateway", image="")
    listener: Json = {"name": edge.gateway.listener or edge.scheme, "protocol": "HTTP", "port": 80}
    if edge.scheme == "https":
        hosts = [f"*.{cloud.domain}", *sorted(set(filter(None, edge.hosts.values())))]
        secret = certificate(chart, "", spec.tls or DEFAULT_TLS, "openstack-public", hosts)
        listener |= {"protocol": "HTTPS", "port": 443, "tls": {"certificateRefs": [{"name": secret}]}}
    elif spec.tls:
        raise refuse("contradicts the cloud's `edge.scheme`, which is `http`", "tls")
    body = present(
        gatewayClassName=spec.class_name,
        listeners=[listener],
        addresses=[{"value": each} for each in spec.addresses],
        infrastructure=present(annotations=dict(spec.annotations)),
    )
    gateway = manifest(
        GATEWAY_API, "Gateway", edge.gateway.name, cloud.namespace, chart.labels("gateway"), spec=body
    )
    # Deleting it would give up the address that DNS points to.
    chart.add("", gateway, keep=True)
    return chart.objects()
