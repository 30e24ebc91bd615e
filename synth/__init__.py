"""The `oscdk` command."""
