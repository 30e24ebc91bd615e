"""A service as a client of Ceph."""

from typing import NamedTuple

from constructs_lib.k8s.components import SecretRef
from constructs_lib.k8s.names import slug
from constructs_lib.k8s.parts import volume
from constructs_lib.openstack.components import ServiceSpec
from constructs_lib.openstack.conf import late
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.service import Service


class CephClient(NamedTuple):
    need: Need
    conf_file: str
    """For the option that names `ceph.conf`."""


def ceph_client(service: Service[ServiceSpec], user: str) -> CephClient:
    """A `ceph.conf` and the keyring of one client. A pod may have several."""
    ceph, folder = service.cloud.ceph, f"/etc/{service.name}/ceph"
    key = ceph.keys.get(user) or SecretRef(secret=f"ceph-client-{slug(user)}", key="key")
    keyring = {f"ceph/{user}.keyring": late(f"[client.{user}]\nkey = ", key, "\n")}
    # The cluster's own ceph.conf knows nothing of where our keyrings are.
    env = {"CEPH_ARGS": f"--keyring={folder}/$id.keyring"}
    if ceph.mon_hosts:
        conf = {"ceph/ceph.conf": f"[global]\nmon_host = {','.join(ceph.mon_hosts)}\n"}
        return CephClient(Need(env=env, files=keyring | conf), f"{folder}/ceph.conf")
    source = {"configMap": {"name": ceph.config_map, "items": [{"key": "ceph.conf", "path": "ceph.conf"}]}}
    need = Need(env=env, files=keyring, volumes=[volume("/etc/ceph", source, read_only=True)])
    return CephClient(need, "/etc/ceph/ceph.conf")
