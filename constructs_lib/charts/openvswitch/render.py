"""What Open vSwitch is made of."""

from msgspec.structs import replace

from constructs_lib.charts.openvswitch.spec import OpenvswitchOverride, OpenvswitchSpec
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.daemon_sets import daemon_sets
from constructs_lib.k8s.parts import (
    HOST_NETWORK,
    PRIVILEGED,
    ROOT,
    Health,
    Part,
    Pod,
    Process,
    Script,
    capable,
    host_path,
)
from constructs_lib.openstack.cloud import SERVICE_USER, Cloud
from constructs_lib.openstack.host import owned_folders
from constructs_lib.openstack.switch import SOCKETS, SWITCH_NODES, key_texts

SCRIPTS = "constructs_lib.charts.openvswitch.scripts"


def render(spec: OpenvswitchSpec, cloud: Cloud) -> Rendered:
    image = spec.image or cloud.image("openvswitch", "latest")
    chart = cloud.chart("openvswitch", image=image, release_name=spec.release_name, nodes=SWITCH_NODES)
    server, in_kernel = spec.server, spec.server.datapath == "system"
    names = server.kernel_modules
    if names is None:
        names = ["openvswitch", "geneve", "gre", "vxlan"] if in_kernel else []
    modules = Process(
        name="modules",
        command=["chroot", "/mnt/host", "modprobe", "--all", *names],
        volumes=[
            host_path("/", at="/mnt/host", type="Directory", read_only=True, propagation="HostToContainer")
        ],
        security=capable("SYS_MODULE", "SYS_CHROOT"),
    )
    serves = {"exec": {"command": ["ovs-vsctl", "--timeout=5", "list-br"]}}
    switch_is_gone = "while [ -e /run/openvswitch/ovs-vswitchd.pid ]; do sleep 1; done"
    database = Process(
        name="openvswitch-db",
        command=Script(f"{SCRIPTS}.database"),
        volumes=[SOCKETS],
        health=Health(ready=serves, alive=serves),
        # Saving the flows takes the database.
        pre_stop={"exec": {"command": ["timeout", "50", "sh", "-c", switch_is_gone]}},
    )
    init = [owned_folders("/run/openvswitch"), *([modules] if names else [])]
    host = Part(init=init, sidecars=[database])
    answers = {"exec": {"command": ["ovs-appctl", "--timeout=8", "version"]}}
    main = Process(
        name="openvswitch-vswitchd",
        command=(),
        volumes=[SOCKETS, host_path("/run/cdk8s-openstack/openvswitch", at="/opt/saved")],
        health=Health(ready=answers, alive=answers),
        # The group opens the bridges' sockets to the agents.
        security=PRIVILEGED | ROOT | {"runAsGroup": SERVICE_USER},
    )
    parts = [HOST_NETWORK, host]
    pod = Pod(key="server", name="openvswitch", main=main, parts=parts, grace=60)

    def adapt(override: OpenvswitchOverride | None, _: str) -> Pod:
        settings = {
            "other_config": key_texts(server.other_config, override.other_config if override else {}),
            "arguments": ["--user=openvswitch:openvswitch" if in_kernel else "--disable-system"],
        }
        return replace(pod, main=replace(main, command=Script(f"{SCRIPTS}.switch", settings)))

    daemon_sets(chart, server, pod, server.overrides, adapt, strategy="OnDelete", suffix="")
    return chart.objects()
