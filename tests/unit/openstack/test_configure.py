"""The init container that finishes a pod's config, run as the pod would run it."""

import configparser
import subprocess
import sys

import pytest
from oslo_config import cfg

from constructs_lib.testing import Manifests

PUNCTUATION = """p@ss w:rd%$x${y}#;'"\\&=?[]"""


@pytest.fixture
def configure(tmp_path):
    """Returns the finished folder, or the message with which the container stopped."""

    def run(nova, secrets, workload="nova-api-osapi"):
        manifests = Manifests.of({"charts": {"nova": nova}})
        source, stock = tmp_path / "source", tmp_path / "image/etc/nova"
        for folder in (source, stock, tmp_path / "nova"):
            folder.mkdir(parents=True)
        (stock / "api-paste.ini").write_text("[filter:cors]\nKeep = %(here)s\ndrop = 1\n")
        for key, text in manifests.object("ConfigMap", f"{workload}-config")["data"].items():
            (source / key).write_text(text)
        container = manifests.workload(workload).container("config")
        env = {
            each["name"]: secrets.get(each["valueFrom"].get("secretKeyRef", {}).get("name"), "plain")
            for each in container["env"]
            if "valueFrom" in each
        }
        program = f"import runpy, sys; sys.prefix = {str(tmp_path / 'image')!r}; "
        program += f"runpy.run_module({container['command'][2]!r}, run_name='__main__')"
        command = [sys.executable, "-c", program, source, tmp_path / "nova"]
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        return done.stderr if done.returncode else tmp_path / "nova"

    return run


def test_passwords_arrive_whole(configure, oslo):
    secrets = {f"nova-{kind}-password": PUNCTUATION for kind in ("keystone", "queue", "database")}
    folder = configure({}, secrets)
    text = (folder / "nova.conf").read_text()
    assert oslo(text, "keystone_authtoken", "password") == PUNCTUATION
    assert oslo(text, "keystone_authtoken", "username") == "nova"
    url = oslo(text, "DEFAULT", "transport_url", cfg.StrOpt)
    assert url.startswith("rabbit://nova:p%40ss%20w%3Ard%25%24x%24%7By%7D%23%3B%27%22%5C%26%3D%3F%5B%5D@")
    assert (folder / "database.cnf").read_text() == f'[client]\npassword = "{PUNCTUATION}"\n'
    assert (folder / "database.cnf").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("secret", "password", "character"),
    [
        ("nova-queue-password", "hunter/2", "'/'"),
        ("nova-keystone-password", "hunter\\$2", "'\\\\$'"),
        ("nova-keystone-password", "hunter2\n", "'\\n'"),
        ("nova-database-password", "hunteré", "'é'"),
    ],
)
def test_a_password_that_cannot_work_stops_the_pod_and_names_the_character(
    configure, secret, password, character
):
    message = configure({}, {secret: password})
    assert secret in message
    assert character in message
    assert "hunter" not in message
    assert "Traceback" not in message


def test_paste_changes_policy_and_files(configure):
    nova = {
        "paste": {"filter:cors": {"drop": None, "new": "x"}, "app:mine": {"use": "egg:mine"}},
        "policy": {"os_compute_api:servers:create": "role:it's"},
        "files": {"vendor/data.json": "{}\r\n", "key.pem": {"secret": "mine"}},
    }
    folder = configure(nova, {"mine": "two\nlines\n"})
    paste = configparser.RawConfigParser()
    paste.optionxform = str
    paste.read(folder / "api-paste.ini")
    assert dict(paste["filter:cors"]) == {"Keep": "%(here)s", "new": "x"}
    assert paste["app:mine"]["use"] == "egg:mine"
    assert (folder / "policy.yaml").read_text() == '{"os_compute_api:servers:create": "role:it\'s"}'
    assert (folder / "vendor/data.json").read_bytes() == b"{}\r\n"
    assert (folder / "key.pem").read_text() == "two\nlines\n"
