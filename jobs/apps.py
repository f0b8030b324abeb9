from django.apps import AppConfig


class JobsConfig(AppConfig):
    name = "jobs"

    def ready(self) -> None:
        from common.commands import command_starting
        from jobs.lifecycle import fail_abandoned

        # An installation that is only used from a shell has no worker to notice a killed command.
        command_starting.connect(fail_abandoned)
