import json
import os
import sys

import pytest

from tests.unit.charts.ceph_osd.images import SIZE


@pytest.fixture
def image(tmp_path):
    path = tmp_path / "disk.img"
    path.touch()
    os.truncate(path, SIZE)
    return str(path)


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Put a shell script in a program's place, and get the file of its calls. Ceph's programs fail."""
    if sys.platform != "linux":
        pytest.skip("blkid and wipefs are Linux programs")
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}:/usr/sbin:/sbin")

    def replace(name, script="", output=None):
        (folder / f"{name}.json").write_text(json.dumps(output))
        (folder / name).write_text(f'#!/bin/sh\necho "$@" >> $0.calls\n{script or "cat $0.json"}\n')
        (folder / name).chmod(0o755)
        return folder / f"{name}.calls"

    replace("ceph-volume", "exit 1")
    replace("ceph-bluestore-tool", "exit 1")
    return replace
