"""What OpenStack-Helm's keys are called here. `CHART` stands for the chart's name."""

from collections.abc import Mapping
from typing import NamedTuple


class Component(NamedTuple):
    """Upstream names a component differently under `labels`, `images`, `manifests` and each part of `pod`."""

    aliases: str = ""
    """Those names, beside its own. The first that the values have counts, also with `CHART_` in front."""
    files: str = ""
    """The config files under `conf` that it alone reads."""
    when: tuple[str, str] | None = None
    """A key, and what it must hold for the component to run."""


class Mapped(NamedTuple):
    components: Mapping[str, Component]
    files: str = "CHART"
    """The config files under `conf` that all components read."""
    public: Mapping[str, str] = {}
    """Its own endpoints, each with the name of its public host."""
    keys: Mapping[str, str] = {}
    """Scalars that are carried as they are. Those after a `?` only if the user changed them."""


C = Component
_API = {"api": C()}
_OVS, _OVN = ("network.backend", "openvswitch"), ("network.backend", "ovn")

CHARTS = {
    "keystone": Mapped(
        _API
        | {
            "fernet_rotate": C(),
            "credential_rotate": C(),
        },
        public={"identity": "keystone"},
    ),
    "glance": Mapped(
        {"api": C(), "metadefs_load": C()},
        public={"image": "glance"},
        keys={"?conf.glance.DEFAULT.workers": "api.processes"},
    ),
    "placement": Mapped({"api": C("placement")}, public={"placement": "placement"}),
    "nova": Mapped(
        {
            "api": C("osapi api_osapi os_api"),
            "metadata": C("api_metadata nova_api"),
            "conductor": C(),
            "scheduler": C(),
            "novncproxy": C("novnc_proxy", when=("console.console_kind", "novnc")),
            "spiceproxy": C("spice_proxy compute_spice_proxy", when=("console.console_kind", "spice")),
            "serialproxy": C("serial_proxy", when=("console.console_kind", "serial")),
            "compute": C(),
            "compute_ironic": C(files="nova_ironic"),
            "cell_setup": C(),
            "service_cleaner": C(),
            "archive": C("archive_deleted_rows"),
        },
        public={
            "compute": "nova",
            "compute_novnc_proxy": "novncproxy",
            "compute_spice_proxy": "spiceproxy",
            "compute_serial_proxy": "serialproxy",
        },
        keys={
            "?conf.nova.DEFAULT.osapi_compute_workers": "api.processes",
            "?conf.nova.DEFAULT.metadata_workers": "metadata.processes",
            "?conf.hypervisor.host_network_cidr": "compute.network",
            "?conf.libvirt.live_migration_network_cidr": "compute.migration_network",
            "?conf.enable_iscsi": "compute.iscsi",
            "conf.ceph.cinder.secret_uuid": "cloud.ceph.secret_uuid",
        },
    ),
    "neutron": Mapped(
        {
            "server": C(),
            "rpc_server": C(),
            "ovs_agent": C("ovs openvswitch_agent", "plugins.openvswitch_agent", _OVS),
            "dhcp_agent": C("dhcp", "dhcp_agent", _OVS),
            "l3_agent": C("l3", "l3_agent", _OVS),
            "metadata_agent": C("metadata", "metadata_agent", _OVS),
            "netns_cleanup": C("netns_cleanup_cron", when=_OVS),
            "ovn_metadata_agent": C("ovn_metadata", "ovn_metadata_agent", _OVN),
            "ovn_vpn_agent": C("ovn_vpn", "ovn_vpn_agent", _OVN),
            "sriov_agent": C("sriov", "plugins.sriov_agent", ("network.backend", "sriov")),
            "ironic_agent": C(),
        },
        files="neutron plugins.ml2_conf",
        public={"network": "neutron"},
        keys={"?conf.neutron.DEFAULT.api_workers": "server.processes"},
    ),
    "cinder": Mapped(
        _API
        | {"scheduler": C(), "volume": C(), "backup": C(), "volume_usage_audit": C()}
        | {"purge": C("db_purge"), "internal_tenant": C("create_internal_tenant")},
        public={"volumev3": "cinder"},
        keys={
            "conf.cinder.DEFAULT.host": "host",
            "?conf.cinder.DEFAULT.osapi_volume_workers": "api.processes",
            "conf.db_purge.before": "purge.after_days",
        },
    ),
    "heat": Mapped(
        _API | {"cfn": C(), "engine": C(), "engine_cleaner": C(), "purge": C("purge_deleted")},
        public={"orchestration": "heat", "cloudformation": "cloudformation"},
        keys={
            "?conf.heat.heat_api.workers": "api.processes",
            "?conf.heat.heat_api_cfn.workers": "cfn.processes",
            "jobs.purge_deleted.purge_age": "purge.after_days",
            "endpoints.identity.auth.heat_trustee.username": "trusts.user",
            "endpoints.identity.auth.heat_stack_user.username": "domain_user.user",
            "endpoints.identity.auth.heat_stack_user.domain_name": "domain_user.domain",
        },
    ),
    "barbican": Mapped(_API, public={"key_manager": "barbican"}),
    "horizon": Mapped({"server": C("dashboard horizon")}, files="", public={"dashboard": "horizon"}),
    "ironic": Mapped(
        _API | {"conductor": C()},
        public={"baremetal": "ironic"},
        keys={
            "conductor.pxe.enabled": "conductor.tftp",
            "network.pxe.neutron_network_name": "conf.neutron.cleaning_network",
        },
    ),
    "gnocchi": Mapped(_API | {"metricd": C(), "statsd": C()}, public={"metric": "gnocchi"}),
    "aodh": Mapped(_API | {"evaluator": C(), "listener": C(), "notifier": C()}, public={"alarming": "aodh"}),
    "ceilometer": Mapped(
        {"central": C(), "compute": C(), "ipmi": C(), "notification": C()},
        keys={"ipmi_device": "ipmi.device"},
    ),
    "libvirt": Mapped(
        {"libvirt": C()},
        files="",
        keys={"conf.ceph.cinder.secret_uuid": "cloud.ceph.secret_uuid", "conf.ceph.cinder.user": "ceph_user"},
    ),
    "openvswitch": Mapped(
        {"server": C("ovs vswitchd openvswitch")},
        files="",
        keys={
            "conf.ovs_other_config.handler_threads": "server.other_config.n-handler-threads",
            "conf.ovs_other_config.revalidator_threads": "server.other_config.n-revalidator-threads",
            "?conf.ovs_hw_offload.enabled": "server.other_config.hw-offload",
        },
    ),
    "ovn": Mapped(
        {"controller": C()},
        files="",
        keys={
            "?conf.ovn_monitor_all": "controller.external_ids.ovn-monitor-all",
            "?conf.ovn_encap_type": "controller.external_ids.ovn-encap-type",
        },
    ),
    "memcached": Mapped(
        {"server": C("memcached")},
        files="",
        keys={"conf.memcached.memory": "memory_mb", "conf.memcached.max_connections": "connections"},
    ),
    "ceph-rgw": Mapped({"rgw": C()}, files="", public={"ceph_object_store": "radosgw"}),
    "ceph-osd": Mapped(
        {"osd": C()},
        files="",
        keys={"network.public": "public_network", "network.cluster": "cluster_network"},
    ),
}
SET_UP = {"db_init": C(), "db_sync": C(), "rabbit_init": C(), "ks_user": C(), "ks_endpoints": C()}
"""Components of every chart that has them."""
LEFT_IN_PLACE = {"mariadb": "oslo_db", "rabbitmq": "oslo_messaging"}

