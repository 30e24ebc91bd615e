"""kubectl refuses a volume of an unknown type. A client that does not validate gets an empty folder."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule
from constructs_lib.model.objects import Model
from constructs_lib.spec.errors import nearest

_SOURCES = """awsElasticBlockStore azureDisk azureFile cephfs cinder configMap csi downwardAPI emptyDir
    ephemeral fc flexVolume flocker gcePersistentDisk gitRepo glusterfs hostPath image iscsi nfs
    persistentVolumeClaim photonPersistentDisk portworxVolume projected quobyte rbd scaleIO secret storageos
    vsphereVolume"""
FIELDS = {"name", *_SOURCES.split()}


@rule("unknown-volume", "Spell the type as Kubernetes does, such as `emptyDir` or `nfs`.")
def check(model: Model) -> Iterator[Fault]:
    for ref, workload in model.workloads.items():
        for volume in workload.pod.get("volumes", ()):
            for field in sorted(volume.keys() - FIELDS):
                yield Fault(ref, f"has a volume of the unknown type `{field}`{nearest(field, FIELDS)}")
