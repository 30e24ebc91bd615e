"""One run of a container, as a process under bubblewrap."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from tests.live.runner.layers import LINKS

_DEVICES = ("null", "zero", "full", "random", "urandom")


@dataclass(frozen=True)
class Mount:
    source: Path
    target: str
    read_only: bool = False


def _program(name):
    """By this process's PATH, since the child gets the container's."""
    return str(Path(shutil.which(name)).resolve())


def _real_target(mount):
    target = PurePosixPath("/", mount.target)
    for link, real in LINKS.items():
        if target.is_relative_to(link):
            return real / target.relative_to(link)
    return target


def _mount_options(mounts):
    for mount in sorted(mounts, key=lambda mount: len(_real_target(mount).parts)):
        # Left to itself, bubblewrap makes missing parents that only root can enter.
        yield from ("--dir", _real_target(mount).parent)
        yield from ("--ro-bind" if mount.read_only else "--bind", mount.source, _real_target(mount))
        if mount.target == "/dev":
            # A Node's /dev is a plain folder, which lacks what every program expects.
            for name in _DEVICES:
                yield from ("--dev-bind", f"/dev/{name}", f"/dev/{name}")


def filesystem(image, layer, mounts, read_only):
    """The options of bubblewrap that build a container's root."""
    folders = {"/usr": Path("/usr"), **image.folders}
    options = ["--overlay-src", layer, "--tmp-overlay", "/"]
    for target, source in folders.items():
        options += ["--overlay-src", source, "--overlay-src", layer / target[1:], "--tmp-overlay", target]
    options += ["--proc", "/proc", "--dev", "/dev", "--ro-bind", "/sys", "/sys", *_mount_options(mounts)]
    for target in ("/", *folders) if read_only else ():
        options += ["--remount-ro", target]
    return options


class Sandbox:
    def __init__(self, command, *, env, identity, options, network, hostname, directory):
        self._env = env
        self._identity = identity
        info, info_end = os.pipe()
        self._output, output_end = os.pipe()
        # Any user may open /dev/stdout.
        os.fchmod(output_end, 0o666)
        self._process = subprocess.Popen(
            [
                *(_program("nsenter"), f"--net={network}", _program("bwrap"), "--info-fd", str(info_end)),
                *("--unshare-pid", "--as-pid-1", "--unshare-ipc", "--unshare-uts", "--hostname", hostname),
                *(*options, "--chdir", directory, *identity.command, *command),
            ],
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output_end,
            stderr=output_end,
            pass_fds=[info_end],
            start_new_session=True,
        )
        os.close(info_end)
        os.close(output_end)
        with os.fdopen(info) as file:
            self._pid = json.loads(file.read() or "{}").get("child-pid")
        self._wait_for_root()

    def _wait_for_root(self):
        """Until bubblewrap hands over, a command run in here would see this machine's files."""
        with contextlib.suppress(OSError):
            while Path(f"/proc/{self._pid}/exe").samefile(_program("bwrap")):
                time.sleep(0.01)

    def follow(self, log):
        """Copy the output to `log` until the container ends, and return its exit code."""
        with os.fdopen(self._output, "rb", buffering=0) as output, log.open("ab", buffering=0) as file:
            shutil.copyfileobj(output, file)
        return self._process.wait()

    def signal(self, number):
        if self._pid and self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._pid, number)

    def exec(self, command, timeout, stdin=""):
        enter = [_program("nsenter"), f"--target={self._pid}", "--mount", "--pid", "--net", "--uts", "--ipc"]
        with subprocess.Popen(
            [*enter, "--root", "--wd", *self._identity.command, *command],
            env=self._env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                stdout, stderr = process.communicate(stdin, timeout)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                stdout, stderr = "", f"timed out after {timeout} s"
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)
