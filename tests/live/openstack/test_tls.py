"""TLS to MariaDB and RabbitMQ, and the settings that shape a service's logs."""

import json
import subprocess

import pymysql
import pytest

from tests.live.openstack.cloud import running_cloud

OFF = {"enabled": False}
HOSTS = [f"{name}.openstack.svc.cluster.local" for name in ("mariadb", "rabbitmq-standalone")]


def certificates(folder):
    def issue(name, *options):
        files = ["-keyout", f"{name}.key", "-out", f"{name}.crt", "-subj", f"/CN={name}"]
        command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc", *files, *options]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    issue("ca")
    names = ",".join(f"DNS:{host}" for host in HOSTS)
    issue(
        "tls",
        "-CA",
        "ca.crt",
        "-CAkey",
        "ca.key",
        "-addext",
        f"subjectAltName={names}",
        "-addext",
        "basicConstraints=CA:false",
    )
    return {name: (folder / name).read_text() for name in ("ca.crt", "tls.crt", "tls.key")}


def test_services_work_over_tls_alone(tmp_path):
    tls = {"tls": {"secret": "servers"}}
    charts = {
        "rabbitmq": {},
        "keystone": {"logging": {"format": "json", "level": "DEBUG"}},
        "cinder": {"volume": OFF, "backup": OFF},
    }
    secrets = {"servers": certificates(tmp_path)}
    with running_cloud(tmp_path, charts, cloud={"database": tls, "queue": tls}, secrets=secrets) as cloud:
        # The scheduler is ready only once it has answered a call through the queue.
        assert [each.binary for each in cloud.connect().block_storage.services()] == ["cinder-scheduler"]
        assert not cloud.cluster.crashes()
        with pytest.raises(pymysql.OperationalError, match=r"insecure|denied"):
            pymysql.connect(
                host=HOSTS[0],
                user="root",
                password=cloud.secret("mariadb-root-password")["password"],
                ssl_disabled=True,
            )
        records = [
            json.loads(line)
            for line in cloud.cluster.logs("keystone-api").splitlines()
            if line.startswith("{")
        ]
        assert {each["name"].partition(".")[0] for each in records if each["levelname"] == "DEBUG"} == {
            "keystone"
        }
