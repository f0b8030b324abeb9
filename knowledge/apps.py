from django.apps import AppConfig


class KnowledgeConfig(AppConfig):
    name = "knowledge"
    # Tables, migrations and backups are stored under this label, so it cannot change.
    label = "language"
