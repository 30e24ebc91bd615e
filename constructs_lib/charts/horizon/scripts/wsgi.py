"""Horizon's WSGI application, with the site's settings."""

from django.core.wsgi import get_wsgi_application

# The settings name this class. Importing it here gets its file shipped.
from constructs_lib.charts.horizon.scripts.cache import SealedCache as SealedCache
from constructs_lib.charts.horizon.scripts.settings import load_settings

load_settings()
application = get_wsgi_application()
