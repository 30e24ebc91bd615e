"""A real etcd, API server, controller manager and scheduler, on free ports and with no kubelet."""

import contextlib
import secrets
import socket
import subprocess

from tests.cluster.kube import Kube, KubeError, wait_until

_NEW_KEY = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


class ControlPlane:
    """`with ControlPlane(folder) as plane:` gives `plane.kube`, an admin's client. Logs are in `folder`."""

    def __init__(self, folder, *, address="127.0.0.1", services="10.96.0.0/16", scheduler=True):
        self.folder = folder
        self.address = address
        self._services = services
        self._scheduler = scheduler
        self._processes = {}

    def __enter__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self._start_api_server()
            self._start_controllers()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in self._processes.values():
            process.kill()
            process.wait()

    def client_certificate(self, user):
        """The files of a certificate and key that the API server takes for `user`."""
        certificate, key = self.folder / f"{user}.crt", self.folder / f"{user}.key"
        self._openssl(
            *("req", "-x509", *_NEW_KEY, "-subj", f"/CN={user}", "-keyout", key, "-out", certificate),
            *("-CA", "client-ca.crt", "-CAkey", "client-ca.key", "-addext", "extendedKeyUsage=clientAuth"),
        )
        return certificate, key

    def _start_api_server(self):
        client_port, peer_port, self.port = free_ports(3)
        etcd, peer = f"http://127.0.0.1:{client_port}", f"http://127.0.0.1:{peer_port}"
        self._run(
            "etcd",
            "--data-dir=etcd",
            "--unsafe-no-fsync",
            f"--listen-client-urls={etcd}",
            f"--advertise-client-urls={etcd}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
        )
        token = secrets.token_hex()
        (self.folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        self._openssl("ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", "accounts.key")
        self._openssl(
            "req",
            "-x509",
            *_NEW_KEY,
            "-subj",
            "/CN=clients",
            "-keyout",
            "client-ca.key",
            "-out",
            "client-ca.crt",
        )
        self._run(
            "kube-apiserver",
            f"--etcd-servers={etcd}",
            "--cert-dir=.",
            f"--bind-address={self.address}",
            f"--advertise-address={self.address}",
            f"--secure-port={self.port}",
            "--endpoint-reconciler-type=none",
            "--token-auth-file=tokens.csv",
            "--client-ca-file=client-ca.crt",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-account-key-file=accounts.key",
            "--service-account-signing-key-file=accounts.key",
            f"--service-cluster-ip-range={self._services}",
            "--allow-privileged",
            # It taints new Nodes as not ready, and the controller that would undo that is off.
            "--disable-admission-plugins=TaintNodesByCondition",
        )
        # The server writes its key after its certificate.
        self._wait((self.folder / "apiserver.key").exists, "the API server's certificate")
        url = f"https://{self.address}:{self.port}"
        self.kube = Kube(url, self.folder / "apiserver.crt", token, self.folder)
        self._wait(self._is_ready, "the API server")

    def _start_controllers(self):
        shared = ["--kubeconfig=kubeconfig", "--leader-elect=false", "--secure-port=0"]
        shared += ["--kube-api-qps=500", "--kube-api-burst=500"]
        self._run(
            "kube-controller-manager",
            *shared,
            "--root-ca-file=apiserver.crt",
            "--service-account-private-key-file=accounts.key",
            # No kubelet sends heartbeats, so this controller would mark every Node as lost.
            "--controllers=*,-node-lifecycle-controller",
        )
        if self._scheduler:
            self._run("kube-scheduler", *shared)
        self._wait(lambda: self.kube.get("ServiceAccount", "default", "default"), "the controller manager")

    def _is_ready(self):
        with contextlib.suppress(OSError, KubeError), self.kube.open("GET", "/readyz"):
            return True
        return False

    def _wait(self, check, what):
        def checked():
            for name, process in self._processes.items():
                if process.poll() is not None:
                    raise RuntimeError(
                        f"{name} stopped:\n{(self.folder / f'{name}.log').read_text()[-3000:]}"
                    )
            return check()

        wait_until(checked, what, timeout=300, interval=0.1)

    def _run(self, name, *args):
        with (self.folder / f"{name}.log").open("w") as log:
            self._processes[name] = subprocess.Popen([name, *args], cwd=self.folder, stdout=log, stderr=log)

    def _openssl(self, *args):
        subprocess.run(["openssl", *args], cwd=self.folder, check=True, capture_output=True)
