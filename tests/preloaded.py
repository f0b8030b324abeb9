"""What every forked command finds loaded. Nothing here may read an installation's settings."""

import gc
import os
from importlib import import_module
from pkgutil import walk_packages

from picturable import formats

os.environ["OMP_NUM_THREADS"] = "1"

for module in (
    *("celery.app.base", "django.contrib.auth.hashers", "django.core.management", "django.test"),
    *("django.db.migrations.executor", "botocore.exceptions", "kombu.transport.sqlalchemy"),
    *("scipy.cluster.hierarchy", "scipy.fft", "scipy.special", "picturable.systems.catalogue"),
    *("aiohttp.web", "waitress.server", "celery.worker.consumer", "xgboost", "markdown_it"),
    *("django.contrib.auth.validators", "django.db.backends.sqlite3.base", "pyarrow.parquet"),
    *(module.name for module in walk_packages(formats.__path__, "picturable.formats.")),
    "tests.installations",
):
    import_module(module)
import_module("picturable.text.pipelines").pipeline("en")
import_module("picturable.text.detection").detect_language("A picture.")
import_module("picturable").key("pictures")
import_module("wordfreq").word_frequency("picture", "en")
gc.freeze()
