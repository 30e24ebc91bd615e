"""`oscdk takeover --switch`: retiring, replacing and adding workloads in a running cluster, through kubectl.

An agent's running pods are handed to its new DaemonSets, which then replace them as in any rollout.
Deleting the old ones with `--cascade=orphan` cannot do that: their selectors overlap, so one would adopt the
pods of another, and delete them all for being on the wrong nodes. Every part may be run again.
"""

import json
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence

from constructs_lib.checks.rule import some
from constructs_lib.helm.steps import Agent, Steps, identity
from constructs_lib.k8s.affinity import REQUIRED
from constructs_lib.k8s.names import PREFIX
from constructs_lib.k8s.objects import copied
from constructs_lib.k8s.types import Json, Manifest
from constructs_lib.spec.errors import refuse

GATE = {"name": PREFIX + "takeover"}
"""A pod with it never reaches a node, yet shows which DaemonSet that node belongs to."""
_APPLY = ("apply", "--openapi-patch=false")
_REPLACE = ("replace", "--save-config")
_IF_ANY = "--ignore-not-found"


def switch(steps: Steps) -> None:
    needed = [each for each in steps.prepare + steps.replace if each["kind"] != "Job"]
    if len(_on(needed, "get", _IF_ANY, "-o", "name").split()) < len(needed):
        raise refuse(
            "this cluster lacks objects of OLD or of 1-prepare; check kubectl's context, and apply it"
        )
    for agent in steps.agents:
        print(f"hand over the pods of {agent.role.application} {agent.role.component}", flush=True)
        _hand_over(agent)
    successors = [each for agent in steps.agents for each in agent.new]
    done = set(map(identity, successors))
    _on(steps.retire, "delete", "--cascade=foreground", _IF_ANY)
    for each in steps.replace:
        if identity(each) not in done:
            _on([each], *_REPLACE)
    # Rolling out may take hours, and the replaced workloads may need these before then.
    _on([each for each in steps.add if identity(each) not in done], *_APPLY)
    for each in successors:
        _on([each], *_APPLY)
        if each["spec"].get("updateStrategy", {}).get("type") != "OnDelete":
            print(f"roll out {identity(each)}", flush=True)
            _on([each], "rollout", "status")


def _hand_over(agent: Agent) -> None:
    """Afterwards the new DaemonSets own all its pods, and replace none until they are applied."""
    old_names, new_names = ({_name(each) for each in side} for side in (agent.old, agent.new))
    live = {_name(each) for each in _list(agent, "daemonsets")}
    old = [each for each in agent.old if _name(each) in live]
    gated = {"updateStrategy": {"type": "OnDelete"}, "template": {"spec": {"schedulingGates": [GATE]}}}
    _on(old, "patch", "--type=merge", "-p", json.dumps({"spec": gated}))
    _settled(agent, old)
    # One that keeps its name comes last, since it at once deletes its pods on the nodes that it loses.
    for keeps_name, verb in ((False, _APPLY), (True, _REPLACE)):
        if takers := [each for each in agent.new if (_name(each) in old_names) == keeps_name]:
            _on([_held(each, gated=True) for each in takers], *verb)
            _move(agent, old_names - {_name(each) for each in takers}, _settled(agent, takers))
    retired = old_names - new_names
    if left := [_name(pod) for pod in _pods(agent) if _owner(pod) in retired and not _is_gated(pod)]:
        raise refuse(
            f"no new DaemonSet runs on the nodes of {some(left, 10)}. Give it those nodes' labels and "
            "tolerations, or delete these pods. Then run this again: until then, this agent starts no pod"
        )
    _on([_held(each, gated=False) for each in agent.new], *_APPLY)
    _settled(agent, agent.new)
    if spare := [_name(pod) for pod in _pods(agent) if _owner(pod) in new_names and _is_gated(pod)]:
        _kubectl("delete", "-n", agent.role.namespace, _IF_ANY, "pod", *spare)


