"""Our side of the age format against the real program, around the edges of its chunks."""

import io
import os
import subprocess

import pytest

from constructs_lib.charts.backup.scripts.age import decrypt, encrypt
from tests.live.backing.backups import new_key


@pytest.mark.parametrize("size", [0, 1, 2**16 - 1, 2**16, 2**16 + 1, 2**17, 300_000])
def test_each_opens_what_the_other_wrote(tmp_path, size):
    (tmp_path / "other").mkdir()
    recipients, key = [new_key(tmp_path / "other"), new_key(tmp_path)], tmp_path / "backup.key"
    plain, ours, opened = os.urandom(size), io.BytesIO(), io.BytesIO()

    encrypt(io.BytesIO(plain), ours, recipients)
    assert subprocess.check_output(["age", "-d", "-i", key], input=ours.getvalue()) == plain

    theirs = subprocess.check_output(["age", *(f"--recipient={each}" for each in recipients)], input=plain)
    decrypt(io.BytesIO(theirs), opened, key.read_text())
    assert opened.getvalue() == plain
