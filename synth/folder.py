"""Replacing the files in the output folder: all of them or none, and only our own."""

import os
import signal
from collections.abc import Mapping
from pathlib import Path

from constructs_lib.spec.errors import Problem, SpecError

SUFFIX = ".k8s.yaml"
HEADER = "# Written by oscdk synth: {}. The next run replaces or removes this file."
"""It names the file, so that a user's copy under another name is theirs."""


def write_folder(folder: Path, charts: Mapping[str, str]) -> None:
    files = {folder / f"{name}{SUFFIX}": text for name, text in charts.items()}
    ours = {file for file in folder.glob(f"*{SUFFIX}") if _is_ours(file)}
    if foreign := [file for file in files if file not in ours and (file.exists() or file.is_symlink())]:
        message = (
            "oscdk did not write this file, and so does not replace it; remove it, or choose another folder"
        )
        raise SpecError(Problem((), message, str(file)) for file in foreign)
    folder.mkdir(parents=True, exist_ok=True)
    # With a suffix that kubectl passes over, in case this process is killed.
    staged = {file: file.with_name(f".{file.name}.{os.getpid()}.new") for file in files}
    try:
        for file, text in files.items():
            staged[file].write_bytes(f"{HEADER.format(file.name)}\n{text}".encode())
        allowed = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
        try:
            for file in files:
                staged[file].replace(file)
            for file in ours - files.keys():
                file.unlink()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, allowed)
    finally:
        for each in staged.values():
            each.unlink(missing_ok=True)


def _is_ours(file: Path) -> bool:
    header = HEADER.format(file.name).encode()
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(len(header)) == header