def _held(daemon_set: Manifest, *, gated: bool) -> Manifest:
    held = copied(daemon_set)
    held["spec"]["updateStrategy"] = {"type": "OnDelete"}
    if gated:
        held["spec"]["template"]["spec"]["schedulingGates"] = [GATE]
    return held


def _move(agent: Agent, givers: set[str], takers: dict[str, Json]) -> None:
    """Give each pod to the DaemonSet that has a gated one for its node. That then deletes the gated one."""
    pods = _pods(agent)
    wanted = {_node(pod): _owner(pod) for pod in pods if _owner(pod) in takers and _is_gated(pod)}
    moves = defaultdict(list)
    for pod in pods:
        if _owner(pod) in givers and not _is_gated(pod) and (taker := wanted.get(_node(pod))):
            moves[taker].append(_name(pod))
    for name, moved in moves.items():
        owner = {"apiVersion": "apps/v1", "kind": "DaemonSet", "name": name, "controller": True}
        owner |= {"uid": takers[name]["metadata"]["uid"], "blockOwnerDeletion": True}
        # A pod whose generation happens to be that of its DaemonSet counts as up to date.
        labels = takers[name]["spec"]["selector"]["matchLabels"] | {"pod-template-generation": None}
        patch = json.dumps({"metadata": {"ownerReferences": [owner], "labels": labels}})
        _kubectl("patch", "-n", agent.role.namespace, "--type=merge", "-p", patch, "pod", *moved)


def _settled(agent: Agent, daemon_sets: Iterable[Manifest]) -> dict[str, Json]:
    """These as the server has them, once the controller has seen each and made a pod for all its nodes."""
    names = {_name(each) for each in daemon_sets}
    seconds = 0
    while True:
        live = {_name(each): each for each in _list(agent, "daemonsets") if _name(each) in names}
        behind = [
            name
            for name, each in live.items()
            if each["status"].get("observedGeneration") != each["metadata"]["generation"]
            or each["status"]["currentNumberScheduled"] < each["status"]["desiredNumberScheduled"]
        ]
        if not behind:
            return live
        time.sleep(1)
        if (seconds := seconds + 1) % 30 == 0:
            print(f"still no pod for every node of {some(behind)}; see its events", flush=True)


def _name(each: Manifest | Json) -> str:
    return str(each["metadata"]["name"])


def _owner(pod: Json) -> str:
    owners = pod["metadata"].get("ownerReferences", ())
    return next((each["name"] for each in owners if each["kind"] == "DaemonSet"), "")


def _is_gated(pod: Json) -> bool:
    return GATE in pod["spec"].get("schedulingGates", ())


def _node(pod: Json) -> str:
    """The controller names it in the pod's affinity, before the pod is scheduled."""
    term = pod["spec"]["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"][0]
    return str(term["matchFields"][0]["values"][0])


def _pods(agent: Agent) -> list[Json]:
    return _list(
        agent, "pods", "-l", f"application={agent.role.application},component={agent.role.component}"
    )


def _list(agent: Agent, kind: str, *flags: str) -> list[Json]:
    return list(json.loads(_kubectl("get", "-n", agent.role.namespace, kind, *flags, "-o", "json"))["items"])


def _on(manifests: Sequence[Manifest], *args: str) -> str:
    return _kubectl(*args, "-f", "-", stdin="".join(map(json.dumps, manifests))) if manifests else ""


def _kubectl(*args: str, stdin: str = "") -> str:
    # `replace` fails if a controller writes the object's status at that moment.
    for _ in range(5):
        done = subprocess.run(["kubectl", *args], input=stdin, capture_output=True, text=True, check=False)
        if "has been modified" not in done.stderr:
            break
    if done.returncode:
        raise refuse(f"kubectl {args[0]} failed; it is safe to run this again: {done.stderr.strip()}")
    return done.stdout
