"""A pod's `/etc/<service>`: a ConfigMap, and the init container that finishes it with what is secret."""

from collections.abc import Mapping
from typing import NamedTuple

from constructs_lib.k8s.components import SecretRef
from constructs_lib.k8s.names import digest
from constructs_lib.k8s.parts import Field, Part, Process, Script, as_json, config_files, empty_dir
from constructs_lib.k8s.types import Json
from constructs_lib.openstack.conf import Encoded, Form, Found, Late, Layer, late, write

SOURCE = "/opt/config"


class Need(Part):
    """A part that also configures the service. A pod gets the credentials of its own needs, and no others."""

    conf: Layer = {}
    files: Mapping[str, str | SecretRef | Late] = {}
    """Files by their path under `/etc/<service>`."""
    file_mounts: Mapping[str, str] = {}
    """Plain `files` that the main container must also find at another path, owned by root."""


class Etc(NamedTuple):
    data: dict[str, str]
    """Of the ConfigMap."""
    part: Part


def key_of(path: str) -> str:
    """The ConfigMap's key for a file, which can hold no slash."""
    return f"{digest(path, 6)}.{path.rpartition('/')[2]}" if "/" in path else path


def etc(
    service: str,
    config_map: str,
    conf_file: str,
    conf: Layer,
    files: Mapping[str, str | SecretRef | Late],
    paste: Mapping[str, object],
) -> Etc:
    text, options = write(service, conf)
    names: dict[SecretRef | Field, str] = {}

    def name_of(source: SecretRef | Field) -> str:
        return names.setdefault(source, f"VALUE_{len(names)}")

    def recipe(value: Late, form: Form) -> list[str | Json]:
        pieces: list[str | Json] = []
        for piece in value.pieces:
            if isinstance(piece, SecretRef):
                piece = Encoded(piece, form)
            if isinstance(piece, Encoded):
                pieces.append(
                    {
                        "env": name_of(piece.secret),
                        "origin": piece.secret.origin,
                        "form": piece.form,
                        "forbidden": piece.forbidden,
                    }
                )
            elif isinstance(piece, Field):
                pieces.append({"env": name_of(piece), "form": "verbatim"})
            else:
                pieces.append(piece._asdict() if isinstance(piece, Found) else piece)
        return pieces

    plain = {conf_file: text} | {path: each for path, each in files.items() if isinstance(each, str)}
    unfinished = {
        "copy": {path: key_of(path) for path in plain},
        "conf": conf_file,
        "options": {
            section: {name: recipe(value, "line") for name, value in values.items()}
            for section, values in options.items()
        },
        "files": {
            path: recipe(each if isinstance(each, Late) else late(each), "verbatim")
            for path, each in files.items()
            if not isinstance(each, str)
        },
        "paste": paste,
    }
    folder = f"/etc/{service}"
    finish = Process(
        name="config",
        command=Script("constructs_lib.openstack.scripts.configure", arguments=[SOURCE, folder]),
        env={name: source for source, name in names.items()},
        volumes=[config_files(config_map, SOURCE), empty_dir(folder, memory=True)],
    )
    data = {key_of(path): content for path, content in plain.items()} | {"late.json": as_json(unfinished)}
    return Etc(data, Part(init=[finish], volumes=[empty_dir(folder, memory=True, read_only=True)]))
