"""A chart with no `cloud=` gets the default one. Beside charts that have one, it was likely forgotten."""

from typing import NamedTuple

from constructs_lib.k8s.chart import Rendered
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.components import ServiceSpec
from constructs_lib.site import plugins
from constructs_lib.spec.errors import refuse


class _Member(NamedTuple):
    id: str
    chart: str
    cloud: Cloud


class Clouds:
    def __init__(self) -> None:
        self._given: list[_Member] = []
        self._default: list[_Member] = []

    def join(self, id: str, chart: str, rendered: Rendered, cloud: Cloud | None) -> None:
        """Refuses a second cloud in the default one's namespace."""
        member = _Member(id, chart, cloud or Cloud())
        namespaces = {each["metadata"].get("namespace") for group in rendered.values() for each in group}
        if member.cloud.namespace not in namespaces:
            return
        given = [*self._given, member] if cloud else self._given
        default = self._default if cloud else [*self._default, member]
        rivals = [
            each for each in given if each.cloud.namespace == Cloud().namespace and each.cloud != Cloud()
        ]
        if rivals and default:
            message = f"`{rivals[0].id}` has a cloud, and `{default[0].id}` in its namespace has none"
            raise refuse(f"{message}; pass `cloud=`")
        self._given, self._default = given, default

    def check(self) -> None:
        """Refuses a default cloud that is not a second one, but a part that is missing from the first."""
        services = [each for each in self._given if issubclass(plugins.spec_type(each.chart), ServiceSpec)]
        twice = {each.chart for each in self._given} & {each.chart for each in self._default}
        if services and self._default and not twice and all(each.cloud != Cloud() for each in self._given):
            raise refuse(
                f"`{services[0].id}` has a cloud, and `{self._default[0].id}` has none; pass `cloud=`, "
                "or `cloud=Cloud()` if it is meant for another"
            )
