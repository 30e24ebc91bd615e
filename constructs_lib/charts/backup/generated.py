"""The Secrets that this library makes and a restore needs. RBAC can limit reading by name, but not by label.

Left out are copies, which their Jobs write again: Ceph's keys, and the admin's `clouds.yaml`.
"""

_ACCOUNTS = ("database-password", "queue-password", "keystone-password", "cache-key")
_BY_CHART = {
    **dict.fromkeys(("aodh", "cinder", "glance", "ironic", "neutron"), _ACCOUNTS),
    **dict.fromkeys(("gnocchi", "placement"), ("database-password", "keystone-password", "cache-key")),
    "barbican": (*_ACCOUNTS, "encryption-key"),
    "ceilometer": ("queue-password", "keystone-password", "telemetry-secret"),
    "ceph-rgw": ("keystone-password",),
    "heat": (*_ACCOUNTS, "encryption-key", "domain-password", "trustee-password"),
    "horizon": ("secret-key",),
    "keystone": ("database-password", "queue-password", "admin-password", "fernet-keys", "credential-keys"),
    "libvirt": ("authority",),
    "mariadb": ("root-password",),
    "nova": (*_ACCOUNTS, "ssh-key"),
    "ovn": ("authority",),
    "rabbitmq": ("admin-password",),
}
GENERATED = sorted(
    ["metadata-proxy-secret", *(f"{chart}-{each}" for chart, names in _BY_CHART.items() for each in names)]
)
IMPORTED = sorted(
    [
        *(f"{owner}-imported" for owner in ("cloud", *_BY_CHART)),
        "cloud-imported-tls",
        "nova-imported-ssh",
    ]
)
"""What `oscdk import --secrets` writes, with the keys of barbican and heat."""
