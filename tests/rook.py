"""Rook's own files, against which ours are compared."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "shared/upstream/rook"


def upstream(name):
    if not FOLDER.exists():
        pytest.skip("Rook's RBAC and CRDs are not beside this checkout")
    return FOLDER / name
