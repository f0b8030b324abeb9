from django.apps import AppConfig


class CorpusConfig(AppConfig):
    name = "corpus"

    def ready(self) -> None:
        from corpus.pipelines import CRAWL, IMPORT, SURVEY
        from jobs.kinds import JOB_KINDS

        JOB_KINDS.register(IMPORT, CRAWL, SURVEY)