PASSWORDS = {
    "nova": {"conf.nova.neutron.metadata_proxy_shared_secret": "cloud.metadata_secret"},
    "heat": {
        "endpoints.identity.auth.heat_trustee.password": "trusts.password",
        "endpoints.identity.auth.heat_stack_user.password": "domain_user.password",
    },
    "ironic": {"endpoints.object_store.auth.glance.tmpurlkey": "conf.glance.swift_temp_url_key"},
    "horizon": {"conf.horizon.local_settings.config.horizon_secret_key": "secret_key"},
}
BUILT_IN_KEYS = {
    "heat": ("conf.heat.DEFAULT.auth_encryption_key", "encryption_key", "notgood but just long enough i t"),
    "ceilometer": (
        "conf.ceilometer.publisher.telemetry_secret",
        "telemetry_secret",
        "change this for valid signing",
    ),
}
"""Keys that upstream leaves at the service's own, well-known default."""

PUBLIC_URLS = {
    "nova": {
        "vnc.novncproxy_base_url": ("novncproxy", "compute_novnc_proxy", "{url}{path}"),
        "spice.html5proxy_base_url": ("spiceproxy", "compute_spice_proxy", "{url}{path}"),
        "serial_console.base_url": ("serialproxy", "compute_serial_proxy", "{url}{path}"),
    },
    "barbican": {"DEFAULT.host_href": ("api", "key_manager", "{url}")},
    "glance": {
        "DEFAULT.public_endpoint": ("api", "image", "{url}"),
        "cors.allowed_origin": ("api", "dashboard", "{url}"),
    },
    "ironic": {"api.public_endpoint": ("api", "baremetal", "{url}")},
    "heat": {
        "DEFAULT.heat_metadata_server_url": ("cfn", "cloudformation", "{url}"),
        "DEFAULT.heat_waitcondition_server_url": ("cfn", "cloudformation", "{url}{path}/waitcondition"),
    },
}
"""Options that upstream derives from the public endpoint of a component."""
ONLY_OURS = {
    "glance": "DEFAULT.show_image_direct_url",
    "barbican": "oslo_policy.enforce_new_defaults",
    "neutron": "DEFAULT.dhcp_agents_per_network ml2_type_vlan.network_vlan_ranges",
}
"""Options that change behaviour, and that only our charts set. They are removed unless the user has them."""

