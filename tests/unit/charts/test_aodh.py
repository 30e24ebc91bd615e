from constructs_lib.testing import Manifests


def aodh(**spec):
    return Manifests.of({"charts": {"aodh": spec, "ceilometer": {}}})


def test_the_listener_is_where_ceilometer_sends_events():
    urls = [
        aodh().workload(each).conf["DEFAULT"]["transport_url"]
        for each in ("aodh-listener", "ceilometer-notification")
    ]
    assert {each.rpartition("/")[2] for each in urls} == {"notifications"}


def test_the_notifier_which_calls_users_urls_has_no_database():
    assert "aodh-database-password" not in {each.name for each in aodh().workload("aodh-notifier").references}


def test_history_is_deleted_only_on_request():
    assert "aodh-alarms-cleaner" not in aodh()
    cleaner = aodh(alarm_cleaner={"after_days": 2}).workload("aodh-alarms-cleaner")
    assert cleaner.conf["database"]["alarm_history_time_to_live"] == "172800"
