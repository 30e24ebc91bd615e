"""Values whose shape is their own: hypervisors, bridges and switches."""

from constructs_lib.helm import storage
from constructs_lib.helm.addresses import host, inside, port
from constructs_lib.helm.components import rows
from constructs_lib.helm.draft import Hidden, Target
from constructs_lib.helm.overrides import overrides
from constructs_lib.helm.release import Release
from constructs_lib.helm.values import Key
from constructs_lib.k8s.objects import present
from constructs_lib.openstack.ovn import NORTHBOUND, SOUTHBOUND, Database
from constructs_lib.spec.scalars import lossless

_AGENTS = "ovs_agent dhcp_agent l3_agent metadata_agent ovn_metadata_agent ovn_vpn_agent sriov_agent"


def _host_names(release: Release, name: str) -> None:
    key = release.at(f"pod.use_fqdn.{name}")
    release.put("cloud.host_names", "fqdn" if key.on() else "short", key)


def nova(release: Release) -> None:
    _host_names(release, "compute")
    libvirt = release.at("conf.nova.libvirt")
    if libvirt.at("images_type").value == "rbd":
        release.carry("compute.rbd.pool", libvirt.at("images_rbd_pool"))
        release.carry("compute.rbd.user", libvirt.at("rbd_user"))
    storage.hypervisor_key(release)
    ssh = release.at("network.ssh")
    if ssh.at("enabled").on():
        release.carry("compute.ssh.port", ssh.at("port"))
        pair = {f"{side}-key": ssh.at(f"{side}_key").take() for side in ("private", "public")}
        release.put("compute.ssh.secret", Hidden(pair) if all(pair.values()) else "nova-ssh", ssh)
    release.at("network.backend").skip("nova-compute waits for no network agent")
    for name in ("hosts_uuids", "manifests.compute_uuid_self_provisioning"):
        release.at(name).skip("each host keeps its /var/lib/nova/compute_id")
    overrides(release, "compute")


def _bridges(release: Release, place: Target, mappings: Key, links: Key) -> list[str]:
    """Returns the provider networks."""
    pairs = dict(each.partition(":")[::2] for each in mappings.words())
    bridges = {
        network: present(name=name, interface=links.child(name).take()) for network, name in pairs.items()
    }
    release.put((*place, "bridges"), bridges, mappings, links)
    return list(pairs)


def _switch(release: Release, key: str, mappings: str) -> list[str]:
    """The bridges and tunnels of an agent, and of its overrides."""
    shared = release.at("conf")
    networks = _bridges(release, (key,), shared.at(mappings), shared.at("auto_bridge_add"))
    release.carry(f"{key}.tunnel_network", release.at("network.interface.tunnel_network_cidr"), always=False)

    def own(place: Target, conf: Key) -> None:
        mapped, links = conf.at(mappings), conf.at("auto_bridge_add")
        if mapped.is_set or links.is_set:
            under = shared.at("auto_bridge_add").value
            if isinstance(under, dict) and isinstance(links.value or {}, dict):
                links = links._replace(value=under | (links.value or {}))
            networks.extend(_bridges(release, place, mapped if mapped.is_set else shared.at(mappings), links))

    overrides(release, key, own)
    return networks


def neutron(release: Release) -> None:
    _host_names(release, "neutron_agent")
    backends = release.at("network.backend")
    backend = next((each for each in ("ovn", "openvswitch") if each in backends.words()), None)
    if not backend:
        raise backends.error("only a cloud on `openvswitch` or `ovn` can be taken over")
    release.put("backend", backend, backends)
    if set(backends.words()) - {backend, "sriov", "baremetal"}:
        backends.refuse(f"only the agents of `{backend}`, `sriov` and `baremetal` run")
    for key in _AGENTS.split():
        for file in rows("neutron")[key].files.split() if key in release.running else ():
            secret = release.at(f"conf.{file}.DEFAULT.metadata_proxy_shared_secret")
            if secret.is_set:
                release.hide("cloud.metadata_secret", secret)
    networks = []
    if "ovs_agent" in release.running:
        networks = _switch(release, "ovs_agent", "plugins.openvswitch_agent.ovs.bridge_mappings")
    if "sriov_agent" in release.running:
        networks += _cards(release)
    for key in _AGENTS.split()[1:]:
        overrides(release, key)
    if networks:
        release.put("provider_networks", {name: {} for name in networks})
    if backend == "ovn":
        for name in ("dhcp", "l3", "metadata"):
            if (switch := release.at(f"manifests.daemonset_{name}_agent")).on():
                release.note(switch, "the chart runs no such agent with OVN, so Helm's pods stay")
        for database in (NORTHBOUND, SOUTHBOUND):
            given = release.at(f"conf.plugins.ml2_conf.ovn.ovn_{database.short}_connection")
            _ovn_database(release, database, given.words(), given)
    if (dnsmasq := release.at("conf.dnsmasq")).changed and "dhcp_agent" in release.running:
        release.put(("files", "dnsmasq.conf"), str(dnsmasq.take()), dnsmasq)
        release.put("dhcp_agent.conf.DEFAULT.dnsmasq_config_file", "/etc/neutron/dnsmasq.conf", dnsmasq)


