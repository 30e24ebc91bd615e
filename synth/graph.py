"""`oscdk graph`: draw the start-up order. An arrow leads from what starts first to what waits for it."""

import argparse
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from constructs_lib.model.objects import Model
from constructs_lib.model.waits import Wait
from constructs_lib.model.workload import Workload
from constructs_lib.spec.errors import not_among, refuse
from synth.inputs import PATH_HELP, add_namespace, objects_in

EXAMPLES = """\
oscdk graph site.yaml
oscdk graph site.yaml --chart nova --format dot | dot -Tsvg > nova.svg"""


class Box(NamedTuple):
    label: str
    style: str
    namespace: str


Graph = dict[Box, dict[Box, None]]
"""Each box, and those that wait for it."""

# Mermaid's brackets, then the fill and the line, which are the same in both formats.
STYLES = {
    "chart": ("[", "]", "#dbeafe", "#1d4ed8"),
    "pods": ("[", "]", "#dcfce7", "#15803d"),
    "job": ("(", ")", "#fef3c7", "#b45309"),
    "outside": ("[", "]", "#f3f4f6", "#6b7280"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", type=Path, help=PATH_HELP)
    parser.add_argument("--chart", help="draw the pods and Jobs of this chart, in place of all charts")
    parser.add_argument("--format", choices=("mermaid", "dot"), default="mermaid")
    parser.add_argument("--all-edges", action="store_true", help="draw every box and arrow, however many")
    add_namespace(parser)


def run(args: argparse.Namespace) -> int:
    graph = build(Model(objects_in(args.paths, args.namespace)), args.chart)
    if not args.all_edges:
        drop_implied(graph)
        graph = stacked(graph)
    print(*(mermaid if args.format == "mermaid" else dot)(graph), sep="\n")
    return 0


def build(model: Model, chart: str | None) -> Graph:
    workloads = list(model.workloads.values())
    charts = {each.chart for each in workloads}
    if chart is not None and chart not in charts:
        raise refuse(not_among(chart, charts, "chart"))
    if len(charts) == 1:
        chart = charts.pop()
    box_of = _boxes(workloads, chart)
    graph: Graph = defaultdict(dict)
    waiters: dict[Wait, dict[Box, None]] = defaultdict(dict)
    for workload in workloads:
        # A CronJob starts nothing, and would make a chart seem to wait for all that it reports on.
        if workload.chart == chart or (chart is None and workload.kind not in ("CronJob", "Pod")):
            graph.setdefault(box_of(workload), {})
            for wait in workload.waits:
                # Either of two charts may create a Secret that they share, and neither waits for the other.
                makers = model.providers(wait) if wait.kind == "Secret" else []
                own = [each for each in makers if each.chart == workload.chart]
                waiters[Wait(*own[0].ref) if own else wait][box_of(workload)] = None
    for wait, boxes in waiters.items():
        outside = Box(_name_of(wait), "outside", wait.namespace)
        for first in dict.fromkeys(map(box_of, model.providers(wait))) or (outside,):
            graph[first].update((box, None) for box in boxes if box != first or chart)
    return dict(graph)


def _name_of(wait: Wait) -> str:
    return wait.name or " ".join(dict.fromkeys(value for _, value in wait.labels)) or "(no name)"


def _boxes(workloads: list[Workload], chart: str | None) -> Callable[[Workload], Box]:
    """An agent's DaemonSets are one box, however many overrides or disks there are."""
    daemons = Counter((each.chart, each.component) for each in workloads if each.kind == "DaemonSet")

    def box_of(workload: Workload) -> Box:
        if workload.chart != chart:
            return Box(workload.chart, "chart", workload.namespace)
        count = daemons[workload.chart, workload.component] if workload.kind == "DaemonSet" else 1
        label = f"{workload.component} ({count} DaemonSets)" if count > 1 else workload.name
        label = label.removeprefix(f"{chart}-") + (" (CronJob)" if workload.kind == "CronJob" else "")
        return Box(label, "job" if workload.kind.endswith("Job") else "pods", workload.namespace)

    return box_of


def drop_implied(graph: Graph) -> None:
    """Remove each arrow whose ends another path joins. One at a time, so that a cycle stays a cycle."""
    for first, followers in graph.items():
        for follower in list(followers):
            del followers[follower]
            reached, seen = list(followers), set(followers)
            for box in reached:
                reached += (new := [each for each in graph[box] if each not in seen])
                seen.update(new)
            if follower not in seen or follower == first:
                followers[follower] = None


def stacked(graph: Graph) -> Graph:
    """Boxes that have the same arrows, as one box with a line for each."""
    leaders: dict[Box, set[Box]] = defaultdict(set)
    for first, followers in graph.items():
        for follower in followers:
            leaders[follower].add(first)
    alike: dict[object, list[Box]] = defaultdict(list)
    for box, followers in graph.items():
        alike[box.style, box.namespace, frozenset(leaders[box]), frozenset(followers)].append(box)
    stack_of: dict[Box, Box] = {}
    for boxes in alike.values():
        stack_of |= dict.fromkeys(boxes, boxes[0]._replace(label="\n".join(box.label for box in boxes)))
    return {stack_of[box]: {stack_of[each]: None for each in followers} for box, followers in graph.items()}


def _labels(graph: Graph) -> dict[Box, tuple[str, str]]:
    """Each box's id and text. The namespace is shown only where it tells two boxes apart."""
    uses = Counter((box.label, box.style) for box in graph)
    return {
        box: (f"n{number}", f"{box.namespace}/{box.label}" if uses[box[:2]] > 1 else box.label)
        for number, box in enumerate(graph)
    }


def mermaid(graph: Graph) -> Iterator[str]:
    labels = _labels(graph)
    yield "flowchart LR"
    # With the default spacing, arrows run behind boxes.
    yield '  %%{init: {"flowchart": {"nodeSpacing": 25, "rankSpacing": 110, "padding": 6}}}%%'
    for box, (name, label) in labels.items():
        before, after, *_ = STYLES[box.style]
        text = re.sub(r"[^\w\n ()./-]", lambda found: f"#{ord(found[0])};", label).replace("\n", "<br>")
        yield f'  {name}{before}"{text}"{after}:::{box.style}'
    for box, followers in graph.items():
        if followers:
            yield f"  {labels[box][0]} --> {' & '.join(labels[each][0] for each in followers)}"
    for style in dict.fromkeys(box.style for box in graph):
        *_, fill, line = STYLES[style]
        yield f"  classDef {style} fill:{fill},stroke:{line},color:#111827"


def dot(graph: Graph) -> Iterator[str]:
    labels = _labels(graph)
    yield "digraph startup {"
    yield "  rankdir=LR; nodesep=0.2"
    yield '  node [shape=box, fontname="Helvetica", fontsize=12, height=0.35]; edge [color="#6b7280"]'
    for box, (name, label) in labels.items():
        *_, fill, line = STYLES[box.style]
        style = "filled,rounded" if box.style == "job" else "filled"
        text = json.dumps(label, ensure_ascii=False)
        yield f'  {name} [label={text}, style="{style}", fillcolor="{fill}", color="{line}"]'
    for box, followers in graph.items():
        yield from (f"  {labels[box][0]} -> {labels[each][0]}" for each in followers)
    yield "}"
