"""The age v1 file format with X25519 keys (C2SP's age.md), so that the `age` program opens a backup."""

import base64
import hmac
import itertools
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from constructs_lib.charts.backup.scripts.bech32 import key_bytes
from constructs_lib.k8s.scripts.program import Stop

_VERSION = b"age-encryption.org/v1"
_CHUNK, _TAG = 64 * 1024, 16


def encrypt(source: IO[bytes], target: IO[bytes], recipients: list[str]) -> None:
    file_key, nonce = os.urandom(16), os.urandom(16)
    header = _VERSION + b"\n"
    for text in recipients:
        recipient, ephemeral = key_bytes("age", text) or b"", X25519PrivateKey.generate()
        share = _public(ephemeral)
        wrapped = _wrapper(ephemeral, recipient, share + recipient).encrypt(bytes(12), file_key, None)
        header += b"-> X25519 %s\n%s\n" % (_text(share), _text(wrapped))
    target.write(header + _last_line(file_key, header) + nonce)
    cipher = ChaCha20Poly1305(_derive(file_key, nonce, b"payload"))
    for counter, chunk in _chunks(source, _CHUNK):
        target.write(cipher.encrypt(counter, chunk, None))


def decrypt(source: IO[bytes], target: IO[bytes], identities: str) -> None:
    """`identities` is a key file's text. What is in `target` counts only if this returns."""
    keys = [key for word in identities.split() if (key := key_bytes("age-secret-key-", word))]
    if not keys:
        raise Stop("the identity holds no private key `AGE-SECRET-KEY-1...`")
    try:
        file_key = _read_header(source, keys)
        cipher = ChaCha20Poly1305(_derive(file_key, source.read(16), b"payload"))
        for counter, chunk in _chunks(source, _CHUNK + _TAG):
            target.write(cipher.decrypt(counter, chunk, None))
    except (InvalidTag, ValueError):
        raise Stop("the file is damaged or incomplete") from None


def _read_header(source: IO[bytes], keys: list[bytes]) -> bytes:
    lines = [source.readline(len(_VERSION) + 1)]
    if lines != [_VERSION + b"\n"]:
        raise ValueError
    while not (last := source.readline()).startswith(b"--- "):
        if not last:
            raise ValueError
        lines.append(last)
    for (stanza, body), key in itertools.product(itertools.pairwise(lines), keys):
        if stanza.startswith(b"-> X25519 "):
            share, wrapped = (base64.b64decode(each.strip() + b"=") for each in (stanza[10:], body))
            own = X25519PrivateKey.from_private_bytes(key)
            with suppress(InvalidTag):
                file_key: bytes = _wrapper(own, share, share + _public(own)).decrypt(bytes(12), wrapped, None)
                if not hmac.compare_digest(last, _last_line(file_key, b"".join(lines))):
                    raise ValueError
                return file_key
    raise Stop("the file was not encrypted for this identity")


def _chunks(source: IO[bytes], size: int) -> Iterator[tuple[bytes, bytes]]:
    """Each chunk with its nonce, which marks the last one, so that a shortened file fails."""
    chunk = source.read(size)
    for index in itertools.count():
        following = source.read(size)
        yield index.to_bytes(11, "big") + bytes([not following]), chunk
        if not following:
            return
        chunk = following


def _wrapper(own: X25519PrivateKey, other: bytes, salt: bytes) -> ChaCha20Poly1305:
    shared = own.exchange(X25519PublicKey.from_public_bytes(other))
    return ChaCha20Poly1305(_derive(shared, salt, _VERSION + b"/X25519"))


def _last_line(file_key: bytes, header: bytes) -> bytes:
    return b"--- %s\n" % _text(hmac.digest(_derive(file_key, b"", b"header"), header + b"---", "sha256"))


def _derive(secret: bytes, salt: bytes, label: bytes) -> bytes:
    return bytes(HKDF(SHA256(), 32, salt, label).derive(secret))


def _public(key: X25519PrivateKey) -> bytes:
    return bytes(key.public_key().public_bytes(Encoding.Raw, PublicFormat.Raw))


def _text(data: bytes) -> bytes:
    return base64.b64encode(data).rstrip(b"=")
