"""Map cell0 and the one cell, as templates that nova fills in from each process's own config.

So no password is stored in the database, and a changed one needs no new mapping. `nova-manage` cannot do
this twice: given templates, `create_cell` makes another cell each time.
"""

import sys
import uuid

from nova import config, context, objects

from constructs_lib.k8s.scripts.program import Settings, Stop, run, say


def main(_: Settings) -> None:
    config.parse_args(sys.argv[:1], init_rpc=False)
    objects.register_all()
    admin = context.get_admin_context()
    cells = list(objects.CellMappingList.get_all(admin))
    zero = [cell for cell in cells if cell.is_cell0()]
    others = [cell for cell in cells if not cell.is_cell0()]
    first = [cell for cell in others if cell.name == "cell1"]
    if others and not first:
        if len(others) > 1:
            raise Stop(
                "this cloud has several cells and none named cell1, so none is known to be this chart's"
            )
        first = others
    for found, identity, name, database, transport in (
        (zero, objects.CellMapping.CELL0_UUID, "cell0", sys.argv[1], "none:///"),
        (first, str(uuid.uuid4()), "cell1", "{path}", "{scheme}://{netloc}/{path}"),
    ):
        cell = found[0] if found else objects.CellMapping(admin, uuid=identity, name=name, disabled=False)
        cell.database_connection = f"{{scheme}}://{{netloc}}/{database}?{{query}}"
        cell.transport_url = transport
        if found:
            cell.save()
        else:
            cell.create()
        say(f"{name} is mapped")


if __name__ == "__main__":
    run(main)
