"""What OVN is made of."""

from msgspec.structs import replace

from constructs_lib.charts.ovn.databases import database
from constructs_lib.charts.ovn.spec import OvnController, OvnControllerOverride, OvnSpec
from constructs_lib.k8s import workloads
from constructs_lib.k8s.chart import Chart, Rendered
from constructs_lib.k8s.credentials import with_credentials
from constructs_lib.k8s.daemon_sets import daemon_sets
from constructs_lib.k8s.parts import (
    HOST_NETWORK,
    PRIVILEGED,
    ROOT,
    Field,
    Health,
    Part,
    Pod,
    Process,
    Script,
    capable,
    empty_dir,
    host_path,
)
from constructs_lib.k8s.rbac import allow
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.ovn import NORTHBOUND, SOUTHBOUND, TLS_ARGUMENTS, ovn_certificate
from constructs_lib.openstack.switch import (
    DATABASE,
    SOCKETS,
    SWITCH_NODES,
    SWITCH_RUNNING,
    Keys,
    key_texts,
    mappings,
    with_bridges,
)
from constructs_lib.spec.errors import refuse

SCRIPTS = "constructs_lib.charts.ovn.scripts"
NETWORK_NODES = {"openstack-network-node": "enabled"}


def render(spec: OvnSpec, cloud: Cloud) -> Rendered:
    image = spec.image or f"{cloud.images.registry}/ovn:{cloud.images.distribution}"
    chart = cloud.chart("ovn", image=image, release_name=spec.release_name, nodes=NETWORK_NODES)
    certificate = ovn_certificate(chart, cloud)
    if certificate and not cloud.ovn.northbound:
        database(chart, cloud, spec.northbound, NORTHBOUND, certificate)
        database(chart, cloud, spec.southbound, SOUTHBOUND, certificate)
        remotes = [
            f"--ovn{each.short}-db={','.join(each.remotes(cloud))}" for each in (NORTHBOUND, SOUTHBOUND)
        ]
        main = _daemon("ovn-northd", [*remotes, *TLS_ARGUMENTS], "sb-connection-status")
        running = [
            each.running(cloud) for each in (NORTHBOUND, SOUTHBOUND) if getattr(spec, each.key).enabled
        ]
        pod = Pod(key="northd", label="ovn-northd", main=main, parts=[certificate, *running])
        workloads.deployment(chart, spec.northd, pod)
    else:
        for key in ("northbound", "southbound", "northd"):
            if (given := getattr(spec, key)).enabled and given != type(given)():
                raise refuse("contradicts `cloud.ovn`, which names other servers; remove one of the two", key)
    _controller(chart, cloud, spec.controller, certificate)
    return with_credentials(chart, spec.credentials)


def _daemon(program: str, arguments: list[str], status: str) -> Process:
    ask = f"ovn-appctl --timeout=8 --target={program}"
    return Process(
        command=Script(f"{SCRIPTS}.daemon", arguments=[program, "--pidfile", *arguments]),
        volumes=[empty_dir("/run/ovn")],
        # No liveness probe: a recomputation can keep either busy for minutes, and a restart begins it again.
        health=Health(ready={"exec": {"command": ["sh", "-c", f"{ask} {status} | grep -x connected"]}}),
    )


def _controller(chart: Chart, cloud: Cloud, spec: OvnController, certificate: Part | None) -> None:
    main = _daemon("ovn-controller", [DATABASE, *(TLS_ARGUMENTS if certificate else ())], "connection-status")
    parts = [
        HOST_NETWORK,
        certificate or Part(),
        SWITCH_RUNNING if spec.switch_pod else Part(),
        Part(volumes=[SOCKETS], security=PRIVILEGED | ROOT, cluster_rules=allow(["get"], "nodes")),
    ]
    pod = Pod(key="controller", label="ovn-controller", main=main, parts=parts, nodes=SWITCH_NODES)

    def adapt(override: OvnControllerOverride | None, _: str) -> Pod:
        own = override or OvnControllerOverride(name="")
        bridges = spec.bridges if own.bridges is None else own.bridges
        ours: Keys = {
            "ovn-remote": ",".join(SOUTHBOUND.remotes(cloud)),
            "ovn-remote-probe-interval": 60000,
            "ovn-encap-type": "geneve",
            "ovn-bridge-mappings": mappings(bridges),
            "ovn-bridge-datapath-type": spec.datapath,
            # A new controller keeps the old flows while it works out its own.
            "ovn-ofctrl-wait-before-clear": 8000,
        }
        settings = {
            "external_ids": key_texts(ours, spec.external_ids, own.external_ids),
            "tunnel_network": own.tunnel_network or spec.tunnel_network,
            "gateway_nodes": spec.gateway_nodes,
            "zones": spec.availability_zones,
            "host_names": cloud.host_names,
        }
        chassis = Process(
            name="chassis",
            command=Script(f"{SCRIPTS}.chassis", settings),
            env={"NODE_NAME": Field("spec.nodeName"), "HOST_IP": Field("status.hostIP")},
            volumes=[SOCKETS, host_path("/var/lib/cdk8s-openstack/ovn", at="/opt/state")],
            security=capable("DAC_OVERRIDE"),
        )
        return replace(pod, parts=[*parts, with_bridges(bridges, spec.datapath), Part(init=[chassis])])

    daemon_sets(chart, spec, pod, spec.overrides, adapt, strategy="OnDelete")
