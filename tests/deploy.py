"""Applying manifests with the very commands of docs/deploying.md."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from constructs_lib.k8s.yaml import dump
from tests.cluster.kube import KubeError

PAGE = Path(__file__).parents[1] / "docs/deploying.md"


def deploy(kube, manifests, *, prune=True, cloud="openstack"):
    """`manifests` is a list, or a mapping of lists by chart. `cloud` is the cloud's namespace."""
    charts = manifests if isinstance(manifests, dict) else {"all": manifests}
    commands = re.search(r"```sh\n(kubectl apply.*?)```", PAGE.read_text(), re.DOTALL)[1]
    commands = commands.replace("prune=openstack", f"prune={cloud}") if prune else commands.splitlines()[0]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "dist").mkdir()
        for name, objects in charts.items():
            Path(folder, "dist", f"{name}.k8s.yaml").write_text(dump(objects))
        env = os.environ | {"KUBECONFIG": str(kube.kubeconfig), "KUBECACHEDIR": f"{kube.kubeconfig}-cache"}
        done = subprocess.run(["bash", "-ec", commands], cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        raise KubeError(done.returncode, done.stderr)
    return done.stdout
