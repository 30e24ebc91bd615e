"""Timing whole processes."""

import compileall
import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Measure(NamedTuple):
    seconds: float
    megabytes: float
    objects: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def measure(commands: Sequence[Sequence[str | Path]], folder: Path, runs: int) -> Measure:
    """Run the commands in turn. Gives the median time, the peak memory, and the objects written."""
    times, peak = [], 0
    for _ in range(runs):
        with (folder / "stdout").open("w") as stdout:
            start = time.perf_counter()
            for command in commands:
                process = subprocess.Popen(command, cwd=folder, stdout=stdout)
                _, status, usage = os.wait4(process.pid, 0)
                process.returncode = os.waitstatus_to_exitcode(status)
                # `oscdk diff` exits 1 when the two differ.
                if process.returncode not in (0, int("diff" in command)):
                    raise subprocess.CalledProcessError(process.returncode, command)
                peak = max(peak, usage.ru_maxrss)
            times.append(time.perf_counter() - start)
    objects = 0
    for file in (folder / "stdout", *folder.glob("dist/*.yaml")):
        with file.open() as lines:
            objects += sum(line.startswith("kind: ") for line in lines)
        file.unlink()
    return Measure(statistics.median(times), peak / 1024, objects)


def compile_sources() -> None:
    """An installed package has its bytecode; a checkout may not."""
    for package in ("constructs_lib", "synth"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
