"""Add the ids of the internal tenant to the config. Keystone chooses them, so a site cannot know them."""

from pathlib import Path

from keystoneauth1 import loading
from oslo_config import cfg

from constructs_lib.k8s.scripts.program import Settings, Stop, run
from constructs_lib.openstack.scripts.api import Api

FOLDER = Path("/etc/cinder")


def main(settings: Settings) -> None:
    conf = cfg.ConfigOpts()
    conf(["--config-file", str(FOLDER / "cinder.conf")])
    loading.register_auth_conf_options(conf, "service_user")
    loading.register_session_conf_options(conf, "service_user")
    auth = loading.load_auth_from_conf_options(conf, "service_user")
    login = loading.load_session_from_conf_options(conf, "service_user", auth=auth, timeout=120)
    keystone = Api(login, endpoint_override=conf.service_user.auth_url)
    lines = ["[DEFAULT]\n"]
    for kind in ("project", "user"):
        if not (found := keystone.call("GET", f"/{kind}s", **settings["tenant"])[f"{kind}s"]):
            raise Stop(f"the {kind} {settings['tenant']['name']} is gone; delete its Job and apply again")
        lines.append(f"cinder_internal_tenant_{kind}_id = {found[0]['id']}\n")
    (FOLDER / "cinder.conf.d").mkdir(exist_ok=True)
    (FOLDER / "cinder.conf.d/internal-tenant.conf").write_text("".join(lines))


if __name__ == "__main__":
    run(main)
