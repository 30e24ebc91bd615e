import io
import re

import pytest

from constructs_lib import SpecError
from constructs_lib.charts.backup.scripts.age import decrypt, encrypt
from constructs_lib.charts.backup.scripts.save import prune
from constructs_lib.charts.backup.scripts.store import Folder
from constructs_lib.k8s.names import CREATES
from constructs_lib.k8s.scripts.program import Stop
from constructs_lib.testing import Manifests
from tests.sites import CASES, all_charts, objects, own_objects

# Keys that protect nothing.
PUBLIC = "age1rdza6a8ejqmhtswrlxqwpes6l5pxhud6er6kqfwt8f27tna4cfxqqztt2z"
PRIVATE = "AGE-SECRET-KEY-1549NFLPHUX5ZYC5AE3MQXSUX0M79HDPKLZKKNP4KWC9TYWZMX7CQ230X4W"
OTHER = "AGE-SECRET-KEY-1YFAYYAXN46Y0SUN08CG0R4VDCEVEGUKMFT2LMJU76QJ7E2UA4H6SM4V5AY"
BUCKET = {"url": "https://s3.example.com", "bucket": "b"}


def site(**settings):
    return Manifests.of({"charts": {"mariadb": {}, "backup": {"recipients": [PUBLIC], **settings}}})


def encrypted():
    target = io.BytesIO()
    encrypt(io.BytesIO(bytes(2**17)), target, [PUBLIC])
    return target.getvalue()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"recipients": []}, "recipients"),
        ({"recipients": [PRIVATE]}, "is a private key"),
        ({"recipients": [PUBLIC[:10] + PUBLIC[10:20][::-1] + PUBLIC[20:]]}, "has a typo"),
        ({"s3": BUCKET, "storage": {}}, "contradicts `storage`"),
        ({"s3": BUCKET | {"url": "https://s3.example.com/b"}}, "has a path"),
        ({"keep": 0}, "keep"),
    ],
)
def test_mistakes_are_errors(settings, message):
    with pytest.raises(SpecError, match=message) as error:
        site(**settings)
    assert PRIVATE not in str(error.value)


def test_by_default_nothing_is_deleted_or_restored():
    (backup,) = site().workloads(chart="backup")
    assert backup.settings["keep"] is None


def test_the_cron_job_reads_only_the_secrets_that_it_saves():
    backup = site(secrets=["mine"]).workload("backup")
    assert all(backup.can("get", "secrets", name=each) for each in ("mine", "barbican-encryption-key"))
    assert not any(backup.can("get", "secrets", name=each) for each in ("backup-identity", "ceph-admin"))
    assert not backup.can("list", "secrets")


def test_it_saves_every_secret_that_a_chart_generates():
    """A new one belongs in charts/backup/generated.py, unless it is a copy."""
    notifying = all_charts()
    notifying["cloud"]["notifications"] = True
    manifests = [*objects(notifying), *(each for case in CASES for each in own_objects(case))]
    created = {
        name
        for each in manifests
        for name in each["metadata"].get("annotations", {}).get(CREATES, "").split(",")
        if not re.fullmatch("|ceph-client-.*|ceph-rgw-admin|keystone-admin-clouds", name)
    }
    assert {
        each for each in site().workload("backup").settings["generated"] if "-imported" not in each
    } == created


def test_neither_job_can_change_a_secret():
    for workload in site(restore={}).workloads(chart="backup"):
        assert not any(workload.can(verb, "secrets") for verb in ("update", "patch", "delete"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:60],
        lambda data: data[:-1],
        lambda data: data[: -(2**16 + 16)],
        lambda data: data[:-50] + bytes([data[-50] ^ 1]) + data[-49:],
        lambda data: data.replace(b"--- ", b"-> other\n\n--- ", 1),
        lambda data: data + b"more",
    ],
)
def test_a_damaged_file_is_refused(damage):
    with pytest.raises(Stop, match="damaged or incomplete"):
        decrypt(io.BytesIO(damage(encrypted())), io.BytesIO(), PRIVATE)


@pytest.mark.parametrize(("identity", "message"), [(OTHER, "not encrypted for"), (PUBLIC, "no private key")])
def test_a_wrong_key_is_named_as_such(identity, message):
    with pytest.raises(Stop, match=message):
        decrypt(io.BytesIO(encrypted()), io.BytesIO(), identity)


def test_retention_keeps_the_new_backup_when_others_are_dated_later(tmp_path):
    names = [f"cloud-{year}0101T000000Z.tar.age" for year in (2020, 2090, 2091)]
    for name in names:
        (tmp_path / name).touch()
    prune(Folder(tmp_path), "cloud", names[0], 2)
    assert sorted(each.name for each in tmp_path.iterdir()) == [names[0], names[2]]
