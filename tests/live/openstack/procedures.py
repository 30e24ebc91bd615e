"""Running the commands of the docs against a live cloud, as they are written."""

import os
import re
import subprocess
from pathlib import Path

from constructs_lib.k8s.yaml import dump
from tests.live.runner.images import TOOLS

DOCS = Path(__file__).parents[3] / "docs"


def documented(page, heading):
    """The shell blocks under a heading."""
    section = (DOCS / page).read_text().partition(f"# {heading}\n")[2].partition("\n#")[0]
    return re.findall(r"```sh\n(.*?)```", section, re.DOTALL)


def shell(cloud, commands, files={}):
    """Run in a folder that has `dist/` and `files`, with kubectl and openstack logged in."""
    folder = cloud.cluster.folder / "shell"
    (folder / "dist").mkdir(parents=True, exist_ok=True)
    output = dump([each for chart in cloud.manifests().values() for each in chart])
    for name, text in {"dist/all.k8s.yaml": output, **files}.items():
        (folder / name).write_text(text)
    env = os.environ | {
        "KUBECONFIG": str(cloud.kube.kubeconfig),
        "KUBECACHEDIR": str(folder / "cache"),
        "OS_CLOUD": "admin",
        "PATH": f"{os.environ['PATH']}:{TOOLS}/openstack/bin",
    }
    command = ["bash", "-eo", "pipefail", "-c", commands]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def store_password(cloud, secret, job, password):
    """The first step of rotating one."""
    commands = documented("secrets.md", "Rotating a password")[0]
    commands = commands.replace("nova-database-password", secret).replace("nova-db-init", job)
    shell(cloud, commands, {"new-password": password})
