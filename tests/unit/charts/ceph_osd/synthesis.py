from constructs_lib.site.file import read_site
from constructs_lib.site.stages import build


def synthesize(spec, *mixins):
    return build(read_site({"charts": {"ceph-osd": spec}, "mixins": list(mixins)}))["ceph-osd"]
