"""kubectl refuses a field that Kubernetes lacks. A client that does not validate drops it in silence."""

from collections.abc import Iterator, Mapping

from constructs_lib.checks.rule import Fault, rule
from constructs_lib.model.objects import Model
from constructs_lib.model.workload import Workload
from constructs_lib.spec.errors import closest

_ROLLOUT = "minReadySeconds revisionHistoryLimit selector template"
_FIELDS = {
    "DeploymentSpec": f"{_ROLLOUT} paused progressDeadlineSeconds replicas strategy",
    "DaemonSetSpec": f"{_ROLLOUT} updateStrategy",
    "StatefulSetSpec": f"""{_ROLLOUT} ordinals persistentVolumeClaimRetentionPolicy podManagementPolicy
        replicas serviceName updateStrategy volumeClaimTemplates""",
    "JobSpec": """activeDeadlineSeconds backoffLimit backoffLimitPerIndex completionMode completions managedBy
        manualSelector maxFailedIndexes parallelism podFailurePolicy podReplacementPolicy selector
        successPolicy suspend template ttlSecondsAfterFinished""",
    "CronJobSpec": """concurrencyPolicy failedJobsHistoryLimit jobTemplate schedule startingDeadlineSeconds
        successfulJobsHistoryLimit suspend timeZone""",
    "PodSpec": """activeDeadlineSeconds affinity automountServiceAccountToken containers dnsConfig dnsPolicy
        enableServiceLinks ephemeralContainers hostAliases hostIPC hostNetwork hostPID hostUsers hostname
        hostnameOverride imagePullSecrets initContainers nodeName nodeSelector os overhead preemptionPolicy
        priority priorityClassName readinessGates resourceClaims resources restartPolicy runtimeClassName
        schedulerName schedulingGates securityContext serviceAccount serviceAccountName setHostnameAsFQDN
        shareProcessNamespace subdomain terminationGracePeriodSeconds tolerations topologySpreadConstraints
        volumes""",
    "Container": """args command env envFrom image imagePullPolicy lifecycle livenessProbe name ports
        readinessProbe resizePolicy resources restartPolicy restartPolicyRules securityContext startupProbe
        stdin stdinOnce terminationMessagePath terminationMessagePolicy tty volumeDevices volumeMounts
        workingDir""",
    "Volume": """awsElasticBlockStore azureDisk azureFile cephfs cinder configMap csi downwardAPI emptyDir
        ephemeral fc flexVolume flocker gcePersistentDisk gitRepo glusterfs hostPath image iscsi name nfs
        persistentVolumeClaim photonPersistentDisk portworxVolume projected quobyte rbd scaleIO secret
        storageos vsphereVolume""",
}
FIELDS = {owner: frozenset(names.split()) for owner, names in _FIELDS.items()}


def _parts(workload: Workload) -> Iterator[tuple[str, Mapping[str, object]]]:
    if workload.kind != "Pod" and f"{workload.kind}Spec" in FIELDS:
        yield f"{workload.kind}Spec", workload.manifest["spec"]
    yield "PodSpec", workload.pod
    yield from (("Container", each) for each in workload.all_containers)
    yield from (("Volume", each) for each in workload.pod.get("volumes", ()))


@rule("unknown-field", "Spell it as Kubernetes does. If a newer Kubernetes has it, silence this rule.")
def check(model: Model) -> Iterator[Fault]:
    for ref, workload in model.workloads.items():
        for owner, fields in _parts(workload):
            for name in () if FIELDS[owner].issuperset(fields) else sorted(fields.keys() - FIELDS[owner]):
                if meant := closest(name, FIELDS[owner], 0.8):
                    yield Fault(ref, f"a {owner} has no field `{name}`; did you mean `{meant}`?")
                else:
                    yield Fault(ref, f"a {owner} has no field `{name}`", "warning")
