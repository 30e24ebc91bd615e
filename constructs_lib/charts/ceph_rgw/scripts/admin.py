"""Create the admin user unless it exists, and publish its keys. Ceph makes them, so no command shows them."""

import base64
import json
import subprocess
from typing import Any

from constructs_lib.charts.ceph_rgw.scripts.conf import configure
from constructs_lib.k8s.scripts.program import Settings, Stop, run
from constructs_lib.openstack.scripts.publish import publish


def main(settings: Settings) -> None:
    options = [*configure(settings), f"--uid={settings['user']}"]

    def admin(*words: str) -> Any:
        """The user afterwards, or None if there is none."""
        command = ["radosgw-admin", *words, *options]
        try:
            done = subprocess.run(command, capture_output=True, text=True, timeout=600)
        except subprocess.TimeoutExpired:
            raise Stop(f"`radosgw-admin {' '.join(words)}` got no answer from Ceph") from None
        if done.returncode and "no user info saved" not in done.stderr:
            raise Stop(f"`radosgw-admin {' '.join(words)}` exited with {done.returncode}: {done.stderr}")
        return None if done.returncode else json.loads(done.stdout)

    if not admin("user", "info"):
        admin("user", "create", f"--display-name={settings['user']}")
    user = admin("caps", "add", f"--caps={settings['caps']}")
    keys = user["keys"] or admin("key", "create", "--key-type=s3", "--gen-access-key", "--gen-secret")["keys"]
    data = {
        f"{kind}-key": base64.b64encode(keys[0][f"{kind}_key"].encode()).decode()
        for kind in ("access", "secret")
    }
    publish("secrets", settings["secret"], data, settings["metadata"])


if __name__ == "__main__":
    run(main)
