from django.apps import AppConfig


class KnowledgeConfig(AppConfig):
    name = "knowledge"
    # Tables, migrations and backups are stored under this label, so it cannot change.
    label = "language"

    def ready(self) -> None:
        from jobs.kinds import JOB_KINDS
        from knowledge.builds import BUILD

        JOB_KINDS.register(BUILD)
