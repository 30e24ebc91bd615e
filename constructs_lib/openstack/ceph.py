"""A service as a client of Ceph."""

from collections.abc import Sequence
from typing import NamedTuple

from constructs_lib.k8s.parts import volume
from constructs_lib.openstack.ceph_pools import CephPool
from constructs_lib.openstack.components import ServiceSpec
from constructs_lib.openstack.conf import late
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.service import Service
from constructs_lib.spec.errors import refuse


class CephClient(NamedTuple):
    need: Need
    conf_file: str
    """For the option that names `ceph.conf`."""


def ceph_client(service: Service[ServiceSpec], user: str, pools: Sequence[str] = ()) -> CephClient:
    """A `ceph.conf` and the keyring of one client. A pod may have several.

    `pools` are those that it writes to. Where the site makes the clients, it must give that right.
    """
    ceph, folder = service.cloud.ceph, f"/etc/{service.name}/ceph"
    for pool in pools if ceph.is_managed and user not in ceph.keys else ():
        if user not in (ceph.all_pools.get(pool, CephPool()).clients or ()):
            raise refuse(
                f"the Ceph client `{user}` may not write to the pool `{pool}`; "
                f"add `{pool}: {{clients: [{user}]}}` to `cloud.ceph.pools`"
            )
    keyring = {f"ceph/{user}.keyring": late(f"[client.{user}]\nkey = ", ceph.key(user), "\n")}
    # The cluster's own ceph.conf knows nothing of where our keyrings are.
    env = {"CEPH_ARGS": f"--keyring={folder}/$id.keyring"}
    if ceph.mon_hosts:
        conf = {"ceph/ceph.conf": f"[global]\nmon_host = {','.join(ceph.mon_hosts)}\n"}
        return CephClient(Need(env=env, files=keyring | conf), f"{folder}/ceph.conf")
    source = {"configMap": {"name": ceph.config_map, "items": [{"key": "ceph.conf", "path": "ceph.conf"}]}}
    # Not in /etc/ceph, where no keyring could then be mounted.
    need = Need(env=env, files=keyring, volumes=[volume("/opt/ceph", source, read_only=True)])
    return CephClient(need, "/opt/ceph/ceph.conf")
