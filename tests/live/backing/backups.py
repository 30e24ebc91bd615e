"""Keys and backups as a user handles them: with the real `age`, and the commands of docs/backups.md."""

import os
import re
import subprocess
from pathlib import Path

PAGE = Path(__file__).parents[3] / "docs/backups.md"


def follow(start, folder, kube=None):
    """Run the page's block of commands that begins with `start`, and return its output."""
    commands = re.search(rf"```sh\n *({re.escape(start)}.*?)```", PAGE.read_text(), re.DOTALL)[1]
    env = os.environ | ({"KUBECONFIG": str(kube.kubeconfig), "KUBECACHEDIR": str(folder)} if kube else {})
    done = subprocess.run(["bash", "-ec", commands], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def new_key(folder):
    """Write `backup.key`, and return its public key."""
    return follow("age-keygen", folder).strip()


def hand_over_key(folder, kube):
    follow("kubectl -n openstack create secret generic backup-identity", folder, kube)


def opened(folder, content):
    """The files in a backup, by name."""
    (folder / "backup.tar.age").write_bytes(content)
    follow("age --decrypt", folder)
    return {name: (folder / name).read_bytes() for name in ("secrets.json", "databases.sql.gz")}


def saved_name(log):
    return re.search(r"saved (\S+):", log)[1]


def wait_for_restore(folder, kube):
    follow("kubectl -n openstack wait", folder, kube)
