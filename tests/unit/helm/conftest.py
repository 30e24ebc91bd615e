import base64
from types import SimpleNamespace

import pytest
import yaml

from constructs_lib.testing import Manifests
from synth.main import run


@pytest.fixture
def imported(tmp_path, capsys):
    """Runs `oscdk import` on values given as text, or as a list of texts, by chart."""

    def call(*flags, **charts):
        pairs = []
        for chart, texts in charts.items():
            for number, text in enumerate([texts] if isinstance(texts, str | bytes) else texts):
                file = tmp_path / f"{chart}-{number}.yaml"
                file.write_bytes(text.encode() if isinstance(text, str) else text)
                pairs.append(f"{chart.replace('_', '-')}={file}")
        secrets, site = tmp_path / "secrets.yaml", tmp_path / "site.yaml"
        status = run(["import", *pairs, "--secrets", str(secrets), *flags])
        out, err = capsys.readouterr()
        result = SimpleNamespace(status=status, out=out, err=err)
        result.lost = [line for line in err.splitlines() if line.startswith("not supported")]
        if status == 0 and "--python" not in flags:
            site.write_text(out)
            result.site, result.manifests = yaml.safe_load(out), Manifests.of(site)
            data = {
                each["metadata"]["name"]: each["data"] for each in yaml.safe_load_all(secrets.read_text())
            }
            result.secret = lambda ref: base64.b64decode(data[ref["secret"]][ref["key"]]).decode()
            result.conf = lambda name: result.manifests.workload(name).conf
        return result

    return call
