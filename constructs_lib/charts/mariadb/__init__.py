"""MariaDB, as a single server."""
