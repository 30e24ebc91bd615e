"""OpenStack and Ceph on Kubernetes, as typed cdk8s constructs."""

import lazy_loader

# `__init__.pyi` lists the names. Each loads on first use, so that only constructs start Node.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
