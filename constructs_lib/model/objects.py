"""A set of manifests, indexed so that each question about it costs no scan."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from constructs_lib.k8s.labels import LabelIndex, equal_to
from constructs_lib.k8s.names import CREATES, plain_name
from constructs_lib.k8s.pods import pod_template
from constructs_lib.k8s.types import Labels, Manifest
from constructs_lib.model.config import Setting, files, sections, service_reading, settings_of
from constructs_lib.model.placement import Nodes
from constructs_lib.model.ref import Ref, ref_of
from constructs_lib.model.rights import Rights
from constructs_lib.model.waits import Wait
from constructs_lib.model.workload import Workload

# Controllers put these on pods, so no template shows them.
_SET_AT_RUN_TIME = (
    "statefulset.kubernetes.io/pod-name",
    "apps.kubernetes.io/pod-index",
    "controller-revision-hash",
    "pod-template-hash",
    "job-name",
    "batch.kubernetes.io/job-name",
)


def implied_namespace(manifests: Sequence[Manifest]) -> str | None:
    """The namespace meant for objects that name none, as told by the service accounts that they use.

    `helm template` leaves the namespace off most objects, but a binding has to name its subject's.
    """
    used = {
        template["spec"].get("serviceAccountName")
        for manifest in manifests
        if not manifest["metadata"].get("namespace") and (template := pod_template(manifest))
    }
    if not used:
        return None
    accounts = (
        account
        for manifest in manifests
        for account in (
            (dict(manifest["metadata"]),)
            if manifest["kind"] == "ServiceAccount"
            else manifest.get("subjects", ())
        )
    )
    homes = Counter(
        str(each["namespace"]) for each in accounts if each["name"] in used and "namespace" in each
    )
    return next((home for home, _ in homes.most_common(1)), None)


class Model:
    def __init__(self, manifests: Sequence[Manifest], nodes: Nodes | None = None) -> None:
        self.nodes = nodes
        self.objects: dict[Ref, Manifest] = {}
        self.repeated: list[Ref] = []
        self.workloads: dict[Ref, Workload] = {}
        self._files: dict[Ref, dict[str, str]] = {}
        self._providers: dict[Wait, list[Workload]] = {}
        namespace = implied_namespace(manifests) or "default"
        for manifest in manifests:
            ref = ref_of(manifest, namespace)
            if ref in self.objects:
                self.repeated.append(ref)
            self.objects[ref] = manifest
            if template := pod_template(manifest):
                self.workloads[ref] = Workload(self, ref, manifest, template)

    def of_kind(self, *kinds: str) -> Iterator[tuple[Ref, Manifest]]:
        return ((ref, manifest) for ref, manifest in self.objects.items() if ref.kind in kinds)

    @cached_property
    def named(self) -> dict[str, list[Ref]]:
        """The objects of each name. A Job is there both with and without its hash."""
        found: dict[str, list[Ref]] = {}
        for ref, manifest in self.objects.items():
            for name in {ref.name, plain_name(manifest)}:
                found.setdefault(name, []).append(ref)
        return found

    def files(self, holder: Ref) -> dict[str, str]:
        """The content of a ConfigMap or Secret, by key. Empty if it is not here."""
        if holder not in self._files:
            self._files[holder] = files(self.objects[holder]) if holder in self.objects else {}
        return self._files[holder]

    @cached_property
    def settings(self) -> dict[tuple[str, Setting], list[list[Ref]]]:
        """Each distinct oslo setting with its service, and the objects that hold it, in batches."""
        held: dict[tuple[str, str], list[Ref]] = {}
        for ref, _ in self.of_kind("ConfigMap", "Secret"):
            for key, text in self.files(ref).items():
                if service := service_reading(key):
                    for section in sections(text):
                        held.setdefault((service, section), []).append(ref)
        found: dict[tuple[str, Setting], list[list[Ref]]] = {}
        for (service, section), holders in held.items():
            for setting in settings_of(section):
                found.setdefault((service, setting), []).append(holders)
        return found

    @cached_property
    def rights(self) -> Rights:
        return Rights(self.objects)

    @cached_property
    def autoscaled(self) -> dict[Ref, int]:
        """The fewest replicas of each workload that has an autoscaler."""
        return {
            Ref(target["kind"], ref.namespace, target["name"]): scaler["spec"].get("minReplicas", 1)
            for ref, scaler in self.of_kind("HorizontalPodAutoscaler")
            if (target := scaler.get("spec", {}).get("scaleTargetRef"))
        }

    @cached_property
    def generated(self) -> dict[Ref, list[Workload]]:
        """The Secrets that appear in the cluster by themselves, each with the Jobs that create it."""
        secrets: dict[Ref, list[Workload]] = {}
        for workload in self.workloads.values():
            if names := workload.manifest["metadata"].get("annotations", {}).get(CREATES):
                for name in names.split(","):
                    secrets.setdefault(Ref("Secret", workload.namespace, name.strip()), []).append(workload)
        for ref, certificate in self.of_kind("Certificate.cert-manager.io"):
            secrets.setdefault(
                Ref("Secret", ref.namespace, certificate.get("spec", {}).get("secretName", "")), []
            )
        return secrets

    @cached_property
    def _pods(self) -> LabelIndex[Workload]:
        return _index((each.labels, each) for each in self.workloads.values())

    @cached_property
    def _jobs(self) -> LabelIndex[Workload]:
        return _index((_job_labels(each), each) for each in self.workloads.values() if "Job" in each.kind)

    def pods_labelled(self, namespace: str, labels: Labels) -> list[Workload]:
        wanted = {key: value for key, value in labels.items() if key not in _SET_AT_RUN_TIME}
        return self._pods.matching(equal_to({**wanted, "": namespace}))

    def providers(self, wait: Wait) -> list[Workload]:
        """The workloads here that can end a wait. It takes all of them for Jobs, and any one otherwise."""
        if wait not in self._providers:
            self._providers[wait] = self._find_providers(wait)
        return self._providers[wait]

    def _find_providers(self, wait: Wait) -> list[Workload]:
        ref = Ref(wait.kind, wait.namespace, wait.name)
        if wait.kind == "Secret":
            return self.generated.get(ref, [])
        if wait.kind == "Service":
            selector = self.objects[ref].get("spec", {}).get("selector") if ref in self.objects else None
            return self.pods_labelled(wait.namespace, selector) if selector else []
        if wait.name:
            return [self.workloads[ref]] if ref in self.workloads else []
        if wait.kind == "Job":
            return self._jobs.matching(equal_to({**dict(wait.labels), "": wait.namespace}))
        return self.pods_labelled(wait.namespace, dict(wait.labels))


def _index(items: Iterable[tuple[Labels, Workload]]) -> LabelIndex[Workload]:
    """The namespace goes in under the empty key, which no label can have."""
    return LabelIndex(({**labels, "": workload.namespace}, workload) for labels, workload in items)


def _job_labels(job: Workload) -> Labels:
    """A Job with no labels of its own gets its pods'."""
    owner = job.manifest["spec"]["jobTemplate"] if job.kind == "CronJob" else job.manifest
    labels: Labels = owner.get("metadata", {}).get("labels") or job.labels
    return labels
