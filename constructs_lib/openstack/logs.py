"""What a service logs, and in which form."""

from collections.abc import Mapping
from typing import Annotated, Literal

from constructs_lib.spec.struct import Spec, text

Level = Literal["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"]
FILE = "logging.conf"


class Logging(Spec):
    """Logs go to standard output."""

    level: Level = "INFO"
    """Of the service's own code."""
    libraries: Level = "WARNING"
    """Of all other code. At `DEBUG`, some libraries log what they send, tokens included."""
    loggers: Mapping[Annotated[str, text(r"\w+(\.\w+)*", "the name of a Python logger")], Level] = {}
    """Other levels for some loggers, such as `nova.scheduler`."""
    format: Literal["text", "json"] = "text"

    def conf_file(self, service: str) -> str:
        """For `logging.config.fileConfig`."""
        levels = {service: self.level, **self.loggers}
        formatter = "JSONFormatter" if self.format == "json" else "ContextFormatter"
        sections = [
            f"[loggers]\nkeys = {','.join(['root', *(f'named_{name}' for name in levels)])}",
            "[handlers]\nkeys = stdout",
            "[formatters]\nkeys = oslo",
            f"[logger_root]\nlevel = {self.libraries}\nhandlers = stdout",
            *(
                f"[logger_named_{name}]\nqualname = {name}\nlevel = {at}\nhandlers ="
                for name, at in levels.items()
            ),
            "[handler_stdout]\nclass = StreamHandler\nargs = (sys.stdout,)\nformatter = oslo",
            f"[formatter_oslo]\nclass = oslo_log.formatters.{formatter}",
        ]
        return "\n\n".join(sections) + "\n"
