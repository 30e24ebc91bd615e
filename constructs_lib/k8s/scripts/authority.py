"""A certificate authority of the cloud's own, and the certificates that it signs."""

import datetime
import ipaddress
from collections.abc import Sequence
from typing import Any

LIFETIME = datetime.timedelta(days=36500)
"""Nothing renews them, and an expired one would cut hosts off."""


def _issue(name: str, issuer: Any, signer: Any, extensions: Sequence[Any]) -> dict[str, str]:
    """A new key with its certificate, which is self-signed when there is no `issuer`."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives import serialization as forms
    from cryptography.hazmat.primitives.asymmetric import ec

    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    # Hosts' clocks differ.
    start = datetime.datetime.now(datetime.timezone.utc) - datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(
        issuer or subject, subject, key.public_key(), x509.random_serial_number(), start, start + LIFETIME
    ).add_extension(x509.BasicConstraints(ca=not issuer, path_length=None), critical=True)
    for each in extensions:
        builder = builder.add_extension(each, critical=False)
    certificate = builder.sign(signer or key, hashes.SHA256())
    private = key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.PKCS8, forms.NoEncryption())
    return {"tls.crt": certificate.public_bytes(forms.Encoding.PEM).decode(), "tls.key": private.decode()}


def authority() -> dict[str, str]:
    """The data of a TLS Secret. Its certificate can sign others, or be shared by peers as their own."""
    from cryptography import x509

    unused = "content_commitment key_encipherment data_encipherment key_agreement encipher_only decipher_only"
    usage = x509.KeyUsage(
        digital_signature=True, key_cert_sign=True, crl_sign=True, **dict.fromkeys(unused.split(), False)
    )
    made = _issue("cdk8s-openstack", None, None, [usage])
    return made | {"ca.crt": made["tls.crt"]}


def signed(
    certificate: bytes, key: bytes, name: str, hosts: Sequence[str], addresses: Sequence[str]
) -> dict[str, str]:
    """A key and certificate for a server that is also its peers' client, signed by this authority."""
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import load_pem_private_key
    from cryptography.x509.oid import ExtendedKeyUsageOID

    names = [*map(x509.DNSName, hosts), *(x509.IPAddress(ipaddress.ip_address(each)) for each in addresses)]
    purposes = [ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH]
    extensions = [x509.SubjectAlternativeName(names), x509.ExtendedKeyUsage(purposes)]
    issuer = x509.load_pem_x509_certificate(certificate).subject
    return _issue(name, issuer, load_pem_private_key(key, None), extensions)
