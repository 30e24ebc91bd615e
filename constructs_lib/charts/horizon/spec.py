"""The settings of horizon."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from constructs_lib.k8s.components import SecretRef
from constructs_lib.openstack.components import Api, ServiceSpec
from constructs_lib.spec.errors import FieldPath, Problem
from constructs_lib.spec.passwords import REFUSAL, is_secret_setting
from constructs_lib.spec.struct import text

SettingName = Annotated[str, text(r"[A-Z][A-Z0-9_]*", "the name of a setting, in capitals")]
Setting = SecretRef | object


class HorizonSpec(ServiceSpec):
    """OpenStack Dashboard."""

    server: Api = Api()
    """Each of its `processes` has eight threads."""
    settings: Mapping[SettingName, Setting] = {}
    """Horizon's and Django's settings, over the chart's. Null is Python's `None`."""
    secret_key: SecretRef | None = None
    """Signs forms and encrypts logins, for all pods: by default generated, as `horizon-secret-key`."""

    def problems(self) -> Iterator[Problem]:
        unread = {
            ("conf",): self.conf,
            ("server", "conf"): self.server.conf,
            ("logging",): self.logging,
            ("paste",): self.paste,
            ("policy",): self.policy,
        }
        for path in filter(unread.get, unread):
            yield Problem(path, "Horizon is a Django application, and does not read this; use `settings`")
        if "SECRET_KEY" in self.settings:
            yield Problem(("settings", "SECRET_KEY"), "name a Secret in `secret_key` instead")
        yield from _passwords(self.settings, ("settings",))


def _passwords(value: object, path: FieldPath) -> Iterator[Problem]:
    if isinstance(value, Mapping | list):
        for step, part in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _passwords(part, (*path, step))
    elif isinstance(value, str) and is_secret_setting(str(path[-1]), value):
        yield Problem(path, REFUSAL)
