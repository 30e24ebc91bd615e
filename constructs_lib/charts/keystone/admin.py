"""The cloud's admin: the Job that creates it, and writes its `clouds.yaml`."""

from collections.abc import Sequence

from constructs_lib.charts.keystone.spec import KeystoneSpec
from constructs_lib.k8s.credentials import secret_metadata
from constructs_lib.k8s.parts import Part, Pod, Process, Script
from constructs_lib.k8s.rbac import allow
from constructs_lib.openstack.cloud import Identity
from constructs_lib.openstack.endpoints import KEYSTONE
from constructs_lib.openstack.identity import admin_login
from constructs_lib.openstack.service import Service
from constructs_lib.spec.errors import refuse

CLOUDS_SECRET = "keystone-admin-clouds"


def bootstrap(keystone: Service[KeystoneSpec], needs: Sequence[Part]) -> Part:
    """Returns the wait for it."""
    cloud, admin = keystone.cloud, keystone.cloud.keystone
    if admin.url:
        raise refuse("the cloud's `keystone.url` names an external Keystone; leave out that or this chart")
    if admin.admin_domain != "Default":
        raise refuse(f"the admin is in the domain `Default`, but the cloud says `{admin.admin_domain}`")
    password = admin.admin_password
    if password == Identity().admin_password:
        keystone.chart.credential(None, password.secret)
    urls = {"public": KEYSTONE.public_url(cloud), "internal": KEYSTONE.url(cloud)}
    clouds = {
        name: {
            "auth": admin_login(cloud) | {"auth_url": urls[at]},
            "region_name": cloud.region,
            "interface": at,
        }
        for name, at in (("admin", "public"), ("admin-internal", "internal"))
    }
    settings = {
        "steps": [["keystone-manage", "bootstrap"]],
        "origin": password.origin,
        "clouds": clouds,
        "secret": CLOUDS_SECRET,
        "metadata": secret_metadata(keystone.chart),
    }
    main = Process(
        command=Script("constructs_lib.charts.keystone.scripts.bootstrap", settings),
        env={
            "OS_BOOTSTRAP_USERNAME": admin.admin_user,
            "OS_BOOTSTRAP_PASSWORD": password,
            "OS_BOOTSTRAP_PROJECT_NAME": admin.admin_project,
            "OS_BOOTSTRAP_REGION_ID": cloud.region,
            "OS_BOOTSTRAP_PUBLIC_URL": urls["public"],
            "OS_BOOTSTRAP_INTERNAL_URL": urls["internal"],
        },
    )
    rights = Part(rules=allow(["create"], "secrets") + allow(["patch"], "secrets", names=[CLOUDS_SECRET]))
    pod = Pod(key="bootstrap", main=main, parts=[*needs, rights])
    return keystone.job(keystone.spec.bootstrap, pod, creates=[CLOUDS_SECRET])
