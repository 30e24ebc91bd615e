"""Django's memcached backend, for a server that other pods can read and write.

With the stock backend, a key there is a login's cookie, its value holds the user's token, and Horizon
unpickles whatever it finds.
"""

import os
import pickle
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.core.cache.backends.memcached import PyMemcacheCache
from django.utils.crypto import salted_hmac


class Sealed:
    """Encrypts a value, and ties it to its key."""

    def __init__(self) -> None:
        self._cipher = AESGCM(salted_hmac("cache values", "", algorithm="sha256").digest())

    def serialize(self, key: bytes | str, value: object) -> tuple[bytes, int]:
        nonce = os.urandom(12)
        return nonce + self._cipher.encrypt(nonce, pickle.dumps(value), os.fsencode(key)), 0

    def deserialize(self, key: bytes | str, value: bytes, _flags: int) -> object:
        try:
            return pickle.loads(self._cipher.decrypt(value[:12], value[12:], os.fsencode(key)))
        except (InvalidTag, ValueError):
            return None


class SealedCache(PyMemcacheCache):  # type: ignore[misc]
    def __init__(self, servers: list[str], params: dict[str, Any]) -> None:
        options = {"connect_timeout": 3, "timeout": 3, **params.get("OPTIONS", {}), "serde": Sealed()}
        super().__init__(servers, {**params, "OPTIONS": options})

    def make_key(self, key: str, version: int | None = None) -> str:
        return str(salted_hmac("cache keys", super().make_key(key, version), algorithm="sha256").hexdigest())
