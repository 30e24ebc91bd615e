"""The restart's decisions, on a model. tests/live/ceph runs it against real Ceph."""

import itertools

import pytest

from constructs_lib.charts.ceph_osd.scripts import waiting
from constructs_lib.charts.ceph_osd.scripts.health import Snapshot
from constructs_lib.charts.ceph_osd.scripts.restart import Restart
from constructs_lib.k8s.scripts.program import Stop
from tests.unit.charts.ceph_osd.simulation import Killed, World

BY_RACK = [[0, 1], [2, 3], [4, 5]]


@pytest.fixture
def work(monkeypatch):
    def working(world, domain="rack"):
        monkeypatch.setattr(waiting, "time", world)
        Restart(world, world, world, domain, 120).work(world.step)
        return world

    return working


def test_racks_restart_whole_and_in_turn_and_a_second_run_does_nothing(work):
    world = work(work(World()))
    assert world.batches == BY_RACK
    assert (world.fewest_copies, world.noout, world.step) == (2, set(), None)


def test_only_outdated_osds_restart(work):
    world = World()
    for osd in (0, 2, 3):
        world.osds[osd].revision = "new"
    assert work(world).batches == [[1], [4, 5]]


@pytest.mark.parametrize(
    ("racks", "domain", "batches"),
    [
        ({"r1": {"a": [0], "b": [1]}, "r2": {"c": [2, 3]}, "r3": {"d": [4, 5]}}, "rack", BY_RACK),
        ({"r1": {"a": [0], "b": [1]}, "r2": {"c": [2, 3], "d": [4, 5]}}, "host", [[0], [1], [2, 3], [4, 5]]),
        ({None: {"node1": [0, 1], "node10": [2, 3], "node11": [4, 5]}}, "rack", BY_RACK),
        ({None: {"a": [0, 1], "b": [2, 3], "c": [4, 5]}}, "osd", [[0], [1], [2], [3], [4], [5]]),
    ],
)
def test_domains_come_from_the_crush_map(work, racks, domain, batches):
    assert work(World(racks), domain).batches == batches


def test_a_pool_that_cannot_lose_a_rack_gets_smaller_steps(work):
    world = work(World({"r1": {"a": [0, 1], "b": [2, 3]}, "r2": {"c": [4, 5]}}))
    assert (world.batches, world.fewest_copies) == (BY_RACK, 2)


def test_a_pool_that_cannot_lose_one_osd_is_named(work):
    world = World(groups=[[0, 2]])
    with pytest.raises(Stop, match=r"without osd\.0, pool volumes would stop serving"):
        work(world)
    assert not world.deleted


def test_killed_at_any_call_it_resumes_and_clears_only_its_own_flags(work):
    for kill_at, pause in itertools.product(range(1, work(World()).calls), (0, 4, 60)):
        world = World()
        world.osds[2].state.add("noout")
        world.kill_at = kill_at
        with pytest.raises(Killed):
            work(world)
        world.kill_at = None
        world.sleep(pause)
        work(world)
        assert sorted(osd for _, osd in world.deleted) == [0, 1, 2, 3, 4, 5]
        assert (world.fewest_copies, world.noout, world.step) == (2, {2}, None)


def test_noout_is_set_while_an_osd_is_down(work):
    world, seen = World(), []
    world.later(5, lambda: seen.append((world.osds[0].up, world.noout)))
    work(world)
    assert seen == [(False, {0, 1})]


@pytest.fixture
def stuck(work):
    world = World()
    world.broken = lambda osd: osd.revision == "new" and osd.id == 1
    with pytest.raises(Stop, match=r"rack r1 has not recovered after 120 s: osd\.1: not up"):
        work(world)
    assert (world.batches, world.noout) == ([[0, 1]], set())
    return world


def test_it_stays_stopped_even_when_ceph_has_healed_around_the_osd(work, stuck):
    stuck.osds[1].is_in, stuck.osds[1].state = False, {"autoout"}
    stuck.groups[1] = [0, 3, 5]
    with pytest.raises(Stop, match="rack r1 has not recovered"):
        work(stuck)
    assert stuck.batches == [[0, 1]]


@pytest.mark.parametrize("state", [set(), {"autoout", "destroyed"}])
def test_it_goes_on_when_an_operator_writes_the_osd_off(work, stuck, state):
    stuck.osds[1].is_in, stuck.osds[1].state = False, state
    stuck.groups[1] = [0, 3, 5]
    assert work(stuck).batches == BY_RACK


def test_going_back_mends_the_rack_and_touches_no_other(work, stuck):
    stuck.wanted = "old"
    assert work(stuck).batches == [[0, 1], [1], [0]]
    assert all(osd.up for osd in stuck.osds.values())


def test_a_pod_that_is_down_in_another_rack_is_not_given_the_bad_change(work, stuck):
    stuck.fail(2)
    with pytest.raises(Stop):
        work(stuck)
    assert stuck.osds[2].revision == "old"


def test_a_disk_that_died_earlier_holds_it_up_only_until_its_data_is_copied(work):
    world = World()
    world.broken = lambda osd: osd.id == 3
    world.fail(3)
    with pytest.raises(Stop, match=r"not clean.*OSDs down: osd\.3"):
        work(world)
    assert not world.deleted
    world.groups[1] = [1, 2, 5]
    assert work(world).batches == [[0, 1], [2], [4, 5], [3]]


def test_a_report_from_before_a_restart_is_no_proof():
    world = World()
    Snapshot(world, world).require_settled()
    world.osds[0].up_from = world.epoch = 2
    with pytest.raises(waiting.NotYet, match="have not reported"):
        Snapshot(world, world).require_settled()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda world: setattr(world, "mgr", False), "is a mgr running"),
        (lambda world: setattr(world, "extra_state", "+stale"), "stale"),
        (lambda world: setattr(world, "extra_state", "+inconsistent"), "inconsistent"),
        (lambda world: world.flags.append("nodown"), "nodown is set"),
        (lambda world: world.osds[0].state.add("noup"), "noup is set"),
        (lambda world: setattr(world.osds[4], "ready", False), r"osd\.4: marked up, but"),
        (lambda world: setattr(world.osds[4], "stopping", True), r"osd\.4: marked up, but"),
        (
            lambda world: [setattr(osd, "booted_in", "") for osd in world.osds.values()],
            "knows no running OSD",
        ),
    ],
)
def test_in_doubt_nothing_restarts(work, spoil, message):
    world = World()
    spoil(world)
    world.sleep(10)
    with pytest.raises(Stop, match=message):
        work(world)
    assert not world.deleted


def test_a_scrub_does_not_hold_it_up(work):
    world = World()
    world.extra_state = "+scrubbing+deep"
    assert work(world).batches == BY_RACK
