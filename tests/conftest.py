"""Put the programs that `make` installs on PATH, so that plain `pytest` finds them."""

import os
import sys
from pathlib import Path

_FOLDERS = [Path(sys.executable).parent, Path(__file__).parent.parent / ".tools" / "bin"]
os.environ["PATH"] = os.pathsep.join([*map(str, _FOLDERS), os.environ["PATH"]])
