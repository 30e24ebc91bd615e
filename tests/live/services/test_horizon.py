import socket
from urllib.parse import unquote

import pytest

from tests.live.openstack.cloud import NAMESPACE
from tests.live.services.browser import chromium

URL = "http://horizon-int.openstack.svc.cluster.local"
SITE = {
    "settings": {"SITE_BRANDING": {"secret": "brand"}, "HORIZON_CONFIG": {"help_url": "http://help.test/"}},
    "files": {
        "local_settings.d/brand.py": "SITE_BRANDING += ' cloud'",
        "enabled/_9000_no_groups.py": "PANEL = 'groups'\nPANEL_DASHBOARD = 'identity'\nREMOVE_PANEL = True",
    },
}


@pytest.fixture(scope="module")
def browser(cloud, running, tmp_path_factory):
    """Logged in as the admin."""
    cloud.put_secret("brand", password='it\'s "ok"')
    with running(horizon=SITE), chromium(tmp_path_factory.mktemp("profile")) as browser:
        browser.open(f"{URL}/identity/")
        browser.type("#id_domain", "Default")
        browser.type("#id_username", "admin")
        browser.type("#id_password", cloud.secret("keystone-admin-password")["password"])
        browser.click("#loginBtn")
        browser.text("#tenants")
        yield browser


def test_the_admin_sees_the_projects(browser, tmp_path):
    browser.screenshot(tmp_path / "projects.png")
    assert "admin" in browser.text("#tenants")
    assert browser.errors() == []


def test_the_sites_settings_and_files_apply(browser):
    assert browser.call("/title") == 'Projects - it\'s "ok" cloud'
    page = browser.call("/source")
    assert 'href="http://help.test/"' in page
    assert 'href="/identity/users/"' in page
    assert 'href="/identity/groups/"' not in page


def test_memcached_shows_neither_the_cookie_nor_the_token(browser):
    cookie = browser.call("/cookie/sessionid")["value"]
    with socket.create_connection(("memcached.openstack.svc.cluster.local", 11211), 60) as memcached:
        lines = memcached.makefile("rb")

        def ask(command):
            memcached.sendall(f"{command}\r\n".encode())
            return b"".join(iter(lines.readline, b"END\r\n"))

        keys = [
            unquote(line.split()[0][4:]) for line in ask("lru_crawler metadump all").decode().splitlines()
        ]
        assert not [key for key in keys if cookie in key]
        own = [key for key in keys if len(key) == 64 and key.isalnum()]
        assert own
        assert not [key for key in own if b"unscoped_token" in ask(f"get {key}")]


def test_a_login_outlasts_its_pod(cloud, browser):
    cloud.cluster.kill_pods(NAMESPACE, "application=horizon")
    cloud.cluster.wait_until(lambda: cloud.cluster.pods(NAMESPACE, "application=horizon"), "a new pod")
    cloud.cluster.wait_ready(NAMESPACE)
    browser.open(f"{URL}/identity/")
    assert browser.call("/title").startswith("Projects")
