"""Around cdk8s's writer, which has no hook: it lays out the files, and libyaml fills in our objects.

Sending an object to Node to be written there takes several times as long. So the writer gets a short stand-in
for each. It still validates the app, orders the objects, names the files, and writes all other objects.
"""

import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

import cdk8s

from constructs_lib.cdk.objects import Holder
from constructs_lib.cdk.quoting import misread, quoted
from constructs_lib.k8s.types import Manifest
from constructs_lib.k8s.yaml import dump

T = TypeVar("T")

# Node stays in the folder where it started, whatever Python does later.
_NODES_FOLDER = Path.cwd()
# The other types name each file after the object in it.
_SHARED_FILES = (cdk8s.YamlOutputType.FILE_PER_CHART, cdk8s.YamlOutputType.FILE_PER_APP)


class Checked(NamedTuple):
    """An app that is about to be written."""

    manifests: list[Manifest]
    """Of all its objects."""
    charts: list[tuple[cdk8s.Chart, Holder]]
    """Those of this library."""
    links: list[cdk8s.Chart]
    """Empty charts that only carry dependencies."""


def wrap(app: cdk8s.App, checked: Callable[[], AbstractContextManager[Checked]]) -> None:
    plain_synth, plain_yaml = app.synth, app.synth_yaml

    def to_files(draft: _Draft) -> None:
        try:
            plain_synth()
        finally:
            _finish_files(app, draft)
        draft.require_finished()

    def to_text(draft: _Draft) -> str:
        text = draft.finished(plain_yaml())
        draft.require_finished()
        return text

    def written(write: Callable[[_Draft], T], *, stand_ins: bool) -> T:
        with checked() as content:
            if stand_ins:
                # A validation or a `Lazy` may read our objects too, and then needs the real ones.
                with suppress(RuntimeError), _Draft(content).standing_in() as draft:
                    return write(draft)
            return write(_Draft(content))

    files, text = _is_stock(plain_synth) and app.yaml_output_type in _SHARED_FILES, _is_stock(plain_yaml)
    vars(app).update(
        synth=lambda: written(to_files, stand_ins=files),
        synth_yaml=lambda: written(to_text, stand_ins=text),
    )


def _is_stock(method: Callable[[], object]) -> bool:
    """A user's own `synth` or `to_json` would see the stand-ins."""
    return method.__module__ == cdk8s.__name__


class _Draft:
    """One run of cdk8s's writer."""

    def __init__(self, content: Checked) -> None:
        self.content = content
        self._objects: dict[int, Manifest] = {}
        # kubectl refuses a document that is only a word, so what a killed run leaves prunes nothing.
        self._word = f"unfinished-{secrets.token_hex(8)}"

    @contextmanager
    def standing_in(self) -> Iterator["_Draft"]:
        holders = [holder for chart, holder in self.content.charts if _is_stock(chart.to_json)]
        for each in holders:
            each.hand_over = self._stand_in
        try:
            yield self
        finally:
            for each in holders:
                each.hand_over = None

    def _stand_in(self, manifest: Manifest) -> str:
        if id(manifest) in self._objects:
            raise RuntimeError("the writer asks for each object once, so something else reads this one")
        self._objects[id(manifest)] = manifest
        return f"{self._word}-{id(manifest)}"

    def finished(self, text: str) -> str:
        pieces = re.split(rf"(?m)^{self._word}-(\d+)\n", text)
        pieces[1::2] = [dump([self._objects.pop(int(each))]).removeprefix("---\n") for each in pieces[1::2]]
        pieces[::2] = [quoted(each, self._misread) if each.strip("-\n") else each for each in pieces[::2]]
        return "".join(pieces)

    def require_finished(self) -> None:
        if self._objects:
            raise RuntimeError("cdk8s wrote a stand-in in another form, or in another folder")

    @cached_property
    def _misread(self) -> set[str]:
        return misread(self.content.manifests)


def _finish_files(app: cdk8s.App, draft: _Draft) -> None:
    folder = _NODES_FOLDER / app.outdir
    for file in filter(Path.is_file, folder.rglob(f"*{app.output_file_extension}")):
        text = file.read_bytes().decode(errors="surrogateescape")
        if (better := draft.finished(text)) != text:
            file.write_bytes(better.encode(errors="surrogateescape"))
    for link in draft.content.links:
        for each in folder.glob(f"????-{cdk8s.Names.to_dns_label(link)}*"):
            each.rmdir() if each.is_dir() else each.unlink()
