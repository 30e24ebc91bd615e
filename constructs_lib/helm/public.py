"""The APIs' public names."""

from constructs_lib.helm import options
from constructs_lib.helm.addresses import PARTS, by_interface, inner, named, port, url_of
from constructs_lib.helm.components import fields
from constructs_lib.helm.draft import Draft, Hidden
from constructs_lib.helm.release import Release
from constructs_lib.helm.table import CHARTS, PUBLIC_URLS
from constructs_lib.helm.values import Key


def public(release: Release) -> None:
    """The catalog is left alone unless every public URL of the chart is one that the site serves."""
    served = []
    for name, label in CHARTS[release.name].public.items():
        endpoint = release.at(f"endpoints.{name}")
        endpoint.mark(
            "not supported", "inside the cluster, an API has upstream's default name, port and path"
        )
        ours = _publish(release, endpoint, label)
        served += [ours] if not label.endswith("proxy") else []
    for job in ("ks_endpoints", "bootstrap" if release.name == "keystone" else ""):
        if job in fields(release.name) and not all(served):
            release.draft.tree["charts"][release.name].pop(job, None)
            release.put(f"{job}.enabled", False)
            release.note(release.at("endpoints"), f"`{job}` is off, so that the catalog keeps its URLs")
    for option, (component, name, form) in PUBLIC_URLS.get(release.name, {}).items():
        endpoint = release.at(f"endpoints.{name}")
        if component in release.running and not release.at(f"conf.CHART.{option}").is_set:
            path = by_interface(endpoint.at("path"), "public").take()
            options.default(release, option, form.format(url=url_of(release, endpoint, "public"), path=path))


def _publish(release: Release, endpoint: Key, label: str) -> bool:
    entry = by_interface(endpoint.at("host_fqdn_override"), "public")
    name, number = named(entry), port(endpoint, "public")
    scheme = by_interface(endpoint.at("scheme"), "public").take().replace("ws", "http")
    if "." in name and number not in ("80", "443"):
        entry.refuse("public APIs are on port 80 or 443")
    if "." not in name or number not in ("80", "443") or not release.put("cloud.edge.scheme", scheme, entry):
        release.put(("cloud", "edge", "hosts", label), None)
        return False
    release.put(("cloud", "edge", "hosts", label), name, entry)
    tls = entry.at("tls")
    if tls.at("crt").is_set:
        files = {f"tls.{each}": tls.at(each).take() for each in ("crt", "key")}
        release.put("cloud.edge.tls.secret", Hidden(files), tls)
    elif tls.at("issuerRef").is_set:
        release.carry("cloud.edge.tls.issuer", tls.at("issuerRef.name"))
        release.carry("cloud.edge.tls.issuer_kind", tls.at("issuerRef.kind"))
    release.note(entry, "is served by a new Ingress; for a class or a Gateway, set `cloud.edge`")
    parts = [by_interface(endpoint.at("path"), "public"), *(inner(endpoint, each) for each in PARTS)]
    return not any(each.changed for each in parts)


def choose_domain(draft: Draft) -> None:
    """The first public name gives the cloud's domain, and only names that differ from it are listed."""
    hosts = draft.get(("cloud", "edge", "hosts")) or {}
    first = next((each for each in hosts.values() if each.value), None)
    if not first:
        draft.tree["cloud"].pop("edge", None)
        return
    domain = first.value.partition(".")[2]
    draft.put(("cloud", "domain"), domain, *first.origins)
    for label in [label for label, each in hosts.items() if each.value == f"{label}.{domain}"]:
        del hosts[label]
