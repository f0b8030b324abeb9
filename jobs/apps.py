from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class JobsConfig(AppConfig):
    name = "jobs"

    def ready(self) -> None:
        from common.commands import command_starting
        from jobs.lifecycle import fail_abandoned

        autodiscover_modules("pipelines")
        # An installation that is only used from a shell has no worker to notice a killed command.
        command_starting.connect(fail_abandoned)
