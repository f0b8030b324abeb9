from django.apps import AppConfig


class ServerConfig(AppConfig):
    name = "picturable_server"

    def ready(self) -> None:
        from picturable.celery import app

        # Celery's current app is set per thread. The web server has several threads, so the app
        # must also be the default.
        app.set_default()
