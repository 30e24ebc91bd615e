import re
import subprocess
import sys
from pathlib import Path

APP = """\
from constructs_lib import CinderSpec, FileStore, GlanceSpec, LvmBackend, RbdBackend, RbdStore

backends = {"ssd": RbdBackend(), "local": LvmBackend(node="a")}
stores = {"ceph": RbdStore(), "file": FileStore()}
CinderSpec(backends=backends)
GlanceSpec(stores=stores, default_store="ceph")
CinderSpec(backends=stores)
"""


def test_mypy_takes_a_variable_with_several_types_of_backend_or_store(tmp_path):
    (tmp_path / "app.py").write_text(APP)
    command = [sys.executable, "-m", "mypy", "--strict", tmp_path / "app.py"]
    report = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True).stdout
    assert re.findall(r"app\.py:(\d+): error", report) == ["7"], report
