from django.urls import include, path

from common.languages import script_catalogue
from picturable_server import views
from picturable_server.api import api

APPS = ("accounts", "jobs", "knowledge", "corpus", "annotation", "tagging", "evaluation")

urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", views.health, name="health"),
    path("healthz/all", views.full_health, name="full-health"),
    path("translations/<slug:language>.js", script_catalogue, name="translations"),
    path("api/v1/", api.urls),
    *(path("", include(f"{app}.urls")) for app in APPS),
]
