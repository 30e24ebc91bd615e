"""Write objects and read them back until standard input closes. It needs Debian's Python, for `rados`."""

import json
import select
import sys
import time

import rados


def main(conf, pool):
    report = {"operations": 0, "failures": [], "longest": 0.0}
    stored = {}
    with rados.Rados(conffile=conf) as cluster, cluster.open_ioctx(pool) as objects:
        print("ready", flush=True)
        while not select.select([sys.stdin], [], [], 0.05)[0]:
            number = report["operations"]
            name, began = f"object{number % 64}", time.monotonic()
            try:
                if name in stored and objects.read(name) != stored[name]:
                    report["failures"].append(f"{name} changed")
                stored[name] = str(number).encode() * 100
                objects.write_full(name, stored[name])
            except rados.Error as error:
                report["failures"].append(repr(error))
            report["longest"] = max(report["longest"], time.monotonic() - began)
            report["operations"] += 1
    print(json.dumps(report))


if __name__ == "__main__":
    main(*sys.argv[1:])
