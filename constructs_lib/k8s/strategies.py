"""From a `Rollout` to the strategy of a workload."""

from constructs_lib.k8s.components import Daemon, Rollout
from constructs_lib.k8s.objects import present
from constructs_lib.k8s.types import Json
from constructs_lib.spec.errors import refuse

_ZERO = (0, "0%")


def rollout_fields(kind: str, spec: Daemon, default: str) -> Json:
    """The fields of a Deployment, DaemonSet or StatefulSet that say how it changes."""
    rollout = spec.rollout
    name = rollout.strategy or default
    other = "Recreate" if kind == "Deployment" else "OnDelete"
    if name not in ("RollingUpdate", other):
        raise refuse(
            f"a {kind} has no strategy `{name}`. Allowed: RollingUpdate, {other}", "rollout", "strategy"
        )
    rolling = _rolling(kind, rollout) if name == "RollingUpdate" else {}
    for field, key in (("max_surge", "maxSurge"), ("max_unavailable", "maxUnavailable")):
        if getattr(rollout, field) is not None and key not in rolling:
            raise refuse(f"has no effect on this {kind}, whose strategy is `{name}`", "rollout", field)
    if rolling and all(value in _ZERO for value in rolling.values()):
        raise refuse("no pod could ever be replaced; allow a missing pod, or an extra one", "rollout")
    # Kubernetes' default deadline is ten minutes, and must be the longer of the two.
    waits = kind == "Deployment" and rollout.min_ready_seconds
    deadline = min(waits + 600, 2**31 - 1) if waits else None
    return present(
        revisionHistoryLimit=spec.revision_history,
        minReadySeconds=rollout.min_ready_seconds,
        progressDeadlineSeconds=deadline,
        **{
            "strategy" if kind == "Deployment" else "updateStrategy": present(
                type=name, rollingUpdate=rolling
            )
        },
    )


def _rolling(kind: str, rollout: Rollout) -> Json:
    unavailable = rollout.max_unavailable
    if kind == "Deployment":
        surge = 1 if rollout.max_surge is None else rollout.max_surge
        return {
            "maxSurge": surge,
            "maxUnavailable": int(surge in _ZERO) if unavailable is None else unavailable,
        }
    return {"maxUnavailable": 1 if unavailable is None else unavailable} if kind == "DaemonSet" else {}
