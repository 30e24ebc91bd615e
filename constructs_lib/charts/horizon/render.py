"""What horizon is made of."""

from msgspec.structs import replace

from constructs_lib.charts.horizon.spec import HorizonSpec
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.components import SecretRef
from constructs_lib.k8s.names import address
from constructs_lib.k8s.parts import Health, Pod, Process, Script, empty_dir
from constructs_lib.k8s.types import Json
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.endpoints import HORIZON, KEYSTONE
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.identity import auth_url
from constructs_lib.openstack.service import Service
from constructs_lib.openstack.wsgi import uwsgi

SCRIPTS = "constructs_lib.charts.horizon.scripts"
STATIC = "/var/lib/horizon"
LOGIN, ICON = "/auth/login/", "/static/dashboard/img/favicon.ico"


def render(spec: HorizonSpec, cloud: Cloud) -> Rendered:
    horizon = Service("horizon", spec, cloud)
    settings = {
        **_defaults(cloud),
        **spec.settings,
        "SECRET_KEY": horizon.credential(spec.secret_key, "secret-key"),
    }
    secrets = {f"secrets/{name}": value for name, value in settings.items() if isinstance(value, SecretRef)}
    text = "".join(
        f"{name} = {value!r}\n" for name, value in settings.items() if not isinstance(value, SecretRef)
    )
    assets = Process(
        name="assets",
        command=Script(f"{SCRIPTS}.assets"),
        volumes=[empty_dir("/etc/horizon", memory=True, read_only=True), empty_dir(STATIC)],
    )
    own = Need(
        files={"local_settings": text, **secrets},
        init=[assets],
        volumes=[empty_dir(STATIC, read_only=True)],
        # OpenStack-Helm's port is 80. The `restricted` level allows this way of binding it.
        pod={
            "securityContext": {"sysctls": [{"name": "net.ipv4.ip_unprivileged_port_start", "value": "80"}]}
        },
    )
    # A page spends most of its time waiting for the APIs.
    arguments = ["--threads=8", f"--static-map=/static={STATIC}", "--offload-threads=1"]
    server = uwsgi(cloud, f"{SCRIPTS}.wsgi", HORIZON.port, spec.server.processes, LOGIN, arguments)
    # Every page needs memcached, and a restart would not bring that back.
    ready, alive = ({"httpGet": {"path": path, "port": HORIZON.port}} for path in (LOGIN, ICON))
    main = replace(server, scripts=[f"{SCRIPTS}.wsgi"], health=Health(ready=ready, alive=alive))
    pod = Pod(
        key="server",
        name="horizon",
        main=main,
        parts=[own],
        memory=f"{256 * spec.server.processes}Mi",
        grace=70,
    )
    horizon.proxy(spec.server, pod, HORIZON)
    return horizon.objects()


def _defaults(cloud: Cloud) -> Json:
    origin = HORIZON.public_url(cloud)
    https = origin.startswith("https:")
    servers = [address(host, cloud.cache.port) for host in cloud.cache.hosts or [cloud.host("memcached")]]
    return {
        # Probes and node ports come by address.
        "ALLOWED_HOSTS": ["*"],
        "CSRF_TRUSTED_ORIGINS": [origin],
        "CSRF_COOKIE_SECURE": https,
        "SESSION_COOKIE_SECURE": https,
        "SECURE_PROXY_SSL_HEADER": ("HTTP_X_FORWARDED_PROTO", "https") if https else None,
        "CACHES": {"default": {"BACKEND": f"{SCRIPTS}.cache.SealedCache", "LOCATION": servers}},
        "COMPRESS_OFFLINE": True,
        "STATIC_ROOT": STATIC,
        "OPENSTACK_KEYSTONE_URL": auth_url(cloud),
        "WEBSSO_KEYSTONE_URL": cloud.keystone.url or KEYSTONE.public_url(cloud),
        "OPENSTACK_KEYSTONE_MULTIDOMAIN_SUPPORT": True,
        "OPENSTACK_ENDPOINT_TYPE": "internalURL",
        "DEFAULT_SERVICE_REGIONS": {"*": cloud.region},
        "LOGGING": {
            "version": 1,
            "disable_existing_loggers": False,
            "handlers": {"console": {"class": "logging.StreamHandler"}},
            "root": {"handlers": ["console"], "level": "INFO"},
        },
    }
