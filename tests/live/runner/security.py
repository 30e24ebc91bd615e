"""Who a container runs as, and with which capabilities."""

from tests.live.runner.errors import Waiting
from tests.live.runner.layers import accounts_of

_DEFAULT = {
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "NET_BIND_SERVICE", "NET_RAW"),
    *("SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
}
# Even a privileged container gets no more than these: the others reach this machine's kernel and disks.
_GRANTED = _DEFAULT | {"IPC_LOCK", "NET_ADMIN", "NET_BROADCAST", "SYS_NICE", "SYS_PTRACE"}


class Identity:
    def __init__(self, pod_spec, container, image):
        context = pod_spec["securityContext"] | container.get("securityContext", {})
        uid = context.get("runAsUser", image.default_uid)
        if uid == 0 and context.get("runAsNonRoot"):
            raise Waiting("the container has runAsNonRoot, and would run as root")
        has_dev = any(each["mountPath"] == "/dev" for each in container.get("volumeMounts", ()))
        account = accounts_of(image).get(uid)
        gid = context.get("runAsGroup", uid if account else 0)
        groups = {gid, context.get("fsGroup", gid), *context.get("supplementalGroups", [])}
        self.home = account[1] if account else "/"
        # Tap devices, like all links, belong to the pod's own network namespace.
        self.devices = (
            ["--dev-bind", *["/dev/net/tun"] * 2] if context.get("privileged") and not has_dev else []
        )
        self.read_only_root = context.get("readOnlyRootFilesystem", False)
        self.command = [
            "/usr/bin/setpriv",
            f"--reuid={uid}",
            f"--regid={gid}",
            f"--groups={','.join(map(str, groups))}",
            "--no-new-privs",
            "--inh-caps=-all",
            f"--bounding-set=-all{''.join(f',+{name.lower()}' for name in _capabilities(context))}",
            "--",
        ]


def _capabilities(context):
    add, drop = ({*context.get("capabilities", {}).get(key, [])} for key in ("add", "drop"))
    if context.get("privileged") or "ALL" in add:
        return _GRANTED
    return ((set() if "ALL" in drop else _DEFAULT) | add) - drop & _GRANTED
