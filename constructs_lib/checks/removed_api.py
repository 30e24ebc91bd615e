"""The API server refuses a version that it no longer serves."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule
from constructs_lib.model.objects import Model

# The release that removed each version, and its successor. A kind is named where it differs from the rest.
REMOVED = {
    "extensions/v1beta1": ("1.16", "apps/v1"),
    "extensions/v1beta1 Ingress": ("1.22", "networking.k8s.io/v1"),
    "extensions/v1beta1 NetworkPolicy": ("1.16", "networking.k8s.io/v1"),
    "extensions/v1beta1 PodSecurityPolicy": ("1.16", "Pod Security admission"),
    "apps/v1beta1": ("1.16", "apps/v1"),
    "apps/v1beta2": ("1.16", "apps/v1"),
    "admissionregistration.k8s.io/v1beta1 MutatingWebhookConfiguration": ("1.22", ""),
    "admissionregistration.k8s.io/v1beta1 ValidatingWebhookConfiguration": ("1.22", ""),
    "apiextensions.k8s.io/v1beta1": ("1.22", ""),
    "apiregistration.k8s.io/v1beta1": ("1.22", ""),
    "certificates.k8s.io/v1beta1 CertificateSigningRequest": ("1.22", ""),
    "coordination.k8s.io/v1beta1 Lease": ("1.22", ""),
    "networking.k8s.io/v1beta1 Ingress": ("1.22", ""),
    "networking.k8s.io/v1beta1 IngressClass": ("1.22", ""),
    "rbac.authorization.k8s.io/v1beta1": ("1.22", ""),
    "scheduling.k8s.io/v1beta1 PriorityClass": ("1.22", ""),
    "storage.k8s.io/v1beta1 CSIDriver": ("1.22", ""),
    "storage.k8s.io/v1beta1 StorageClass": ("1.22", ""),
    "batch/v1beta1": ("1.25", ""),
    "discovery.k8s.io/v1beta1": ("1.25", ""),
    "node.k8s.io/v1beta1": ("1.25", ""),
    "policy/v1beta1": ("1.25", ""),
    "policy/v1beta1 PodSecurityPolicy": ("1.25", "Pod Security admission"),
    "autoscaling/v2beta1": ("1.25", "autoscaling/v2"),
    "autoscaling/v2beta2": ("1.26", "autoscaling/v2"),
    "storage.k8s.io/v1beta1 CSIStorageCapacity": ("1.27", ""),
    "flowcontrol.apiserver.k8s.io/v1beta1": ("1.26", ""),
    "flowcontrol.apiserver.k8s.io/v1beta2": ("1.29", ""),
    "flowcontrol.apiserver.k8s.io/v1beta3": ("1.32", ""),
}


@rule("removed-api", "Move the object to the newer version; some of its fields may have changed too.")
def check(model: Model) -> Iterator[Fault]:
    for ref, manifest in model.objects.items():
        version = manifest["apiVersion"]
        if removed := REMOVED.get(f"{version} {ref.kind}") or REMOVED.get(version):
            release, successor = removed
            successor = successor or f"{version.partition('/')[0]}/v1"
            yield Fault(ref, f"{version} was removed in Kubernetes {release}; use {successor}")
