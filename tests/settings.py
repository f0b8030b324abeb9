import atexit
import os
import shutil
import tempfile
from urllib.parse import urlsplit

TEST_HOME = os.environ["PICTURABLE_HOME"] = tempfile.mkdtemp(prefix="picturable-tests-")
os.environ.setdefault("PICTURABLE_TEST_SCRATCH", TEST_HOME)
os.environ.pop("PICTURABLE_URL", None)
# Tests delete stored files, so they must never meet those of a real installation.
os.environ.pop("PICTURABLE_STORAGE", None)
os.environ["PICTURABLE_SIGHT"] = "off"
# As in a command: a library's threads would only compete with the other test processes.
os.environ.setdefault("OMP_NUM_THREADS", "1")
atexit.register(shutil.rmtree, TEST_HOME, ignore_errors=True)

# Test processes that run side by side each take a Redis database, or their workers would meet.
_broker = urlsplit(os.environ.get("CELERY_BROKER_URL", ""))
if _broker.scheme == "redis":
    _number = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")) + 1
    os.environ["CELERY_BROKER_URL"] = _broker._replace(path=f"/{_number}").geturl()

from picturable.settings import *  # noqa: E402, F403
from picturable.settings import DATABASES, HOME  # noqa: E402

PROCESSES = 1
CRAWL_PAUSE = 0
# Otherwise each test's client would list every static file.
WHITENOISE_AUTOREFRESH = True
# No test may reach the real one.
WIKIPEDIA_API_URL = ""
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
DATABASES["default"]["CONN_MAX_AGE"] = 0
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that threads contend for it as real processes do.
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}
    # It need not outlive a power cut, so no test waits for the disk.
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
