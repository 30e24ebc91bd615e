"""Delete the records of schedulers that are gone. Each pod leaves one, and old ones hold back upgrades."""

from constructs_lib.k8s.scripts.program import Settings, run, say
from constructs_lib.openstack.scripts.silence import long_silent


def main(_: Settings) -> None:
    from cinder import context, objects
    from cinder.common import config

    objects.register_all()
    config.CONF([], project="cinder")
    schedulers = list(objects.ServiceList.get_all_by_binary(context.get_admin_context(), "cinder-scheduler"))
    for service in long_silent(schedulers, lambda each: each.updated_at or each.created_at):
        service.destroy()
        say(f"deleted {service.binary} on {service.host}")


if __name__ == "__main__":
    run(main)
