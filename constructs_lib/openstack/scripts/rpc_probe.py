"""Call a worker through its queue, as its clients do.

A worker is not ready while RabbitMQ is away, but it is still alive: a restart would only interrupt its work.
"""

import os
import socket
import sys
import threading
from typing import NoReturn

import oslo_messaging
from oslo_config import cfg

SECONDS = 40


def finish(failure: str = "") -> NoReturn:
    print(failure, flush=True)
    # oslo.messaging's threads would keep the process waiting for a server that is gone.
    os._exit(bool(failure))


def main(probe: str, conf_file: str, exchange: str, topic: str, server: str) -> None:
    unreachable = "RabbitMQ does not answer" if probe == "ready" else ""
    threading.Timer(SECONDS, finish, [unreachable]).start()
    # The reply queue is named after the process, and each probe needs one of its own.
    os.environ["OS_OSLO_MESSAGING_RABBIT__PROCESSNAME"] = f"{probe}-{topic.partition('.')[0]}"
    # oslo.messaging and its locks read some options from this one, whichever they are given.
    conf = cfg.CONF
    conf.register_opt(cfg.StrOpt("host", default=socket.gethostname()))
    conf(["--config-file", conf_file])
    oslo_messaging.set_transport_defaults(exchange)
    transport = oslo_messaging.get_rpc_transport(conf)
    topic, server = (each.replace("{host}", conf.host) for each in (topic, server))
    target = oslo_messaging.Target(topic=topic, server=server)
    client = oslo_messaging.get_rpc_client(
        transport, target, timeout=SECONDS / 2 if probe == "alive" else 8, retry=1
    )
    try:
        client.call({}, "oslo_rpc_server_ping")
    except oslo_messaging.MessagingTimeout:
        finish(f"the worker does not answer on {target.topic}")
    except oslo_messaging.RemoteError:
        # It took the call and answered, even if it does not know the method.
        finish()
    except Exception as error:
        finish(unreachable and f"{unreachable}: {type(error).__name__}")
    finish()


if __name__ == "__main__":
    main(*sys.argv[1:])
