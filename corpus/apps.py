from django.apps import AppConfig


class CorpusConfig(AppConfig):
    name = "corpus"

    def ready(self) -> None:
        from common.commands import command_starting
        from corpus.crawling.jobs import CRAWL
        from corpus.datasets.deletion import DELETION
        from corpus.datasets.reanalysis import REANALYSIS
        from corpus.datasets.splits import SPLIT
        from corpus.datasets.surveys import SURVEY
        from corpus.ingest.jobs import IMPORT
        from corpus.ingest.sources import discard_stale_spools
        from corpus.photos.updating import ADDITION
        from jobs.kinds import JOB_KINDS

        JOB_KINDS.register(IMPORT, ADDITION, CRAWL, SURVEY, SPLIT, REANALYSIS, DELETION)
        command_starting.connect(discard_stale_spools)
