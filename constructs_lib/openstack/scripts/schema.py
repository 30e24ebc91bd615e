"""Migrate a service's schema. An upgrade is checked first; a first install and a rerun are not."""

from constructs_lib.k8s.scripts.kube import call, namespaced
from constructs_lib.k8s.scripts.program import Settings, Stop, run, say
from constructs_lib.openstack.scripts.steps import run_steps, shown

ADVICE = "the new pods wait; mend what it reports, or set `upgrade_check: false`"


def passes(check: list[str]) -> bool | None:
    """None if it came to no result."""
    status, output = shown(check)
    # 1 is a warning, but also how Python ends after a crash.
    return status in (0, 1) if "Upgrade Check Results" in output else None


def checked_steps(settings: Settings) -> None:
    passed = passes(settings["check"])
    if passed is False:
        raise Stop(f"the upgrade check failed, so the schema is unchanged and {ADVICE}")
    if passed is None:
        # Some checks read columns that only the new schema has.
        say("the upgrade check could not run on this schema, so it runs again after the migration")
    run_steps(settings)
    if not passed and not passes(settings["check"]):
        raise Stop(f"the upgrade check failed on the new schema, so {ADVICE}")


def main(settings: Settings) -> None:
    if "record" not in settings:
        run_steps(settings)
        return
    record, image = namespaced(f"configmaps/{settings['record']}"), settings["image"]
    before = call("GET", record).get("data", {}).get("image", image)
    if before != image and settings["check"]:
        say(f"upgrading from {before}")
        checked_steps(settings)
    else:
        run_steps(settings)
    call("PATCH", record, {"data": {"image": image}})


if __name__ == "__main__":
    run(main)
