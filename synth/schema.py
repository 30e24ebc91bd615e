"""Print the JSON Schema of a site file, for completion in editors."""

import argparse
import json

from constructs_lib.site.schema import site_schema

EXAMPLES = "oscdk schema > site.schema.json"


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no arguments."""


def run(args: argparse.Namespace) -> int:
    print(json.dumps(site_schema(), indent=1))
    return 0
