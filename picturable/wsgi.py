import os

from django.core.wsgi import get_wsgi_application

from picturable.images.siglip import towers

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "picturable.settings")
application = get_wsgi_application()
towers.waits_for_downloads = False
