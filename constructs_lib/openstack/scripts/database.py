"""Create a service's databases and its user, or bring the user's password up to date. It drops nothing."""

import os

import pymysql

from constructs_lib.k8s.scripts.program import Settings, Stop, run, say
from constructs_lib.openstack.scripts.passwords import checked
from constructs_lib.openstack.scripts.trust import context


def main(settings: Settings) -> None:
    user, password = settings["user"], checked("PASSWORD", settings["origin"], settings["forbidden"])
    try:
        with (
            pymysql.connect(
                host=settings["host"],
                port=settings["port"],
                user=settings["admin"],
                password=os.environ["ADMIN_PASSWORD"].encode(),
                ssl=context(),
                read_timeout=120,
                autocommit=True,
            ) as connection,
            connection.cursor() as cursor,
        ):
            cursor.execute("CREATE USER IF NOT EXISTS %s@'%%' IDENTIFIED BY %s", (user, password))
            cursor.execute("ALTER USER %s@'%%' IDENTIFIED BY %s", (user, password))
            for name in settings["databases"]:
                # OpenStack's migrations join tables that name this character set to tables that inherit it.
                cursor.execute(
                    f"CREATE DATABASE IF NOT EXISTS `{name}` CHARACTER SET utf8 COLLATE utf8_general_ci"
                )
                # In a grant, a bare `_` matches any character.
                pattern = name.replace("_", "\\_")
                cursor.execute(f"GRANT ALL ON `{pattern}`.* TO %s@'%%'", (user,))
                say(f"database {name} is ready for {user}")
    except pymysql.Error as error:
        raise Stop(f"{settings['host']}: {str(error).replace(password, '***')}") from None


if __name__ == "__main__":
    run(main)
