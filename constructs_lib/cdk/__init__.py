"""The constructs: the only part that imports cdk8s, and so starts Node."""

import os
import shutil

if not shutil.which(os.environ.get("JSII_NODE", "node")):
    raise ImportError(
        "cdk8s runs on Node.js, and `node` is not on PATH. "
        "Install Node.js, or write a site file and run `oscdk synth`, which needs none."
    )
