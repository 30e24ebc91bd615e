"""Passwords that are hard to carry, and the search for any password where it must not be."""

import json
import string
from urllib.parse import quote

from tests.live.openstack.cloud import NAMESPACE


def punctuated(name, *, without=""):
    """Every ASCII mark, with what shells, Kubernetes, URLs and INI files expand, and a space at each end."""
    text = f" {name}-hidden {string.punctuation}$(A)$$b%41%(c)s "
    return "".join(each for each in text if each not in without)


def leaks(cloud):
    """Each Secret whose value shows in a log or on a command line so far, plain or escaped."""
    shown = "\n".join([cloud.cluster.logs(), *cloud.cluster.command_lines])
    # Any escaping leaves this part of a punctuated password as it is, and it is there for earlier ones too.
    found = [line for line in shown.splitlines() if "-hidden" in line]
    for secret in cloud.kube.list("Secret", NAMESPACE):
        name = secret["metadata"]["name"]
        for key, value in cloud.secret(name).items():
            forms = (value, quote(value, safe=""), json.dumps(value)[1:-1])
            if any(form in shown for form in forms):
                found.append(f"{name}/{key}")
    return found
