from django.urls import path

from tagging.views import checking, corrections, gallery, items, predict, runs, topics

urlpatterns = [
    path("datasets/<name:name>/runs/", runs.run_list, name="runs"),
    path("golds/<int:pk>/experiment/", runs.start_experiment, name="start-experiment"),
    path("runs/<int:pk>/answers/", runs.run_answers, name="run-answers"),
    path("runs/<int:pk>/tags.jsonl", runs.export_run, name="export-run"),
    path("runs/<int:pk>/tags.csv", runs.export_run, {"extension": "csv"}, "export-run-csv"),
    path("runs/<int:pk>/sidecars.zip", runs.export_run, {"extension": "zip"}, "export-sidecars"),
    path("runs/<int:pk>/apply/", runs.apply_run, name="apply-run"),
    path("datasets/<name:name>/", gallery.gallery, name="dataset"),
    path("datasets/<name:name>/exclude/", gallery.exclude_items, name="exclude-items"),
    path("items/<int:pk>/", items.item_detail, name="item"),
    path("datasets/<name:name>/tags/change/", corrections.change_many, name="change-tags"),
    path("datasets/<name:name>/tags/undo/<int:pk>/", corrections.undo, name="undo-correction"),
    path(
        "datasets/<name:name>/tags/redo/<int:pk>/",
        corrections.undo,
        {"is_undone": False},
        "redo-correction",
    ),
    path("datasets/<name:name>/tags/rename/", corrections.rename, name="rename-tag"),
    path("datasets/<name:name>/tags/sync/", corrections.sync_folder, name="sync-folder"),
    path("datasets/<name:name>/tags/freeze/", corrections.freeze, name="freeze-corrections"),
    path("datasets/<name:name>/tags/terms.json", corrections.matching_terms, name="matching-terms"),
    path(
        "datasets/<name:name>/tags.jsonl",
        corrections.export_tags,
        {"extension": "jsonl"},
        "export-dataset-tags",
    ),
    path(
        "datasets/<name:name>/sidecars.zip",
        corrections.export_tags,
        {"extension": "zip"},
        "export-tag-sidecars",
    ),
    path("items/<int:pk>/tags/", checking.check_item, name="item-tags"),
    path("try/", predict.try_it, name="try"),
    path("runs/<int:pk>/topics/", topics.topic_list, name="topics"),
    path("runs/<int:pk>/topics/<int:number>/", topics.topic_detail, name="topic"),
    path("datasets/<name:name>/illustrate/", predict.illustrate, name="illustrate"),
]
