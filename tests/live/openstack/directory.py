"""An OpenLDAP server with one user, which answers only over TLS and only to those who have bound."""

import base64
import contextlib
import socket
import subprocess

from tests.cluster.kube import wait_until

SUFFIX = "dc=example,dc=org"
BIND_DN = f"cn=keystone,{SUFFIX}"
PORT = 3389

_CONFIG = f"""\
include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
include /etc/ldap/schema/inetorgperson.schema
moduleload /usr/lib/ldap/back_mdb.so
TLSCertificateFile server.pem
TLSCertificateKeyFile server.key
security tls=1
database mdb
suffix "{SUFFIX}"
directory .
access to * by users read by anonymous auth
"""


def _person(dn, name, password):
    encoded = base64.b64encode(password.encode()).decode()
    return f"dn: {dn}\nobjectClass: inetOrgPerson\ncn: {name}\nsn: {name}\nuserPassword:: {encoded}\n"


@contextlib.contextmanager
def directory(folder, address, bind_password, user, password):
    """Gives its certificate."""
    entries = [
        f"dn: {SUFFIX}\nobjectClass: domain\ndc: example\n",
        f"dn: ou=Users,{SUFFIX}\nobjectClass: organizationalUnit\nou: Users\n",
        _person(BIND_DN, "keystone", bind_password),
        _person(f"cn={user},ou=Users,{SUFFIX}", user, password),
    ]
    (folder / "slapd.conf").write_text(_CONFIG)
    (folder / "entries.ldif").write_text("\n".join(entries))
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout server.key -out server.pem -subj /CN=ldap"
    for command in (
        f"{certify} -addext subjectAltName=IP:{address}",
        "slapadd -f slapd.conf -l entries.ldif",
    ):
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)

    def listens():
        with socket.socket() as client:
            return client.connect_ex((address, PORT)) == 0

    serve = ["slapd", "-d", "0", "-f", "slapd.conf", "-h", f"ldap://{address}:{PORT}"]
    with subprocess.Popen(serve, cwd=folder) as server:
        try:
            wait_until(listens, "slapd")
            yield (folder / "server.pem").read_text()
        finally:
            server.kill()
