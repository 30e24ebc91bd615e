"""Keys as age writes them: Bech32, of BIP 173."""

_DIGITS = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"
_GENERATOR = (0x3B6A57B2, 0x26508E6D, 0x1EA119FA, 0x3D4233DD, 0x2A1462B3)


def key_bytes(prefix: str, text: str) -> bytes | None:
    """The 32 bytes in `text`, or None if its prefix, length or checksum is wrong."""
    found, _, body = text.lower().rpartition("1")
    digits = [_DIGITS.find(each) for each in body]
    if found != prefix or len(digits) != 58 or -1 in digits:
        return None
    checksum = 1
    for value in (*(ord(each) >> 5 for each in prefix), 0, *(ord(each) & 31 for each in prefix), *digits):
        top, checksum = checksum >> 25, (checksum & 0x1FFFFFF) << 5 ^ value
        for bit, generator in enumerate(_GENERATOR):
            checksum ^= generator * (top >> bit & 1)
    bits = "".join(f"{each:05b}" for each in digits)
    return int(bits[:256], 2).to_bytes(32, "big") if checksum == 1 else None
