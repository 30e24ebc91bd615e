"""Values whose shape is their own: domains, keys, Django's settings and pipelines."""

from typing import Any

from constructs_lib.helm import options
from constructs_lib.helm.draft import Hidden, Item
from constructs_lib.helm.release import Release
from constructs_lib.helm.values import Key
from constructs_lib.spec.passwords import is_secret_setting, looks_secret
from constructs_lib.spec.scalars import BOOLEANS, lossless, resolved

_SETTINGS = {
    "endpoint_type": "OPENSTACK_ENDPOINT_TYPE",
    "keystone_multidomain_support": "OPENSTACK_KEYSTONE_MULTIDOMAIN_SUPPORT",
    "keystone_multidomain_dropdown": "OPENSTACK_KEYSTONE_DOMAIN_DROPDOWN",
    "keystone_default_domain": "OPENSTACK_KEYSTONE_DEFAULT_DOMAIN",
    "ssl_no_verify": "OPENSTACK_SSL_NO_VERIFY",
} | {
    name: name.upper()
    for name in """debug secondary_endpoint_type show_openrc_file csrf_cookie_secure csrf_cookie_httponly
    csrf_trusted_origins session_cookie_secure session_cookie_httponly enforce_password_check
    disallow_iframe_embed horizon_images_upload_mode openstack_cinder_features openstack_neutron_network
    openstack_enable_password_retrieve secure_proxy_addr_header""".split()  # noqa: SIM905
}
_UNLIKE_HORIZONS = ("enforce_password_check", "openstack_cinder_features", "ssl_no_verify")
"""Upstream's defaults that differ from Horizon's own."""


def keystone(release: Release) -> None:
    for domain in release.at("conf.ks_domains").children():
        if domain.is_set:
            place = ("domains", Item(domain.name))
            release.put((*place, "name"), domain.name, domain)
            options.conf_file(release, domain, (*place, "conf"), None)


def barbican(release: Release) -> None:
    kek, old = (
        release.at("conf.barbican.simple_crypto_plugin.kek"),
        release.at("conf.simple_crypto_kek_rewrap"),
    )
    keys = [*options.lines(kek), *old.at("old_kek").words()] if kek.is_set else old.at("old_kek").words()
    if not keys or (kek.is_set and not options.lines(kek)):
        raise kek.error("barbican cannot be taken over without its key")
    if not kek.is_set:
        release.note(kek, "is not set, so the key is taken to be the one that older releases had built in")
    kek.mark("carried")
    unused = release.at("conf.barbican.oslo_messaging_rabbit").children()
    for each in (*unused, release.at("tls.oslo_messaging")):
        each.skip("with no worker, barbican uses no queue")
    release.put("encryption_key", Hidden(keys[0]), kek)
    for index, key in enumerate(keys[1:]):
        release.put(("old_encryption_keys", Item(index)), Hidden(key), kek)


def _python(value: Any) -> Any:
    """Upstream pastes these into Python, so a quoted `False` is one too."""
    if isinstance(value, str):
        return BOOLEANS.get(value.lower(), lossless(value)) if len(value) > 3 else lossless(value)
    if isinstance(value, dict):
        return {key: _python(each) for key, each in value.items()}
    return resolved(value, lossless)


def _is_secret(name: str, text: str) -> bool:
    """`TOKEN_TIMEOUT_MARGIN` must stay a number, but `EMAIL_HOST_PASSWORD` may be all digits."""
    return is_secret_setting(name, text) or (looks_secret(name, text) and _python(text) == text)


def horizon(release: Release) -> None:
    config = release.at("conf.horizon.local_settings.config")
    for name, setting in _SETTINGS.items():
        key = config.child(name)
        if key.is_set and (key.changed or name in _UNLIKE_HORIZONS):
            key.mark("carried")
            release.put(("settings", setting), _python(key.value), key)
    for key in config.at("raw").children():
        if isinstance(key.value, str) and _is_secret(key.name, key.value):
            release.put(("settings", key.name), Hidden(key.take()), key)
        elif isinstance(key.value, dict | list) and looks_secret(key.name, repr(key.value)):
            key.refuse("it may hold a password; if not, copy it to `settings`")
        else:
            key.mark("carried")
            release.put(("settings", key.name), _python(key.value), key)
    release.at("endpoints.oslo_db").skip("Horizon keeps no database here")
    release.at("tls.oslo_db").skip("Horizon keeps no database here")


def ceilometer(release: Release) -> None:
    for name in ("servers", "storage", "sensors"):
        release.put(("polling", name), None)
    for source in release.at("conf.polling.sources").items():
        place = ("polling", source.at("name").take())
        release.put((*place, "meters"), source.at("meters").words(), source)
        release.carry((*place, "interval"), source.at("interval"))
    for file, field, what in (
        ("pipeline", "pipelines", "meters"),
        ("event_pipeline", "event_pipelines", "events"),
    ):
        sinks = {str(each.at("name").take()): each for each in release.at(f"conf.{file}.sinks").items()}
        release.put((field, "default"), None)
        for source in release.at(f"conf.{file}.sources").items():
            place = (field, source.at("name").take())
            release.put((*place, "match"), source.at(what).words(), source)
            urls = [
                url
                for name in source.at("sinks").words()
                if name in sinks
                for url in sinks[name].at("publishers").items()
            ]
            for index, url in enumerate(urls):
                text = Hidden(url.take()) if looks_secret("", url.take()) else url.take()
                release.put((*place, "publishers", Item(index)), text, url)
    _listened(release, release.at("conf.ceilometer.notification.messaging_urls"))


def _listened(release: Release, urls: Key) -> None:
    """The services' virtual hosts, each with a password: a file of its own, since they are several lines."""
    if lines := options.lines(urls):
        urls.mark("carried")
        text = "".join(["[notification]\n", *(f"messaging_urls = {each}\n" for each in lines)])
        release.put(("files", "ceilometer.conf.d/listen.conf"), Hidden(text), urls)
