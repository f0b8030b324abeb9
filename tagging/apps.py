from django.apps import AppConfig
from django.db.models.signals import pre_delete


class TaggingConfig(AppConfig):
    name = "tagging"

    def ready(self) -> None:
        from common.panels import PANELS, Panel
        from corpus.datasets.languages import languages_changed
        from corpus.ingest.jobs import items_imported
        from corpus.ingest.undo import import_being_undone
        from corpus.orders import ITEM_ORDERS
        from corpus.photos.identity import items_inherit
        from corpus.photos.metadata import metadata_stored
        from corpus.tag_sources import TAG_SOURCES
        from jobs.kinds import JOB_KINDS
        from tagging.corrections.rounds import SUGGEST
        from tagging.corrections.rows import inherit_corrections, record_edits_in_files
        from tagging.corrections.suggestions import suggest_for_uploaded_photographs
        from tagging.disagreement import BY_DISAGREEMENT
        from tagging.predict.picture_searches import SEARCH
        from tagging.rekeying import update_keys
        from tagging.runs.imports import refuse_undo_of_used_items
        from tagging.runs.jobs import RUN
        from tagging.runs.model_storage import delete_models
        from tagging.runs.tag_source import RUN_TAGS
        from tagging.syncing.jobs import SYNC

        JOB_KINDS.register(RUN, SUGGEST, SEARCH, SYNC)
        ITEM_ORDERS.register(BY_DISAGREEMENT)
        TAG_SOURCES.register(RUN_TAGS)
        PANELS.register(Panel("tagging/item_topics.html", slot="item"))
        PANELS.register(Panel("tagging/freeze_corrections.html", slot="golds"))
        items_imported.connect(suggest_for_uploaded_photographs)
        pre_delete.connect(delete_models, sender="corpus.Dataset")
        import_being_undone.connect(refuse_undo_of_used_items)
        items_inherit.connect(inherit_corrections)
        metadata_stored.connect(record_edits_in_files)
        languages_changed.connect(update_keys)
