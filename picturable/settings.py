"""Django's settings. docs/deployment.md lists the environment variables that they read."""

import gc
import os
import sqlite3
import sys
from pathlib import Path
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from picturable.home import prepared_home

env = environ.Env()

# By default, Python looks for garbage after every 700 new objects, and most are not garbage.
gc.set_threshold(50_000)


def _process_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # With more, the processes of `serve` could pass PostgreSQL's default of 100 connections.
    default = min(cores or 1, 12) if os.environ.get("DATABASE_URL") else cores or 1
    value = os.environ.get("PICTURABLE_PROCESSES") or str(default)
    if not value.isdecimal() or int(value) < 1:
        raise ImproperlyConfigured(f"PICTURABLE_PROCESSES must be 1 or more, not “{value}”.")
    return int(value)


def _seconds(name: str, default: float, minimum: float) -> float:
    value = os.environ.get(name) or str(default)
    if not value.replace(".", "", 1).isdecimal() or float(value) < minimum:
        raise ImproperlyConfigured(f"{name} must be {minimum} seconds or more, not “{value}”.")
    return float(value)


def _storage() -> dict[str, object]:
    if "://" not in STORAGE:
        # Overwriting is allowed because a retried step replaces the files of its first attempt.
        folder = {"location": Path(STORAGE).expanduser().resolve(), "allow_overwrite": True}
        return {"BACKEND": "common.storage.Folder", "OPTIONS": folder}
    address = urlsplit(STORAGE)
    if address.scheme != "s3" or not address.hostname or "@" in address.netloc:
        raise ImproperlyConfigured(
            "PICTURABLE_STORAGE must be a folder, or look like s3://BUCKET or s3://BUCKET/PREFIX."
        )
    bucket = {"bucket_name": address.netloc, "location": address.path.strip("/")}
    return {"BACKEND": "common.bucket.Bucket", "OPTIONS": bucket}


def _database() -> dict[str, object]:
    url = os.environ.get("DATABASE_URL")
    if not url:
        if sqlite3.sqlite_version_info < (3, 35):
            raise ImproperlyConfigured(
                f"This Python has SQLite {sqlite3.sqlite_version}, and Picturable needs 3.35. "
                "Use a newer Python, or set DATABASE_URL for PostgreSQL."
            )
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": HOME / "picturable.sqlite3",
            "OPTIONS": {
                "init_command": "PRAGMA journal_mode=WAL",
                # A deferred transaction that finds the lock taken fails at once, without waiting.
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
            },
        }
    if not url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured(
            "DATABASE_URL must look like postgres://USER:PASSWORD@HOST/NAME. "
            "Leave it unset for SQLite."
        )
    return dict(env.db_url_config(url))


try:
    HOME, _stored_key = prepared_home()
except OSError as error:
    raise ImproperlyConfigured(f"PICTURABLE_HOME cannot be used: {error}") from error
PROCESSES = _process_count()
SECRET_KEY = os.environ.get("PICTURABLE_SECRET_KEY") or _stored_key
DEBUG = env.bool("PICTURABLE_DEBUG", False)

DATABASES = {"default": _database() | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CELERY_BROKER_URL = os.environ.get("CELERY_BROKER_URL") or f"sqla+sqlite:///{HOME}/broker.sqlite3"
STORAGE = os.environ.get("PICTURABLE_STORAGE", "").rstrip("/") or str(HOME / "files")
# A worker that sends no heartbeat for this long loses its step to another worker.
SILENCE_SECONDS = _seconds("PICTURABLE_SILENCE", default=60, minimum=3)

FLICKR_API_KEY = os.environ.get("FLICKR_API_KEY", "")
FLICKR_API_URL = "https://api.flickr.com/services/rest/"

WIKIPEDIA_API_URL = "https://en.wikipedia.org/w/api.php"
CONTACT = os.environ.get("PICTURABLE_CONTACT", "")
CRAWL_PAUSE = _seconds("PICTURABLE_CRAWL_PAUSE", default=1, minimum=0)
PRIVATE_HOSTS = os.environ.get("PICTURABLE_PRIVATE_HOSTS", "").lower().replace(",", " ").split()

# The address at which people reach this installation, if it is not the loopback one.
PUBLIC_URL = os.environ.get("PICTURABLE_URL", "").rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if PUBLIC_URL:
    _public = urlsplit(PUBLIC_URL)
    if _public.scheme not in ("http", "https") or not _public.hostname or _public.path:
        raise ImproperlyConfigured("PICTURABLE_URL must look like https://tags.example.org.")
    ALLOWED_HOSTS.append(_public.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    # Browsers' HSTS preload lists require a year or more, so 30 days cannot commit a host to HTTPS
    # permanently.
    SECURE_HSTS_SECONDS = 30 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "picturable_server",
    "evaluation",
    "tagging",
    "annotation",
    "corpus",
    "knowledge",
    "jobs",
    "accounts",
    "common",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "ninja",
]
MIDDLEWARE = [
    "common.middleware.explain_unknown_host",
    "common.middleware.assume_https_proxy",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "common.middleware.content_security_policy",
    "common.languages.browser_language",
    "common.middleware.refuse_nul",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "accounts.resending.once_per_form",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "common.middleware.ErrorPageMiddleware",
    "jobs.waiting.WaitingMiddleware",
]
# A form has room for the longest text: a million characters of four bytes, percent-encoded.
DATA_UPLOAD_MAX_MEMORY_SIZE = 13_000_000
ROOT_URLCONF = "picturable_server.urls"

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
# Cookies ignore the port, so the default names would clash with other local Django sites.
SESSION_COOKIE_NAME = "picturable_session"
CSRF_COOKIE_NAME = "picturable_csrf"

# Templates, static files and translations are inside the server's package in a wheel, and beside
# that package in a checkout.
_SERVER = Path(__file__).parents[1] / "picturable_server"
_ASSETS = _SERVER if (_SERVER / "templates").is_dir() else _SERVER.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "common.templatetags.charts",
                "common.templatetags.ui",
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "django.templatetags.static",
            ],
            "context_processors": [
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "django.template.context_processors.request",
            ],
        },
    }
]
FORM_RENDERER = "common.forms.Renderer"
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
STORAGES = {
    "default": _storage(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
# The languages of the pages that annotators see. The others are in English.
LANGUAGES = [
    ("en", "English"),
    ("ar", "Arabic"),
    ("zh-hans", "Chinese (simplified)"),
    ("fr", "French"),
    ("de", "German"),
    ("pl", "Polish"),
    ("pt", "Portuguese"),
    ("es", "Spanish"),
]
LOCALE_PATHS = [_ASSETS / "locale"]
LANGUAGE_COOKIE_NAME = "picturable_language"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "trafilatura": {"level": "ERROR"},
        # It warns whenever a request waits for a thread.
        "waitress.queue": {"level": "ERROR"},
        # In a terminal, a line for every request would scroll the link that signs in out of view.
        "picturable.access": {"level": "WARNING" if sys.stderr.isatty() else "INFO"},
    },
}
