"""The package as users get it: installed in a clean environment, and used outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from synth.main import run

ROOT = Path(__file__).parents[2]
NEWEST = ROOT / ".tools/newest-python/bin/python3"


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, so that changes are tested before they are committed."""
    folder = tmp_path_factory.mktemp("repository")
    for name in call("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], [*author, "commit", "--message=all"]):
        call("git", *command, cwd=folder)
    return folder


@pytest.mark.parametrize(
    ("python", "source"), [(sys.executable, "wheel"), (NEWEST, "git")], ids=["wheel", "git-newest"]
)
def test_a_new_project_works_at_once(repository, tmp_path, python, source):
    if source == "wheel":
        call("uv", "build", "--wheel", f"--python={python}", f"--out-dir={tmp_path}", repository)
    package = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{repository.as_uri()}"
    programs = tmp_path / "venv/bin"
    call("uv", "venv", f"--python={python}", programs.parent)
    call(
        "uv",
        "pip",
        "install",
        f"--python={programs}/python",
        f"--constraint={ROOT}/constraints.txt",
        package,
        "pytest",
    )
    project = tmp_path / "cloud"
    here = {"cwd": project, "env": os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}}

    call(programs / "oscdk", "init", project)
    assert 'release="2026.1"' in (project / "app.py").read_text()
    assert "3 passed" in call("pytest", **here)
    call("cdk8s", "synth", "--no-check-upgrade", **here)
    (project / "dist/nova.k8s.yaml").rename(project / "dist/gone.k8s.yaml")
    call("python3", "app.py", **here)
    assert "0 errors, 0 warnings" in call("oscdk", "check", "dist", **here)
    site = ROOT / "apps/production.yaml"
    assert call("oscdk", "synth", site, "-o", "-", **here) == call("oscdk", "synth", site, "-o", "-")


def test_init_replaces_nothing(tmp_path):
    (tmp_path / "app.py").write_text("mine")
    assert run(["init", str(tmp_path)]) == 2
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"app.py": "mine"}