LAYOUT = (
    r".*\.(log_config_append|lock_path|policy_file|api_paste_config|key_repository|domain_config_dir"
    r"|root_helper(_daemon)?|metadata_proxy_socket|ssl_(ca|cert|key)_file|resource_query_filters_file"
    r"|swift_store_config_file|\w+_listen(_port)?|bind_(host|port)|\w+proxy_(host|port)|ceph_keyring"
    r"|ceph_conffile|file_basepath)|os_glance_\w+\..*|api\.port|statsd\.port"
)
"""`section.option`s about the inside of upstream's pods."""
WIRING = (
    r".*\.(auth_(type|version|strategy)|endpoint_type|interface|\w+_ceph_conf|state_path|my_ip|host|tempdir"
    r"|connection_uri|ovsdb_connection|backend_url|auth_section|backup_posix_path|filesystem_store_datadir"
    r"|dnsmasq_config_file|(osapi_\w+|metadata|api)_workers|memcache_security_strategy|messaging_urls)"
    r"|cache\.(backend|enabled)|(DEFAULT|heat_api|heat_api_cfn)\.workers|(pxe|deploy)\.\w+_(path|root|template|name)|indexer\..*"
    r"|glance_store\..*|libvirt\.images_rbd_pool|DEFAULT\.backup_\w+|storage\..*"
)
"""Those that our charts decide for themselves, unless the user changed them."""

