"""Booting servers in the shared cloud, and seeing that they are still there."""

IMAGE = b"not an operating system\n" * 1024


def boot(cloud, name, image_id, **more):
    compute = cloud.connect().compute
    flavor = compute.find_flavor("m1.tiny", ignore_missing=False)
    more.setdefault("networks", "none")
    server = compute.create_server(name=name, image_id=image_id, flavor_id=flavor.id, **more)
    return compute.wait_for_server(server, interval=1, wait=600)


def assert_intact(cloud, server):
    """The server, its image and its volume are as they were."""
    sdk = cloud.connect()
    found = sdk.compute.get_server(server.id)
    assert (found.status, [each.id for each in found.attached_volumes]) == ("ACTIVE", [server.volume_id])
    assert sdk.block_storage.get_volume(server.volume_id).status == "in-use"
    assert sdk.image.download_image(server.image_id).content == IMAGE


def assert_works(cloud, server):
    """That, and a new server boots, which takes every service of nova."""
    assert_intact(cloud, server)
    compute = cloud.connect().compute

    def reporting():
        return any(each.state == "up" for each in compute.services(binary="nova-compute"))

    cloud.cluster.wait_until(reporting, "a compute service to report")
    another = boot(cloud, "another", server.image_id)
    compute.delete_server(another)
    compute.wait_for_delete(another, interval=1, wait=600)
