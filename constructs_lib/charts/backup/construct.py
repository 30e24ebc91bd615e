from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.backup.spec import BackupSpec


class Backup(SpecChart[BackupSpec]):
    """Backups of the databases and the generated Secrets."""

    chart_name = "backup"

    save: Component
    restore: Component