_JOBS = r"test|drop|image_repo|storage_init|clean|bootstrap|ks_service|secret|configmap|pvc|pdb|ingress"
RULES = {
    r"dependencies": "each chart knows what its pods wait for",
    r"secrets|annotations\.secret|identity\.openrc": "Helm's Secrets stay as they are; the site has its own",
    r"conf\.rally_tests|(labels|pod\.\w+)\.\w*tests?": "there are no Helm tests; see `smoke_test`",
    r"bootstrap|rbd_pool|conf\.ceph\.(pools|admin_keyring)|conf\.rabbitmq": "what it has created stays",
    r"images\.(tags\.\w+|local_registry)": "no pod here runs it",
    rf"manifests\.\w*({_JOBS})\w*": "the chart decides which helper objects it needs",
    r"pod\.(resources\.jobs|lifecycle\.disruption_budget)|jobs\.\w+\.(history|starting_deadline)": (
        "the chart has its own, or no such Job"
    ),
    r"conf\.\w+_uwsgi\.uwsgi\.(stats|stats-http|module|wsgi-file)|health_probe|pod\.probes\.rpc_\w+": (
        "the chart has its own server and probes"
    ),
    r"endpoints\.(?!oci_image_registry\.auth\.enabled)\w+": "the chart does not use it, or asks the catalog",
}
"""Why a key is not needed, for those that nothing has carried."""
HINTS = {
    r"conf\.paste": "give only your changes to the image's file, in `paste`",
    r"pod\.security_context|pod\.user": "each chart sets the least rights that work; use a `patch` mixin",
    r"network_policy|manifests\.network_policy": "Helm's policies stay; see `cloud.network_policies`",
    r"extraObjects": "they stay in the cluster; to manage them, copy them to the site's `objects`",
    r"pod\.etcSources": "give each option as `{secret: NAME, key: KEY}`, or each file in `files`",
    r"\w+\.extra(Containers|Volumes)": "use the mixins `sidecar` and `mount`",
    r"network\.interface\.tunnel|conf\.\w+\.\w+_interface|console\..*_interface": (
        "addresses are chosen by network, not by interface; name the network, or the Node's address is used"
    ),
    r"conf\.ovs_dpdk": "the charts do not set up DPDK, so the component is off and Helm's pods stay",
    r"ceph_client\.(enable_)?external_ceph\w*": "mount that cluster's ceph.conf and keyring yourself",
    r"conf\.(bagpipe_bgp|l2gateway_agent|plugins\.l2gateway)|manifests\.daemonset_(bagpipe_bgp|l2gw_agent)": (
        "Helm's pods stay; to replace them, set `bagpipe_bgp` or `l2gw_agent` by hand"
    ),
    r"annotations\.job": "use an `annotations` mixin with `only: {kind: Job}`",
    r"mariadb_db|manifests\.mariadb_db": "the operator's resources stay as they are",
    r"conf\.horizon\.(branding|policy|local_settings_d|custom_panels)": "use the image, or `settings`",
    r"tls\.identity|manifests\.certificates": "the APIs speak plain HTTP inside the cluster",
}
"""What to do about a key that is not supported."""

_ADDRESS = "an agent's address is its Node's unless a network is named; upstream follows the default route"
NOTES = {
    "nova": [
        _ADDRESS,
        "live migration uses TLS, so take libvirt over too, and migrate nothing until both are done",
    ],
    "neutron": [_ADDRESS, "L3 agents restart only when you delete their pods"],
    "libvirt": [
        "it accepts only TLS, under the authority in the Secret `libvirt-authority`; take nova over too"
    ],
    "ovn": [_ADDRESS, "the databases and northd stay as they are; only the controllers are taken over"],
    "horizon": ["logins move to an encrypted cache, so everyone logs in again"],
    "gnocchi": ["the chart needs gnocchi 4.7, and upstream's default images are 3.0"],
    "ceilometer": ["meters and event definitions are the image's"],
    "ironic": ["conductors keep their boot files elsewhere, so let deployments finish first"],
    "ceph-osd": ["OSDs are not taken over in place; move them rack by rack, as docs/ceph-upgrades.md says"],
    "ceph-rgw": ["it runs in the cloud's namespace, with a key of its own; see docs/charts/ceph-rgw.md"],
}
"""Where the cloud will behave differently, whatever the values are."""
