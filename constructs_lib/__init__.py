"""OpenStack and Ceph on Kubernetes, as typed cdk8s constructs."""


def __getattr__(name: str) -> object:
    """`__init__.pyi` lists the names. Each loads on first use, so that only constructs start Node."""
    import lazy_loader

    # `oscdk` uses none of them, and so does not even read the list.
    lazy = lazy_loader.attach_stub(__name__, __file__)
    globals().update(zip(("__getattr__", "__dir__", "__all__"), lazy, strict=True))
    return lazy[2] if name == "__all__" else lazy[0](name)
