"""A bucket, with Signature Version 4. The client image is not sure to have an S3 library."""

import hashlib
import hmac
import io
import os
import shutil
import ssl
import time
import urllib.error
import urllib.request
from http.client import HTTPResponse
from pathlib import Path
from typing import IO
from urllib.parse import quote, urlencode, urlsplit
from xml.etree import ElementTree

from constructs_lib.k8s.scripts.program import Settings, Stop


class Bucket:
    def __init__(self, settings: Settings) -> None:
        self._url, self._region = settings["url"].rstrip("/"), settings["region"]
        self._bucket = settings["bucket"]
        self._prefix = f"{settings['folder']}/" if settings["folder"] else ""

    def names(self) -> list[str]:
        keys: list[str] = []
        while True:
            query = {"marker": keys[-1] if keys else "", "prefix": self._prefix}
            with self._call("GET", "", query) as response:
                page = ElementTree.parse(response)
            keys += [each.text or "" for each in page.iterfind("{*}Contents/{*}Key")]
            if page.findtext("{*}IsTruncated") != "true":
                return [key.removeprefix(self._prefix) for key in keys]

    def put(self, name: str, file: Path) -> None:
        with file.open("rb") as body:
            self._call("PUT", self._prefix + name, body=body).close()

    def get(self, name: str, file: Path) -> None:
        with self._call("GET", self._prefix + name) as response, file.open("wb") as target:
            shutil.copyfileobj(response, target)

    def delete(self, name: str) -> None:
        self._call("DELETE", self._prefix + name).close()

    def _call(
        self, method: str, key: str, query: dict[str, str] = {}, body: IO[bytes] | None = None
    ) -> HTTPResponse:
        content, digest = body or io.BytesIO(), hashlib.sha256()
        while chunk := content.read(2**20):
            digest.update(chunk)
        size = content.tell()
        content.seek(0)
        path = quote(f"/{self._bucket}/{key}")
        parameters = urlencode(sorted(query.items()), quote_via=quote)
        headers = self._signed(method, path, parameters, digest.hexdigest())
        headers |= {"Content-Length": str(size), "Content-Type": "application/octet-stream"} if body else {}
        url = f"{self._url}{path}?{parameters}".rstrip("?")
        request = urllib.request.Request(url, body, headers, method=method)
        trust = ssl.create_default_context(cadata=os.environ.get("S3_CA"))
        try:
            response: HTTPResponse = urllib.request.urlopen(request, timeout=300, context=trust)
        except urllib.error.HTTPError as error:
            # The rest of the answer can hold the access key.
            code = error.read().partition(b"<Code>")[2].partition(b"<")[0].decode()
            raise Stop(f"{method} {url}: {error.code} {code}") from None
        except OSError as error:
            raise Stop(f"{method} {url}: {error}") from None
        return response

    def _signed(self, method: str, path: str, parameters: str, digest: str) -> dict[str, str]:
        now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        headers = {"host": urlsplit(self._url).netloc, "x-amz-content-sha256": digest, "x-amz-date": now}
        names, scope = ";".join(headers), f"{now[:8]}/{self._region}/s3/aws4_request"
        lines = [method, path, parameters, *map(":".join, headers.items()), "", names, digest]
        request = hashlib.sha256("\n".join(lines).encode()).hexdigest()
        signature = b"AWS4" + os.environ["S3_SECRET_KEY"].strip().encode()
        for step in (*scope.split("/"), f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{request}"):
            signature = hmac.digest(signature, step.encode(), "sha256")
        credential = f"{os.environ['S3_ACCESS_KEY'].strip()}/{scope}"
        fields = f"Credential={credential}, SignedHeaders={names}, Signature={signature.hex()}"
        return headers | {"Authorization": f"AWS4-HMAC-SHA256 {fields}"}
