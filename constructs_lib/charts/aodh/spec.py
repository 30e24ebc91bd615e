"""The settings of aodh."""

from constructs_lib.k8s.components import CronJob, Job, Positive
from constructs_lib.openstack.components import Api, ApiServiceSpec, QueueUser, Worker


class AlarmCleaner(CronJob):
    """Deletes old entries of alarms' history. The alarms stay."""

    after_days: Positive = 90


class AodhSpec(ApiServiceSpec):
    """OpenStack Alarming. Upstream does not build the default image, so expect to give it an `image`."""

    api: Api = Api()
    evaluator: Worker = Worker()
    """Compares measures with thresholds."""
    listener: Worker = Worker()
    """Matches event alarms with the events that ceilometer sends it."""
    notifier: Worker = Worker()
    """Calls the actions of alarms."""
    queue: QueueUser = QueueUser()
    """Its virtual host is by default that of the cloud's notifications."""
    rabbit_init: Job = Job()
    """Creates the virtual host and its user."""
    alarm_cleaner: AlarmCleaner | None = None
    """On request, every night."""
