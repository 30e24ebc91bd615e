"""Run radosgw."""

import os

from constructs_lib.charts.ceph_rgw.scripts.conf import FOLDER, configure
from constructs_lib.k8s.scripts.program import Settings, Stop, run
from constructs_lib.openstack.scripts.passwords import checked


def main(settings: Settings) -> None:
    if origin := settings.get("password_origin"):
        password = checked("KEYSTONE_PASSWORD", origin)
        for end in (password[0], password[-1]):
            if end.isspace():
                raise Stop(f"{origin} starts or ends with the character {end!r}, which radosgw would drop")
        (FOLDER / "keystone-password").write_text(password, "utf-8")
    os.execvp("radosgw", ["radosgw", "--foreground", *configure(settings)])


if __name__ == "__main__":
    run(main)
