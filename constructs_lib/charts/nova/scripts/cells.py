"""Map cell0 and the one cell, as templates that nova fills in from each process's own config.

So no password is stored in the database, and a changed one needs no new mapping. `nova-manage` cannot do
this twice: given templates, `create_cell` makes another cell each time.
"""

import sys
import uuid
from typing import Any
from urllib.parse import urlsplit

from constructs_lib.k8s.scripts.program import Settings, Stop, run, say


def template(url: str, path: str = "{path}") -> str:
    """The template from which nova gets `url` back. It has no field for a whole list of servers."""
    parts = urlsplit(url)
    servers = parts.netloc.split(",")
    fields = []
    for index, server in enumerate(servers, 1):
        n = index if len(servers) > 1 else ""
        login, _, address = server.rpartition("@")
        password = f":{{password{n}}}" if ":" in login else ""
        host = f"[{{hostname{n}}}]" if address.startswith("[") else f"{{hostname{n}}}"
        port = f":{{port{n}}}" if ":" in address.rpartition("]")[2] else ""
        fields.append(f"{{username{n}}}{password}@{host}{port}")
    return f"{{scheme}}://{','.join(fields)}/{path}{'?{query}' if parts.query else ''}"


def own_cell(cells: list[Any]) -> Any:
    """The mapping that is this chart's, or None."""
    named = [cell for cell in cells if cell.name == "cell1"]
    if len(named or cells) > 1:
        raise Stop("this cloud has several cells; name exactly one `cell1`, to make it this chart's")
    return next(iter(named or cells), None)


def main(_: Settings) -> None:
    from nova import conf, config, context, objects

    # With RPC, which registers `transport_url`. It does not connect.
    config.parse_args(sys.argv[:1])
    objects.register_all()
    admin = context.get_admin_context()
    cells = list(objects.CellMappingList.get_all(admin))
    zero = next((cell for cell in cells if cell.is_cell0()), None)
    first = own_cell([cell for cell in cells if not cell.is_cell0()])
    database = conf.CONF.database.connection
    for found, identity, name, connection, transport in (
        (zero, objects.CellMapping.CELL0_UUID, "cell0", template(database, sys.argv[1]), "none:///"),
        (first, str(uuid.uuid4()), "cell1", template(database), template(conf.CONF.transport_url)),
    ):
        cell = found or objects.CellMapping(admin, uuid=identity, name=name, disabled=False)
        cell.database_connection, cell.transport_url = connection, transport
        if found:
            cell.save()
        else:
            cell.create()
        say(f"{name} is mapped")


if __name__ == "__main__":
    run(main)
