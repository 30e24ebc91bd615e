"""The settings of glance."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Literal

from constructs_lib.k8s.components import Count, Job, SecretRef, overlapping
from constructs_lib.k8s.names import Word
from constructs_lib.k8s.storage import Storage
from constructs_lib.openstack.cloud import CephUser, Line, Url
from constructs_lib.openstack.components import Api, ApiServiceSpec, QueueUser
from constructs_lib.openstack.conf import Options, section_problems
from constructs_lib.spec.errors import Problem, not_among
from constructs_lib.spec.struct import Spec, text

Sha256 = Annotated[str, text("[0-9a-f]{64}", "64 hexadecimal digits in lower case")]


class Store(Spec, tag_field="type"):
    """What every store has."""

    options: Options = {}
    """More options for its section of `glance-api.conf`."""


class FileStore(Store, tag="file"):
    """Files on one persistent volume."""

    storage: Storage = Storage()
    """By default a new claim of 20Gi, `glance-images`."""
    shared: bool = False
    """The volume is `ReadWriteMany`. Without that, the API is a single pod."""


class RbdStore(Store, tag="rbd"):
    """A pool of the cloud's Ceph cluster."""

    pool: Word = "glance.images"
    user: CephUser = "glance"
    """The Ceph client."""


class SwiftStore(Store, tag="swift"):
    """A container of the catalog's object store, in the account of glance's own user."""

    container: Word = "glance"
    """Created when it is missing."""


class S3Store(Store, tag="s3"):
    """An S3 bucket."""

    url: Url
    bucket: Word = "glance"
    """Created when it is missing."""
    region: Word | None = None
    access_key: SecretRef
    secret_key: SecretRef


if TYPE_CHECKING:
    # What mypy infers for a variable that holds stores of several types.
    AnyStore = Store
else:
    AnyStore = FileStore | RbdStore | SwiftStore | S3Store


class SeedImage(Spec):
    """An image to download and store."""

    url: Url
    sha256: Sha256 | None = None
    """A download with another checksum is not stored."""
    disk_format: Literal["raw", "qcow2", "iso", "vmdk", "vhd", "vhdx", "vdi", "aki", "ari", "ami"] = "qcow2"
    visibility: Literal["public", "community", "shared", "private"] = "public"
    min_disk: Count = 0
    """In GiB."""
    min_ram: Count = 0
    """In MiB."""
    properties: Mapping[Line, Line] = {}


class GlanceSpec(ApiServiceSpec):
    """OpenStack Image."""

    stores: Mapping[Word, AnyStore] = {}
    """By name. Images belong to the name, so it must not change. With none, one file store, `file`."""
    default_store: Word | None = None
    """Where new images go. Needed when there are several stores."""
    images: Mapping[Line, SeedImage] = {}
    """By name. Created when the admin's project has none of that name, and never changed or deleted."""
    api: Api = Api()
    queue: QueueUser = QueueUser()
    """Only for notifications."""
    rabbit_init: Job = Job()
    """Creates the virtual host and its user, when the cloud has notifications."""
    metadefs_load: Job = Job()
    """Loads the metadata definitions that are missing: the release's, and `files` under `metadefs/`."""
    bootstrap: Job = Job()
    """Creates the `images`."""

    @property
    def all_stores(self) -> Mapping[str, AnyStore]:
        return self.stores or {"file": FileStore()}

    @property
    def on_one_disk(self) -> bool:
        return any(isinstance(each, FileStore) and not each.shared for each in self.all_stores.values())

    def problems(self) -> Iterator[Problem]:
        stores = self.all_stores
        yield from section_problems(
            "glance", "stores", {name: each.options for name, each in self.stores.items()}
        )
        for name in stores:
            if name.startswith("os_glance_"):
                yield Problem(("stores", name), "glance keeps names that start with `os_glance_` for itself")
        for name in [name for name, each in stores.items() if isinstance(each, FileStore)][1:]:
            yield Problem(("stores", name), "only one store can be of type `file`")
        if self.default_store and self.default_store not in stores:
            yield Problem(("default_store",), not_among(self.default_store, stores, "store"))
        if not self.default_store and len(stores) > 1:
            yield Problem((), f"`default_store` is missing: one of {', '.join(stores)}")
        if self.on_one_disk:
            reason = "two pods cannot share the file store; set its `shared`, or use another type"
            yield from overlapping(self.api, "api", reason)
        if any(isinstance(each, S3Store) for each in stores.values()):
            for option in ("show_image_direct_url", "show_multiple_locations"):
                for path, conf in ((("conf",), self.conf), (("api", "conf"), self.api.conf)):
                    if conf.get("DEFAULT", {}).get(option):
                        yield Problem(
                            (*path, "DEFAULT", option), "would show the S3 store's keys to every user"
                        )
