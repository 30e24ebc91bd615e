"""The authority by which a set-up script checks the database's or the queue's certificate."""

import os
import ssl


def context() -> ssl.SSLContext | None:
    """From the certificates in $AUTHORITY. None where the server is reached without TLS."""
    authority = os.environ.get("AUTHORITY")
    return None if authority is None else ssl.create_default_context(cadata=authority)
