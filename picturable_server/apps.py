from django.apps import AppConfig


class ServerConfig(AppConfig):
    name = "picturable_server"

    def ready(self) -> None:
        from picturable.celery import app

        # "Current" holds for one thread only, and the web server has several.
        app.set_default()
