"""OpenStack Alarming."""
