"""Build the files of an image: a small tree that is laid over this machine's programs."""

import os
import shutil
import stat
import threading
from pathlib import Path

from tests.live.runner.images import IMAGES

LINKS = {"/var/run": Path("/run")} | {
    f"/{name}": Path("/usr", name) for name in ("bin", "sbin", "lib", "lib64")
}
_FOLDERS = (
    "dev etc home mnt opt proc root run/lock srv sys tmp usr/local/bin var/cache var/lib var/log var/tmp"
)
_SYSTEM_FILES = (
    "alternatives ld.so.cache localtime mime.types os-release protocols services ssl/certs ssl/openssl.cnf"
)


def accounts_of(image):
    """Each uid's name and home. Its group has the same number."""
    accounts = [("root", 0, "/root"), ("nobody", 65534, "/nonexistent"), *filter(None, [image.account])]
    return {uid: (name, home) for name, uid, home in accounts}


class Layers:
    def __init__(self, folder):
        self._folder = folder
        self._lock = threading.Lock()

    def of(self, name):
        root = self._folder / name
        with self._lock:
            if not root.exists():
                _add_system(root)
                _add_image(root, IMAGES[name])
                _hide_other_programs(root, IMAGES[name])
        return root


def _add_system(root):
    for folder in _FOLDERS.split():
        (root / folder).mkdir(parents=True)
    for folder in ("tmp", "var/tmp", "run/lock"):
        (root / folder).chmod(0o1777)
    for link, real in LINKS.items():
        (root / link[1:]).symlink_to(os.path.relpath(real, Path(link).parent))
    (root / "etc/ssl").mkdir()
    for source in filter(Path.exists, (Path("/etc", name) for name in _SYSTEM_FILES.split())):
        if source.is_dir():
            shutil.copytree(source, root / source.relative_to("/"), symlinks=True)
        else:
            shutil.copy(source, root / source.relative_to("/"))


def _add_image(root, image):
    accounts = accounts_of(image).items()
    files = {
        "/etc/passwd": "".join(f"{name}:x:{uid}:{uid}::{home}:/bin/sh\n" for uid, (name, home) in accounts),
        "/etc/group": "".join(f"{name}:x:{uid}:\n" for uid, (name, _) in accounts),
        "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
    }
    for folder in (*image.folders, *image.owned):
        (root / folder[1:]).mkdir(parents=True, exist_ok=True)
    for folder in image.owned:
        os.chown(root / folder[1:], image.account[1], image.account[1])
    for name, content in (files | image.files).items():
        path = root / name[1:]
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            path.symlink_to(content)
        else:
            path.write_text(content)
            path.chmod(0o755 if content.startswith("#!") else 0o644)


def _hide_other_programs(root, image):
    foreign = {pattern for other in IMAGES.values() for pattern in other.programs} - {*image.programs}
    for pattern in ["local/bin/*", *(f"{folder}/{name}" for folder in ("bin", "sbin") for name in foreign)]:
        for program in Path("/usr").glob(pattern):
            whiteout = root / program.relative_to("/")
            whiteout.parent.mkdir(exist_ok=True)
            if not os.path.lexists(whiteout):
                # To overlayfs, the character device 0:0 means that there is no such file.
                os.mknod(whiteout, stat.S_IFCHR, 0)
