import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from picturable.images.siglip import towers
from picturable.text.keys import key

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "picturable.settings")
application = get_wsgi_application()
towers.waits_for_downloads = False

# These calls load the views and the tables of lemmas before the server forks, so that no visitor
# waits for them.
reverse("home")
key("pictures")
# The objects loaded so far live as long as the process, so the garbage collector can skip them.
gc.freeze()
