"""Headless Chromium, through ChromeDriver's WebDriver protocol."""

import base64
import contextlib
import os
import shutil
import subprocess

import requests

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1280,800",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]


class Browser:
    def __init__(self, url):
        self._url = url

    def call(self, path, body=None, method=None):
        method = method or ("GET" if body is None else "POST")
        response = requests.request(method, self._url + path, json=body, timeout=600)
        assert response.ok, response.text
        return response.json()["value"]

    def open(self, url):
        self.call("/url", {"url": url})

    def type(self, selector, text):
        self.call(f"{self._element(selector)}/value", {"text": text})

    def click(self, selector):
        self.call(f"{self._element(selector)}/click", {})

    def text(self, selector):
        return self.call(f"{self._element(selector)}/text")

    def errors(self):
        """Of scripts, and of requests that failed."""
        return [
            each["message"] for each in self.call("/se/log", {"type": "browser"}) if each["level"] == "SEVERE"
        ]

    def screenshot(self, file):
        file.write_bytes(base64.b64decode(self.call("/screenshot")))

    def _element(self, selector):
        (found,) = self.call("/element", {"using": "css selector", "value": selector}).values()
        return f"/element/{found}"


@contextlib.contextmanager
def chromium(profile):
    options = {"binary": shutil.which("chromium"), "args": [*FLAGS, f"--user-data-dir={profile}"]}
    wanted = {"goog:chromeOptions": options, "timeouts": {"implicit": 120_000}}
    with subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True) as driver:
        try:
            port = next(line for line in driver.stdout if "successfully" in line).split()[-1].rstrip(".")
            url = f"http://127.0.0.1:{port}/session"
            session = Browser(url).call("", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]
            browser = Browser(f"{url}/{session}")
            try:
                yield browser
            finally:
                browser.call("", method="DELETE")
        finally:
            driver.terminate()
