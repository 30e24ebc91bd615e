"""The cloud of apps/cloud.py as a site, and what this machine makes the live tests change in it."""

TINY = {"vcpus": 1, "ram": 512, "disk": 1, "properties": {"hw_rng:allowed": "True"}}
_PLAIN = "mariadb rabbitmq memcached keystone placement glance cinder openvswitch neutron libvirt"
SITE = {
    "cloud": {"ceph": {"mon_hosts": ["192.0.2.11", "192.0.2.12", "192.0.2.13"]}},
    "charts": {name: {} for name in _PLAIN.split()} | {"nova": {"flavors": {"m1.tiny": TINY}}},
}

_OFF = {"enabled": False}
_FAKE_VOLUMES = {
    "type": "driver",
    "driver": "cinder.tests.fake_driver.FakeLoggingVolumeDriver",
    "privileged": False,
    "options": {"target_helper": "fake"},
}
# There is no hypervisor, switch or Ceph. Some optional parts are on, so that they run too.
_CHANGES = {
    "nova": {
        "conf": {"DEFAULT": {"manager_shutdown_timeout": 1}},
        "compute": {"ssh": {}, "conf": {"DEFAULT": {"compute_driver": "fake.FakeDriverWithoutFakeNodes"}}},
        "archive": {},
        "smoke_test": {},
    },
    "cinder": {"backends": {"fake": _FAKE_VOLUMES}, "backup": _OFF, "smoke_test": {}},
    "glance": {"smoke_test": {}},
    "neutron": {"backend": "none", "rpc_server": _OFF, "periodic_workers": _OFF, "smoke_test": {}},
}
LIVE_CHARTS = {
    name: settings | _CHANGES.get(name, {})
    for name, settings in SITE["charts"].items()
    if name not in ("openvswitch", "libvirt")
}
