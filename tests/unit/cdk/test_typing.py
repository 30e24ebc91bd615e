import re
import subprocess
import sys
from pathlib import Path

APP = """\
from cdk8s import App
from constructs_lib import Cloud, Nova, NovaSpec, Rbac, SecretRef, Toleration, Worker

app = App()
spec = NovaSpec(scheduler=Worker(replicas=3), conf={"a": {"b": 4.0, "c": SecretRef(secret="s"), "d": ["x"]}})
nova = Nova(app, "nova", spec, cloud=Cloud(namespace="openstack"))
nova.scheduler.with_(Rbac(resources=["configmaps"], verbs=["get"], only={"kind": "Deployment"}))
app.with_(Toleration(key="dedicated", effect="NoSchedule"))
Worker(replica=3)  # wrong
Worker(replicas="3")  # wrong
Nova(app, "other", Worker())  # wrong
nova.schedular  # wrong
Toleration(key="a", effect="NoSchedul")  # wrong
Toleration(key="a", only={"nam": "x"})  # wrong
Rbac(resources=["pods"], verbs=["lsit"])  # wrong
spec.scheduler.replicas = 4  # wrong
"""


def test_mypy_rejects_exactly_the_wrong_lines(tmp_path):
    (tmp_path / "app.py").write_text(APP)
    command = [sys.executable, "-m", "mypy", "--strict", tmp_path / "app.py"]
    report = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True).stdout
    wrong = {number for number, line in enumerate(APP.splitlines(), 1) if line.endswith("# wrong")}
    assert set(map(int, re.findall(r"app\.py:(\d+): error", report))) == wrong, report
