"""Create each Secret that is missing, with a random value. One that exists is never touched."""

import secrets

from constructs_lib.k8s.scripts.authority import authority
from constructs_lib.k8s.scripts.kube import ApiError, call, namespaced
from constructs_lib.k8s.scripts.program import Settings, run, say


def password() -> dict[str, str]:
    return {"password": secrets.token_hex(24)}


def ssh_keys() -> dict[str, str]:
    from cryptography.hazmat.primitives import serialization as forms
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    key = Ed25519PrivateKey.generate()
    private = key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.OpenSSH, forms.NoEncryption())
    public = key.public_key().public_bytes(forms.Encoding.OpenSSH, forms.PublicFormat.OpenSSH)
    return {"private-key": private.decode(), "public-key": public.decode()}


def create_secret(name: str, metadata: Settings, data: dict[str, str]) -> bool:
    """Create a Secret, unless there is one of that name."""
    try:
        call("POST", namespaced("secrets"), {"metadata": {"name": name, **metadata}, "stringData": data})
    except ApiError as error:
        if error.status != 409:
            raise
        say(f"Secret {name} exists")
        return False
    say(f"Secret {name} created")
    return True


def main(settings: Settings) -> None:
    for name, kind in settings["secrets"].items():
        make = {"password": password, "ssh": ssh_keys, "authority": authority}[kind]
        create_secret(name, settings["metadata"], make())


if __name__ == "__main__":
    run(main)
