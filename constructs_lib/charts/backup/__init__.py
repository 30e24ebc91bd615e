"""Backups of the databases and the generated Secrets."""
