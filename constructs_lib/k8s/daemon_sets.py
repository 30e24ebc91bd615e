"""A component that runs on every node, as one DaemonSet for each override and one for the other nodes."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from constructs_lib.k8s import resources, workloads
from constructs_lib.k8s.chart import Chart
from constructs_lib.k8s.components import Daemon, NodeGroup
from constructs_lib.k8s.names import OVERRIDE, Image, slug
from constructs_lib.k8s.node_groups import affinities
from constructs_lib.k8s.parts import Part, Pod, Script, as_json, host_path
from constructs_lib.k8s.resources import Requirements
from constructs_lib.k8s.types import Json, Labels
from constructs_lib.spec.errors import Problem, SpecError, collected, refuse, within


class NodeOverride(NodeGroup):
    """Settings for some nodes. A node goes to the entry with its host, else the last with its labels."""

    image: Image | None = None
    resources: Requirements = {}


G = TypeVar("G", bound=NodeOverride)


def daemon_sets(
    chart: Chart,
    spec: Daemon,
    pod: Pod,
    overrides: Sequence[G],
    adapt: Callable[[G | None, str], Pod],
    *,
    strategy: str = "RollingUpdate",
    suffix: str = "-default",
) -> None:
    """`adapt` gives `pod` as it is for an override, or for None, in the DaemonSet of the given name."""
    if not spec.enabled:
        return
    name = chart.name_of(pod)
    with within(pod.key, "overrides"):
        *nodes, other_nodes = affinities(overrides)

    def add(spec: Daemon, override: G | None, full_name: str, affinity: Json, selector: Labels) -> None:
        own = _alone_on_its_host(adapt(override, full_name), f"{chart.namespace}-{name}")
        placed = replace(own, parts=[*own.parts, Part(pod={"affinity": affinity} if affinity else {})])
        workloads.daemon_set(chart, spec, placed, name=full_name, selector=selector, strategy=strategy)

    selected = chart.node_selector(spec, pod)
    add(spec, None, name + suffix, other_nodes, {})
    problems: list[Problem] = []
    for index, (override, affinity) in enumerate(zip(overrides, nodes, strict=True)):
        with collected(problems, pod.key, "overrides", index):
            for key, value in override.labels.items():
                if selected.get(key, value) != value:
                    raise refuse(f"the component runs only where this is `{selected[key]}`", "labels", key)
            with within("resources"):
                needs = resources.merged(resources.merged({}, spec.resources), override.resources)
        if not problems:
            own = replace(spec, image=override.image or spec.image, resources=needs)
            add(own, override, f"{name}-{slug(override.name)}", affinity, {OVERRIDE: override.name})
    if problems:
        raise SpecError(problems)


def _alone_on_its_host(pod: Pod, name: str) -> Pod:
    """When a node moves to another DaemonSet, its new pod starts while the old one is still stopping."""
    lock = host_path(f"/run/cdk8s-openstack/{name}", at="/opt/lock", read_only=True)
    command = pod.main.command
    words = command.command if isinstance(command, Script) else command
    main = replace(
        pod.main, command=["flock", "--no-fork", "/opt/lock", *words], volumes=[*pod.main.volumes, lock]
    )
    if isinstance(command, Script):
        env = {**main.env, "SETTINGS": as_json(command.settings)}
        main = replace(main, env=env, scripts=[*main.scripts, command.module])
    return replace(pod, main=main)
