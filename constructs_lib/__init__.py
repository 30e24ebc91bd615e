"""OpenStack and Ceph on Kubernetes, as typed cdk8s constructs."""


def __getattr__(name: str) -> object:
    """`__init__.pyi` lists the names. Each loads on first use, so that only constructs start Node."""
    import lazy_loader

    # `oscdk` uses none of them, and so does not even read the list.
    load, _, names = lazy_loader.attach_stub(__name__, __file__)
    globals().update(__getattr__=load, __all__=names)
    return names if name == "__all__" else load(name)


def __dir__() -> object:
    return globals().get("__all__") or __getattr__("__all__")
