"""Hand what a single cinder-volume made to the cluster. No member has its name, so none would serve it."""

from constructs_lib.k8s.scripts.program import Settings, run, say


def main(settings: Settings) -> None:
    from cinder import context, db, objects
    from cinder.common import config

    objects.register_all()
    config.CONF([], project="cinder")
    admin = context.get_admin_context()
    for backend in settings["backends"]:
        cluster, host = f"{settings['cluster']}@{backend}", f"{settings['host']}@{backend}"
        count = objects.VolumeList.include_in_cluster(admin, cluster, host=host)
        objects.GroupList.include_in_cluster(admin, cluster, host=host)
        objects.ConsistencyGroupList.include_in_cluster(admin, cluster, host=host)
        db.image_volume_cache_include_in_cluster(admin, cluster, host=host)
        say(f"{count} volumes of {host} belong to {cluster}")


if __name__ == "__main__":
    run(main)
