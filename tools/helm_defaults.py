"""Write what `oscdk import` knows of OpenStack-Helm's defaults: python tools/helm_defaults.py CHARTS

CHARTS is a checkout of OpenStack-Helm. Only names and short values are kept. Scripts, whole files and the
parts that the importer never reads become hashes.
"""

import json
import re
import sys
from pathlib import Path

from constructs_lib.helm.table import CHARTS, LEFT_IN_PLACE
from constructs_lib.helm.values import DEFAULTS, canonical, hashed
from constructs_lib.spec import source

UNREAD = re.compile(
    r"dependencies|bootstrap|network_policy|pod\.security_context|endpoints\.(fluentd|kube_dns|local_\w+)"
    r"|conf\.(rally_tests|paste|\w*audit_map|rootwrap_filters|event_definitions|meters|gnocchi_resources"
    r"|resource_filters|rabbitmq|software|horizon\.policy)"
)


def facts(value, path=""):
    long = isinstance(value, str) and ("\n" in value or len(value) > 120)
    if (long or UNREAD.fullmatch(path)) and canonical(value) is not None:
        return hashed(value)
    if isinstance(value, dict):
        return {key: facts(each, f"{path}.{key}".lstrip(".")) for key, each in value.items()}
    return [facts(each, f"{path}.") for each in value] if isinstance(value, list) else value


def main(charts):
    for name in [*CHARTS, *LEFT_IN_PLACE]:
        (values,) = source.load(charts / name / "values.yaml", last_key_wins=True)
        if name in LEFT_IN_PLACE:
            values = {"endpoints": values["endpoints"]}
        parts = [f'"{key}":{json.dumps(each, separators=(",", ":"))}' for key, each in facts(values).items()]
        (DEFAULTS / f"{name}.json").write_text("{\n" + ",\n".join(parts) + "\n}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
