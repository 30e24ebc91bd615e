"""Create an encryption key, unless there is one, or the database holds what an earlier one encrypted."""

import base64
import secrets
from collections.abc import Sequence
from typing import Any

from constructs_lib.k8s.scripts.credentials import create_secret
from constructs_lib.k8s.scripts.kube import ApiError, call, namespaced
from constructs_lib.k8s.scripts.program import Settings, Stop, run, say


def fernet_key() -> str:
    return base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()


def exists(secret: str) -> bool:
    """A dry run of creating it tells, and needs no right to read it."""
    try:
        call("POST", f"{namespaced('secrets')}?dryRun=All", {"metadata": {"name": secret}})
    except ApiError as error:
        if error.status != 409:
            raise
        return True
    return False


def connect(service: str) -> Any:
    """To the `[database]` of the service's config."""
    import sqlalchemy
    from oslo_config import cfg

    conf = cfg.ConfigOpts()
    conf.register_opt(cfg.StrOpt("connection", required=True), "database")
    conf([], project=service)
    return sqlalchemy.create_engine(conf.database.connection).connect()


def refuse_over_data(service: str, secret: str, tables: Sequence[str]) -> None:
    with connect(service) as connection:
        for table in connection.exec_driver_sql("SHOW TABLES").scalars().all():
            if table in tables and connection.exec_driver_sql(f"SELECT 1 FROM `{table}` LIMIT 1").first():
                raise Stop(
                    f"the Secret {secret} is missing, but the table {table} holds data that a new key "
                    "could not decrypt; restore the Secret, or create it with the key that was in use"
                )


def main(settings: Settings) -> None:
    secret = settings["secret"]
    if exists(secret):
        say(f"Secret {secret} exists")
        return
    refuse_over_data(settings["service"], secret, settings["tables"])
    key = fernet_key() if settings["form"] == "fernet" else secrets.token_hex(16)
    create_secret(secret, settings["metadata"], {"key": key})


if __name__ == "__main__":
    run(main)
