"""Give Horizon the settings in /etc/horizon, in the place of the image's own."""

import os
import runpy
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

FOLDER = Path("/etc/horizon")


def load_settings(**overrides: object) -> None:
    values = runpy.run_path(str(FOLDER / "local_settings"))
    values.update((each.name, each.read_text(encoding="utf-8")) for each in FOLDER.glob("secrets/*"))
    for each in sorted(FOLDER.glob("local_settings.d/*.py")):
        values = runpy.run_path(str(each), values)
    # Horizon fills this one with its panels, so it must not be replaced.
    config = values.pop("HORIZON_CONFIG", {})
    local = sys.modules["local.local_settings"] = ModuleType("local.local_settings")
    vars(local).update((name, value) for name, value in (values | overrides).items() if name.isupper())
    import_module("openstack_dashboard.local.enabled").__path__.append(str(FOLDER / "enabled"))
    os.environ["DJANGO_SETTINGS_MODULE"] = "openstack_dashboard.settings"
    import_module("openstack_dashboard.settings").HORIZON_CONFIG.update(config)
