from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import pre_delete


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation.campaigns.jobs import DELETION, FREEZE, REPLACEMENT
        from annotation.campaigns.kinds import Judging, Tagging
        from annotation.campaigns.preparation import PREPARE_CAMPAIGN
        from annotation.models import CAMPAIGN_KINDS
        from annotation.people.joining import forget_participant_id
        from annotation.review.jobs import REVIEW
        from annotation.statistics.cache import COUNT
        from annotation.study.practice import settle_everyone
        from annotation.tag_files.jobs import IMPORT_TAGS
        from annotation.work.curation import follow_exclusions
        from common.panels import PANELS, Panel
        from corpus.datasets.exclusions import exclusions_changed
        from jobs.kinds import JOB_KINDS

        CAMPAIGN_KINDS.register(Tagging, Judging)
        JOB_KINDS.register(
            PREPARE_CAMPAIGN, IMPORT_TAGS, COUNT, REVIEW, FREEZE, REPLACEMENT, DELETION
        )
        PANELS.register(Panel("annotation/dataset_steps.html", slot="dataset"))
        exclusions_changed.connect(follow_exclusions)
        exclusions_changed.connect(settle_everyone)
        pre_delete.connect(forget_participant_id, sender=settings.AUTH_USER_MODEL)
