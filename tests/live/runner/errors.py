"""The two reasons for which the runner does not start a pod."""


class Waiting(Exception):
    """Something is missing that may yet appear. A kubelet would keep trying too."""


class Unsupported(Exception):
    """The pod asks for what the runner cannot do. The test fails, since going on would prove nothing."""
