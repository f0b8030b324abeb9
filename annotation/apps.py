from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import pre_delete


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation.counting import COUNT
        from annotation.joining import forget_participant_id
        from annotation.pipelines import IMPORT_TAGS, PREPARE_CAMPAIGN
        from annotation.review import withdraw_excluded_items
        from corpus.datasets.curation import items_excluded
        from jobs.kinds import JOB_KINDS

        JOB_KINDS.register(PREPARE_CAMPAIGN, IMPORT_TAGS, COUNT)
        items_excluded.connect(withdraw_excluded_items)
        pre_delete.connect(forget_participant_id, sender=settings.AUTH_USER_MODEL)