def _cards(release: Release) -> list[str]:
    mappings = release.at("conf.plugins.sriov_agent.sriov_nic.physical_device_mappings")
    networks = {card: name for name, _, card in (each.partition(":") for each in mappings.words())}
    for card, name in networks.items():
        release.put(("sriov_agent", "devices", card, "network"), name, mappings)
    for each in release.at("network.interface.sriov").items():
        if (card := each.at("device").take()) in networks:
            release.carry(("sriov_agent", "devices", card, "functions"), each.at("num_vfs"))
            release.carry(("sriov_agent", "devices", card, "mtu"), each.at("mtu"))
    return list(networks.values())


def _ovn_database(release: Release, database: Database, remotes: list[str], origin: Key) -> None:
    """They stay where they are, as external ones."""
    default = f"tcp:{inside(release, f'ovn-ovsdb-{database.short}')}:{database.port}"
    release.put(f"cloud.ovn.{database.key}", remotes or [default], origin)


def ovn(release: Release) -> None:
    _host_names(release, "compute")
    for database in (NORTHBOUND, SOUTHBOUND):
        server = release.at(f"endpoints.ovn_ovsdb_{database.short}")
        _ovn_database(release, database, [f"tcp:{host(release, server)}:{port(server)}"], server)
    for name in ("ovsdb_nb", "ovsdb_sb", "northd"):
        for table in ("volume", "labels", "pod.replicas", "pod.resources", "pod.probes", "pod.tolerations"):
            release.at(f"{table}.ovn_{name}").skip("the databases and northd stay as they are")
    _switch(release, "controller", "ovn_bridge_mappings")
    gateways = release.at("labels.ovn_controller_gw")
    label = {gateways.at("node_selector_key").take(): gateways.at("node_selector_value").take()}
    release.put("controller.gateway_nodes", label, gateways)
    given = release.at("conf.ovn_cms_options_gw_enabled")
    pairs = dict(each.partition("=")[::2] for each in given.words())
    pairs.pop("enable-chassis-as-gw", None)
    zones = pairs.pop("availability-zones", "")
    release.put("controller.availability_zones", zones.split(":") if zones else [], given)
    if pairs:
        given.refuse("only gateways and zones are carried; set `ovn-cms-options` in `external_ids`")


def libvirt(release: Release) -> None:
    def files(place: Target, conf: Key) -> None:
        for file, field in (("libvirt", "libvirtd"), ("qemu", "qemu")):
            for key in (each for each in conf.child(file).children() if each.changed):
                if key.name.startswith(("listen_", "auth_")) or key.name.endswith("_file"):
                    key.skip("libvirtd listens by TLS alone, with certificates of its own")
                else:
                    value = key.words() if isinstance(key.value, list) else lossless(key.take())
                    release.put((*place, field, key.name), value if key.is_set else None, key)
        conf.at("dynamic_options.libvirt").skip("libvirtd listens by TLS alone, with certificates of its own")

    release.put("authority", "libvirt-authority")
    files(("libvirt",), release.at("conf"))
    overrides(release, "libvirt", files)
    storage.hypervisor_key(release)
    release.at("network.backend").skip("libvirt waits for no network agent")
    external = release.at("conf.ceph.cinder.external_ceph")
    if external.at("enabled").on():
        external.at("user").skip("libvirt knows a key by its UUID")
        secret = {"secret": external.at("user_secret_name").take(), "key": "key"}
        release.put(("ceph_secrets", external.at("secret_uuid").take()), secret, external)
