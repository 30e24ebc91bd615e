"""The gateway's ceph.conf: the cluster's, with a section for its own client."""

import os
import re
from pathlib import Path

import rados

from constructs_lib.k8s.scripts.program import Settings, Stop
from constructs_lib.openstack.scripts.passwords import checked

FOLDER = Path("/run/ceph")


def configure(settings: Settings) -> list[str]:
    """Write the files, and return the arguments with which a program reads them."""
    name, conf, keyring = f"client.{settings['client']}", FOLDER / "ceph.conf", FOLDER / "keyring"
    keyring.write_text(f"[{name}]\nkey = {os.environ.pop('CEPH_KEY').strip()}\n")
    known = rados.Rados(conffile=None)
    if unknown := [option for option in settings["theirs"] if known.conf_get(option) is None]:
        raise Stop(f"this release of Ceph has no option {', '.join(unknown)}")
    lines = [Path(settings["cluster"]).read_text("utf-8") if settings["cluster"] else "", f"[{name}]"]
    for option, value in {**settings["options"], "keyring": str(keyring)}.items():
        if isinstance(value, dict):
            # Ceph replaces `$name` and its like, and has no escape for that.
            value = checked(value["env"], value["origin"], "$")
        lines.append(option + ' = "' + re.sub(r'["\\#;]', r"\\\g<0>", value) + '"')
    conf.write_text("\n".join([*lines, ""]), "utf-8")
    return ["--conf", str(conf), "--name", name]
