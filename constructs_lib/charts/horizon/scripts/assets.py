"""Build Horizon's style sheets and scripts. They follow from the settings, so the image's will not do."""

import django
from django.core.management import call_command

from constructs_lib.charts.horizon.scripts.settings import load_settings
from constructs_lib.k8s.scripts.program import Settings, run


def main(_: Settings) -> None:
    # With the site's cache, no pod could start while memcached is away.
    load_settings(CACHES={"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}})
    django.setup()
    call_command("collectstatic", interactive=False, verbosity=0)
    call_command("compress", force=True)


if __name__ == "__main__":
    run(main)
