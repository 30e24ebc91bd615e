"""Domains beside `Default`, each with its own config file if its users are elsewhere."""

from constructs_lib.charts.keystone.spec import KeystoneDomain, KeystoneSpec
from constructs_lib.k8s.components import SecretRef
from constructs_lib.k8s.parts import Part, Process, Script, empty_dir
from constructs_lib.openstack.conf import Encoded, Late, Layer, late, merge, write
from constructs_lib.openstack.etc import Need
from constructs_lib.spec.errors import within

FOLDER = "/etc/keystone/domains"


def domains(spec: KeystoneSpec, keys: Part) -> Need:
    if not spec.domains:
        return Need()
    files: dict[str, str | SecretRef | Late] = {}
    for index, domain in enumerate(spec.domains):
        if domain.ldap or domain.conf:
            with within("domains", index):
                files[f"domains/keystone.{domain.name}.conf"] = _file(merge(_ldap(domain), domain.conf))
        if domain.ldap and domain.ldap.ca:
            files[f"domains/{domain.name}.pem"] = domain.ldap.ca
    # keystone reads the files once, and skips that of a domain which does not exist yet. A Job could be late.
    create = Process(
        name="domains",
        command=Script(
            "constructs_lib.charts.keystone.scripts.domains", {"names": [each.name for each in spec.domains]}
        ),
        volumes=[empty_dir("/etc/keystone", memory=True, read_only=True), *keys.volumes],
    )
    conf: Layer = {"identity": {"domain_specific_drivers_enabled": True, "domain_config_dir": FOLDER}}
    return Need(conf=conf if files else {}, files=files, init=[create])


def _ldap(domain: KeystoneDomain) -> Layer:
    ldap = domain.ldap
    if not ldap:
        return {}
    options = {
        "url": ldap.url,
        "suffix": ldap.suffix,
        "user": ldap.user,
        "password": ldap.password,
        "user_tree_dn": ldap.user_tree_dn,
        "group_tree_dn": ldap.group_tree_dn,
        "tls_cacertfile": f"{FOLDER}/{domain.name}.pem" if ldap.ca else None,
        "use_tls": True if ldap.ca and ldap.url.startswith("ldap://") else None,
    }
    return {"identity": {"driver": "ldap"}, "ldap": options}


def _file(conf: Layer) -> str | Late:
    text, unfinished = write("keystone", conf)
    pieces: list[str | Encoded] = []
    for section, options in unfinished.items():
        for name, value in options.items():
            secrets = [Encoded(each, "option") for each in value.pieces if isinstance(each, SecretRef)]
            pieces += [f"\n[{section}]\n{name} = ", *secrets, "\n"]
    return late(text, *pieces) if pieces else text
