"""What `oscdk takeover` refuses, and what it never touches."""

import yaml

from synth.main import run


def workload(kind, name, component, **spec):
    labels = {"application": "ceph" if component == "osd" else "memcached", "component": component}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "a", "image": "a"}]}}
    body = {"selector": {"matchLabels": labels}, "template": template, **spec}
    return {
        "apiVersion": "apps/v1",
        "kind": kind,
        "metadata": {"name": name, "namespace": "openstack"},
        "spec": body,
    }


def takeover(tmp_path, old, new):
    for name, objects in (("old", old), ("new", new)):
        (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump_all(objects))
    return run(
        ["takeover", str(tmp_path / "old.yaml"), str(tmp_path / "new.yaml"), "-o", str(tmp_path / "steps")]
    )


def test_a_changed_selector_stops_it_before_any_step(tmp_path, capsys):
    assert takeover(tmp_path, [workload("Deployment", "a", "old")], [workload("Deployment", "a", "new")]) == 2
    assert "spec.selector" in capsys.readouterr().err
    assert not (tmp_path / "steps").exists()


def test_osds_and_workloads_with_claims_are_in_no_step(tmp_path, capsys):
    claims = {"volumeClaimTemplates": [{"metadata": {"name": "data"}}]}
    old, new = (
        [
            workload("DaemonSet", f"osd-{side}", "osd"),
            workload("StatefulSet", f"db-{side}", "server", **claims),
        ]
        for side in ("old", "new")
    )
    assert takeover(tmp_path, old, new) == 0
    assert list((tmp_path / "steps").iterdir()) == []
    assert (
        capsys.readouterr().out == "leave DaemonSet openstack/osd-old\nleave StatefulSet openstack/db-old\n"
    )
