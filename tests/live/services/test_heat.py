import pytest
import requests

TEMPLATE = {
    "heat_template_version": "2021-04-16",
    "resources": {
        "group": {
            "type": "OS::Heat::AutoScalingGroup",
            "properties": {"min_size": 1, "max_size": 2, "resource": {"type": "OS::Heat::RandomString"}},
        },
        "grow": {
            "type": "OS::Heat::ScalingPolicy",
            "properties": {
                "auto_scaling_group_id": {"get_resource": "group"},
                "adjustment_type": "change_in_capacity",
                "scaling_adjustment": 1,
            },
        },
    },
    "outputs": {
        "size": {"value": {"get_attr": ["group", "current_size"]}},
        "url": {"value": {"get_attr": ["grow", "alarm_url"]}},
    },
}


@pytest.fixture(scope="module")
def heat(running, member):
    with running(heat={"purge": {"after_days": 30}, "smoke_test": {}}):
        yield member().orchestration


def outputs(heat, stack):
    return {each["output_key"]: each["output_value"] for each in heat.get_stack(stack.id).outputs}


def test_a_stack_grows_on_a_signed_call_with_no_login(cloud, heat):
    """The signature is of a user in the stack domain, and the engine then acts through the trust."""
    stack = heat.create_stack(name="scaling", template=TEMPLATE)
    heat.wait_for_status(stack, "CREATE_COMPLETE", ["CREATE_FAILED"], wait=600)
    before = outputs(heat, stack)
    assert before["size"] == 1
    assert before["url"].startswith("http://heat-cfn.openstack.svc.cluster.local:8000/v1/signal/")

    requests.post(before["url"], timeout=300).raise_for_status()

    cloud.cluster.wait_until(lambda: outputs(heat, stack)["size"] == 2, "the group to grow")


def test_the_cleaner_removes_only_engines_that_are_gone(cloud, heat):
    cloud.sql(
        "INSERT INTO heat.service (id, engine_id, host, hostname, `binary`, topic, report_interval,"
        " created_at) VALUES ('gone', 'gone', 'gone', 'gone', 'heat-engine', 'engine', 60, '2020-01-01')"
    )
    cloud.run_cron_job("heat-engine-cleaner")
    ((host,),) = cloud.sql("SELECT host FROM heat.service WHERE deleted_at IS NULL")
    assert host.startswith("heat-engine-")


def test_the_purge_takes_only_stacks_deleted_long_ago(cloud, heat):
    for name in ("old", "recent"):
        stack = heat.create_stack(name=name, template={"heat_template_version": "2021-04-16"})
        heat.wait_for_status(stack, "CREATE_COMPLETE", ["CREATE_FAILED"], wait=600)
        heat.delete_stack(stack)
    deleted = "SELECT name FROM heat.stack WHERE deleted_at IS NOT NULL"
    cloud.cluster.wait_until(lambda: len(cloud.sql(deleted)) == 2, "the stacks to be deleted")
    cloud.sql("UPDATE heat.stack SET deleted_at = NOW() - INTERVAL 31 DAY WHERE name = 'old'")
    cloud.run_cron_job("heat-purge-deleted")
    assert cloud.sql(deleted) == [["recent"]]
