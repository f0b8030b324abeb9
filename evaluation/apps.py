from django.apps import AppConfig


class EvaluationConfig(AppConfig):
    name = "evaluation"

    def ready(self) -> None:
        from common.panels import PANELS, Panel
        from corpus.ingest.jobs import items_imported
        from evaluation.releases.importing import import_results
        from evaluation.scores.jobs import SCORE
        from evaluation.tuning.search import SEARCH
        from jobs.kinds import JOB_KINDS

        JOB_KINDS.register(SCORE, SEARCH)
        PANELS.register(Panel("evaluation/item_results.html", slot="item"))
        items_imported.connect(import_results)
