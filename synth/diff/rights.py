"""Rights gained: through RBAC, and over the host."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from constructs_lib.k8s.types import Json
from constructs_lib.model.rights import Grant, Request, allows
from constructs_lib.model.workload import Workload
from synth.diff.pairs import Comparison, Entry


def _requests(grant: Grant) -> Iterator[Request]:
    """Each thing that it allows. A `*` stays, and only another `*` covers it."""
    for rule in grant.rules or ():
        names = rule.get("resourceNames") or [""]
        for verb, group, resource, name in product(
            rule["verbs"], rule.get("apiGroups", ()), rule.get("resources", ()), names
        ):
            yield Request(verb, group, resource, grant.namespace, name)
        for verb, url in product(rule["verbs"], () if grant.namespace else rule.get("nonResourceURLs", ())):
            yield Request(verb, "", url, "")


def _beyond(old: list[Grant], new: list[Grant]) -> Iterator[str]:
    verbs: dict[Request, dict[str, None]] = defaultdict(dict)
    for grant in (each for each in new if each not in old):
        if grant.rules is None:
            yield f"+ all that {grant.role} allows, in {grant.namespace or 'the whole cluster'}"
        for request in _requests(grant):
            if not allows(old, request):
                verbs[request._replace(verb="")][request.verb] = None
    yield from (f"+ {request._replace(verb=', '.join(each))}" for request, each in verbs.items())


def _host_powers(workload: Workload) -> Iterator[str]:
    pod: Json = dict(workload.pod)
    yield from (field for field in ("hostNetwork", "hostPID", "hostIPC") if pod.get(field))
    for container in workload.all_containers:
        context = container.get("securityContext", {})
        if context.get("privileged"):
            yield "a privileged container"
        yield from (f"the capability {each}" for each in context.get("capabilities", {}).get("add", ()))
    yield from (
        f"the host's {each['hostPath']['path']}" for each in pod.get("volumes", ()) if "hostPath" in each
    )


def gained(comparison: Comparison) -> Iterator[Entry]:
    old, new = comparison.old.rights, comparison.new.rights
    for subject, grants in new.by_subject.items():
        if lines := list(_beyond(list(old.of(subject)), grants)):
            yield Entry(subject, lines)
    # A new override or disk of an agent gains only what the agent did not have.
    had: dict[tuple[str, str], set[str]] = defaultdict(set)
    for each in comparison.old.workloads.values():
        had[each.chart, each.component].update(_host_powers(each))
    for ref, _, _, was, now in comparison.pairs:
        if now is None:
            continue
        before = set(_host_powers(was)) if was else had[now.chart, now.component]
        lines = [f"+ {power}" for power in dict.fromkeys(_host_powers(now)) if power not in before]
        if was and was.account != now.account:
            lines += _beyond(list(old.of(was.account)), list(new.of(now.account)))
        if was and now.has_token and not was.has_token:
            lines.append(f"+ the token of {now.account}")
        if lines:
            yield Entry(ref, lines)
