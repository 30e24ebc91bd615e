"""Fill `/etc/<service>`: the image's stock files, the ConfigMap's, and what only the pod can know."""

import configparser
import ipaddress
import json
import os
import shutil
import socket
import sys
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

from constructs_lib.k8s.scripts.program import Settings, Stop, run
from constructs_lib.openstack.scripts.oslo_text import Unwritable, written
from constructs_lib.openstack.scripts.passwords import checked


def address_in(network: str) -> str:
    import psutil

    wanted = ipaddress.ip_network(network, strict=False)
    for addresses in psutil.net_if_addrs().values():
        for each in addresses:
            address: str = each.address.partition("%")[0]
            if each.family in (socket.AF_INET, socket.AF_INET6) and ipaddress.ip_address(address) in wanted:
                return address
    raise Stop(f"this host has no address in {network}")


def resolved(host: str) -> str:
    try:
        family, *_, (address, *_) = socket.getaddrinfo(host, None)[0]
    except socket.gaierror as error:
        raise Stop(f"{host}: {error.strerror}") from None
    return f"[{address}]" if family == socket.AF_INET6 else str(address)


def fact(piece: Settings) -> str:
    if piece["fact"] == "resolved":
        return resolved(piece["network"])
    if piece["fact"] == "address":
        return address_in(piece["network"])
    name = socket.gethostname()
    # What `hostname --fqdn` gives. `socket.getfqdn` can give an alias instead.
    return (
        socket.getaddrinfo(name, None, flags=socket.AI_CANONNAME)[0][3] if piece["fact"] == "fqdn" else name
    )


def text_of(piece: str | Settings) -> str:
    if isinstance(piece, str):
        return piece
    if "fact" in piece:
        return fact(piece)
    if piece["form"] == "verbatim":
        return os.environ[piece["env"]]
    value = checked(piece["env"], piece["origin"], piece["forbidden"])
    if piece["form"] == "option":
        try:
            return written(value)
        except Unwritable as error:
            raise Stop(f"{piece['origin']}: {error}") from None
    if piece["form"] == "ini":
        return f'"{value}"'.replace("%", "%%")
    # PyMySQL takes off one pair of quotes, and reads no escapes.
    return {"line": value, "url": quote(value, safe=""), "mysql": f'"{value}"'}[piece["form"]]


def options_text(sections: Settings) -> str:
    lines = []
    for section, options in sections.items():
        lines.append(f"\n[{section}]")
        for name, pieces in options.items():
            try:
                lines.append(f"{name} = {written(''.join(map(text_of, pieces)))}")
            except Unwritable as error:
                origins = "".join(f", from {each['origin']}" for each in pieces if "origin" in each)
                raise Stop(f"[{section}] {name}{origins}: {error}") from None
    return "\n".join([*lines, ""])


def change_paste(folder: Path, changes: Settings) -> None:
    files = sorted(folder.glob("*api-paste.ini"))
    if not files and (package := find_spec(folder.name)) and package.origin:
        # Some services keep the file in their package, and prefer a copy beside their config.
        files = [
            Path(shutil.copy(each, folder)) for each in Path(package.origin).parent.glob("*/api-paste.ini")
        ]
    if not files:
        raise Stop(f"the site changes the paste file, but this image has none for {folder}")
    parser = configparser.RawConfigParser()
    parser.optionxform = str  # type: ignore[assignment, method-assign]
    parser.read(files[0], encoding="utf-8")
    for section, keys in changes.items():
        parser.read_dict({section: {key: value for key, value in keys.items() if value is not None}})
        for key in [key for key, value in keys.items() if value is None]:
            parser.remove_option(section, key)
    with files[0].open("w", encoding="utf-8") as stream:
        parser.write(stream)


def put(path: Path, text: str, mode: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    path.chmod(mode)
    path.write_text(text, encoding="utf-8")


def main(_: Settings) -> None:
    source, folder = map(Path, sys.argv[1:])
    recipe = json.loads((source / "late.json").read_bytes())
    # The paste and rootwrap files that were installed with this very release.
    stock = Path(sys.prefix, "etc", folder.name)
    for each in stock.rglob("*"):
        if each.is_file():
            target = folder / each.relative_to(stock)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(each, target)
    for path, key in recipe["copy"].items():
        text = (source / key).read_bytes().decode()
        put(folder / path, text + options_text(recipe["options"]) if path == recipe["conf"] else text, 0o644)
    for path, pieces in recipe["files"].items():
        put(folder / path, "".join(map(text_of, pieces)), 0o600)
    if recipe["paste"]:
        change_paste(folder, recipe["paste"])


if __name__ == "__main__":
    run(main)
