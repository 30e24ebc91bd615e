"""Unit tests for infrastructure: ask a site, a cdk8s app or a folder of YAML what it would do."""

from constructs_lib.model.by_name import NotFound
from constructs_lib.model.workload import Workload
from constructs_lib.testing.manifests import Manifests
from constructs_lib.testing.nodes import node

__all__ = ["Manifests", "NotFound", "Workload", "node"]
