"""Create the images that are missing. One that has its data is never changed or deleted."""

import hashlib
import tempfile
from collections.abc import Iterator
from typing import IO

import requests

from constructs_lib.k8s.scripts.program import Settings, Stop, run, say
from constructs_lib.openstack.scripts.api import Admin, Api


def download(url: str, sha256: str | None, file: IO[bytes]) -> None:
    digest = hashlib.sha256()
    try:
        with requests.get(url, stream=True, timeout=120) as response:
            response.raise_for_status()
            for chunk in response.iter_content(2**20):
                digest.update(chunk)
                file.write(chunk)
    except requests.RequestException as error:
        raise Stop(f"{url}: {error}") from None
    if sha256 and digest.hexdigest() != sha256:
        raise Stop(f"{url} has the SHA-256 {digest.hexdigest()}, not {sha256}")
    file.seek(0)


def own_images(glance: Api) -> Iterator[Settings]:
    """Anyone can give an image any name, so only those of the admin's project count."""
    for hidden in ("false", "true"):
        path = f"/v2/images?owner={glance.login.get_project_id()}&visibility=all&os_hidden={hidden}"
        while path:
            page = glance.call("GET", path)
            yield from page["images"]
            path = page.get("next")


def ensure(glance: Api, name: str, wanted: Settings) -> None:
    found = [image for image in own_images(glance) if image["name"] == name]
    if any(image["status"] in ("active", "deactivated") for image in found):
        say(f"image {name} exists")
        return
    if found and found[0]["status"] != "queued":
        raise Stop(f"image {name} ({found[0]['id']}) is {found[0]['status']}; if it stays so, delete it")
    with tempfile.TemporaryFile() as file:
        download(wanted["url"], wanted["sha256"], file)
        # A queued one is left from a run that was interrupted.
        image = found[0] if found else glance.call("POST", "/v2/images", {**wanted["fields"], "name": name})
        path, headers = f"/v2/images/{image['id']}/file", {"Content-Type": "application/octet-stream"}
        glance.send("PUT", path, data=file, headers=headers, timeout=3600, connect_retries=0)
    say(f"image {name} created")


def main(settings: Settings) -> None:
    glance, failures = Admin(settings).service("image"), []
    for name, wanted in settings["images"].items():
        try:
            ensure(glance, name, wanted)
        except Stop as failure:
            # One dead link must not hold back the other images.
            failures.append(f"{name}: {failure}")
    if failures:
        raise Stop("\n".join(failures))


if __name__ == "__main__":
    run(main)
