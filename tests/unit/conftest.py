import tempfile

import pytest
from hypothesis import HealthCheck, settings
from oslo_config import cfg

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def oslo():
    """What oslo.config reads for one option from the text of a file."""

    def read(text, section, name, kind=cfg.StrOpt):
        conf = cfg.ConfigOpts()
        conf.register_opt(cfg.StrOpt("state_path", default="/state"))
        conf.register_opt(kind(name), section if section != "DEFAULT" else None)
        with tempfile.NamedTemporaryFile(suffix=".conf") as file:
            file.write(text.encode())
            file.flush()
            conf(["--config-file", file.name])
        return conf[name] if section == "DEFAULT" else conf[section][name]

    return read
