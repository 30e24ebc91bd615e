from unittest import mock


def test_flavors_are_created_when_missing_and_never_changed(cloud):
    compute = cloud.connect().compute
    mine = compute.create_flavor(name="mine", vcpus=1, ram=256, disk=1, is_public=False)
    compute.create_flavor_extra_specs(mine, {"a": "mine"})
    compute.create_flavor(name="other size", vcpus=1, ram=256, disk=1)
    size = {"vcpus": 1, "ram": 256, "disk": 1}
    wanted = {
        "mine": size | {"properties": {"a": "site", "b": "site"}},
        "other size": size | {"vcpus": 2},
        "new": size | {"ephemeral": 2, "swap": 128, "public": False, "properties": {"a": "site"}},
    }
    with mock.patch.dict(cloud.site["charts"]["nova"], flavors=wanted):
        cloud.apply()

    found = {each.name: each for each in compute.flavors(is_public="None", get_extra_specs=True)}
    assert (found["mine"].id, found["mine"].extra_specs) == (mine.id, {"a": "mine", "b": "site"})
    assert found["other size"].vcpus == 1
    assert "flavor other size exists with another size" in cloud.cluster.logs("nova-bootstrap")
    new = found["new"]
    assert (new.ephemeral, new.swap, new.is_public, new.extra_specs) == (2, 128, False, {"a": "site"})
    assert "m1.tiny" in found
    cloud.apply()
