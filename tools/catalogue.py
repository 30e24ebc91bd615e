"""Regenerate the option catalogue from the installed services.

    make setup-live && .tools/openstack/bin/python tools/catalogue.py [SERVICE...]

Defaults and help texts are left out: they are large, and some hold paths of the machine that lists them.
"""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent.parent / "constructs_lib/openstack/catalogue"

Entry = dict[str, Any]

AUTH = "*auth"
"""The options of the keystoneauth plugins, which every section with credentials includes."""

LIBRARIES = """
    keystonemiddleware.audit keystonemiddleware.auth_token oslo.cache oslo.concurrency oslo.config oslo.db
    oslo.log oslo.middleware oslo.policy oslo.reports osprofiler
"""
RPC = """
    cotyledon oslo.messaging oslo.service.periodic_task oslo.service.service oslo.service.sslutils
    oslo.service.wsgi oslo.versionedobjects
"""
# Each service's package, and the namespaces of other packages that it reads.
SERVICES = {
    "aodh": ("aodh", RPC),
    "barbican": ("barbican", RPC),
    "ceilometer": ("ceilometer", f"{RPC} oslo.privsep"),
    "cinder": ("cinder", f"{RPC} castellan.config os_brick oslo.privsep"),
    "glance": ("glance", f"{RPC} castellan.config glance.store glance.multi_store os_brick oslo.limit"),
    "gnocchi": ("gnocchi", "cotyledon"),
    "heat": ("openstack-heat", RPC),
    "ironic": ("ironic", RPC),
    "keystone": ("keystone", RPC),
    "neutron": ("neutron", f"{RPC} os_vif oslo.privsep"),
    "nova": ("nova", f"{RPC} castellan.config os_brick os_vif oslo.limit oslo.privsep"),
    "placement": ("openstack-placement", ""),
}

# Options that are registered at run time and that no namespace lists, by service and section. `*` is
# every service, and any section that a user names. They are taken for strings, which accept any value.
UNLISTED = {
    "*": {
        "oslo_messaging_metrics": """metrics_enabled metrics_buffer_size metrics_socket_file
            metrics_process_name metrics_thread_stop_timeout""",
        "oslo_messaging_notifications": "routing_config",
        AUTH: "auth_type auth_section",
    },
    "barbican": {"*": "secret_store_plugin crypto_plugin global_default"},
    "cinder": {"DEFAULT": "start_time end_time send_actions"},
    "glance": {"DEFAULT": "metadata_source_path", "*": "store_description weight"},
    "ironic": {"api": "response_validation", "dnsmasq": "dhcp_optsdir dhcp_leasefile"},
    "neutron": {
        "DEFAULT": """external_pids ip_lib_force_root enable_ndp_proxy_by_default enable_code_profiling
            code_profiling_calls_to_log""",
        "ironic": "region_name valid_interfaces",  # networking-baremetal's agent
        "quotas": "quota_rbac_policy",
    },
}

# Sections that have the options of another.
INCLUDES = {
    "cinder": {"*": "backend_defaults", "cinder_sys_admin": "privsep", "privsep_osbrick": "privsep"},
    "nova": {"nova_sys_admin": "privsep", "privsep_osbrick": "privsep"},
}

KINDS = {
    "integer value": "integer",
    "port value": "integer",
    "floating point value": "float",
    "boolean value": "boolean",
    "list value": "list",
    "multi valued": "multi",
    "dict value": "dict",
}


def generated(service: str) -> Iterator[tuple[str, Entry]]:
    package, others = SERVICES[service]
    own = [
        point.name
        for point in entry_points(group="oslo.config.opts")
        if point.dist and point.dist.name == package and "test" not in point.name
    ]
    namespaces = [f"--namespace={name}" for name in (*sorted(own), *LIBRARIES.split(), *others.split())]
    command = [sys.executable, "-m", "oslo_config.generator", "--format=json", *namespaces]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    for section, group in json.loads(output)["options"].items():
        for entry in group["opts"]:
            if not section.startswith("sample_"):
                yield section, entry


def unlisted(service: str) -> Iterator[tuple[str, Entry]]:
    # `auth_type` chooses a plugin, which then registers its options in the same section.
    for point in entry_points(group="keystoneauth1.plugin"):
        # `admin_token` would make the `url` of every client section look like an old name of its own.
        if point.dist and point.dist.name == "keystoneauth1" and point.name != "admin_token":
            for option in point.load()().get_options():
                old = [{"name": each.dest} for each in option.deprecated]
                yield AUTH, {"dest": option.dest, "type": "", "secret": option.secret, "deprecated_opts": old}
    for section, names in (UNLISTED["*"] | UNLISTED.get(service, {})).items():
        for name in names.split():
            yield section, {"dest": name, "type": ""}


def fields(entry: Entry) -> Entry:
    """The fields of an `Option` that differ from their defaults."""
    choices = sorted(str(choice) for choice, _ in entry.get("choices", ()) if choice is not None)
    found = {
        "kind": KINDS.get(entry["type"]),
        "secret": entry.get("secret") or None,
        "choices": choices or None,
        "minimum": entry.get("min"),
        "maximum": entry.get("max"),
        "deprecated": entry.get("deprecated_for_removal") or None,
    }
    return {key: value for key, value in found.items() if value is not None}


def agreed(one: Entry, other: Entry) -> Entry:
    """Drivers may each define an option of one name. Keep what holds for both, and any secrecy."""
    secret = {"secret": True} if "secret" in one | other else {}
    return {key: value for key, value in one.items() if other.get(key) == value} | secret


def fold(section: str) -> str:
    # One of glance's sample stores stands for every store that a user names.
    if section.startswith("glance.store.") or section == "file":
        return "*"
    return section if section == "DEFAULT" else section.lower()


def lines(service: str) -> Iterator[str]:
    options: dict[str, dict[str, Entry]] = defaultdict(dict, {"*": {}})
    renamed: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for section, entry in (*generated(service), *unlisted(service)):
        section, name, new = fold(section), entry["dest"], fields(entry)
        options[section][name] = agreed(options[section].get(name, new), new)
        for old in entry.get("deprecated_opts", ()):
            group = fold(old.get("group", section))
            renamed[group].setdefault(old["name"], ["" if group == section else section, name])
    others = INCLUDES.get(service, {})
    for section in sorted({*options, *renamed, *others}):
        own = options[section]
        authenticates = section == "*" or (section != AUTH and own.keys() & {"auth_type", "auth_url"})
        includes = [AUTH] if authenticates else []
        if section in others:
            includes.append(others[section])
        old_names = {
            name: new
            for name, new in renamed[section].items()
            if new != ["", name] and (name not in own or own[name].get("deprecated"))
        }
        yield f"{section}\t{json.dumps([includes, own, old_names], sort_keys=True, separators=(',', ':'))}\n"


if __name__ == "__main__":
    for name in sys.argv[1:] or SERVICES:
        (FOLDER / f"{name}.tsv").write_text("".join(lines(name)), encoding="utf-8")
