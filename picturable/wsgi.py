import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from picturable.text.keys import key

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "picturable.settings")
application = get_wsgi_application()

# Loads the views and the lemma table before the server forks, so no visitor waits for them.
reverse("home")
key("pictures")
# What is loaded by now stays for good, so the garbage collector need not walk it again.
gc.freeze()
