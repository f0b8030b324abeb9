from django.urls import path

from corpus.models import Gold, JudgmentSet
from corpus.views import datasets, golds, imports

urlpatterns = [
    path("datasets/", datasets.dataset_list, name="datasets"),
    path("datasets/<name:name>/statistics/", datasets.statistics, name="statistics"),
    path("datasets/<name:name>/statistics/count/", datasets.count_again, name="count-again"),
    path("datasets/<name:name>/export.zip", datasets.export_dataset, name="export-dataset"),
    path("datasets/<name:name>/delete/", datasets.delete_dataset, name="delete-dataset"),
    path("datasets/<name:name>/imports/", imports.imports, name="imports"),
    path("items/<int:pk>/language/", datasets.item_language, name="item-language"),
    path("pictures/<slug:digest>.jpeg", datasets.picture_file, {"rendition": "display"}, "picture"),
    path(
        "thumbnails/<slug:digest>.jpeg",
        datasets.picture_file,
        {"rendition": "thumbnail"},
        "thumbnail",
    ),
    path("datasets/<name:name>/golds/", golds.gold_list, name="golds"),
    path("golds/<int:pk>/", golds.gold_detail, name="gold"),
    path("golds/<int:pk>/tags.<slug:extension>", golds.export_gold, name="export-gold"),
    path("golds/<int:pk>/default/", golds.make_default, name="default-gold"),
    path("golds/<int:pk>/remove/", golds.remove, {"model": Gold}, "remove-gold"),
    path("judgments/<int:pk>/choose/", golds.choose_judgments, name="choose-judgments"),
    path("judgments/<int:pk>/remove/", golds.remove, {"model": JudgmentSet}, "remove-judgments"),
    path("imports/new/", imports.import_dataset, name="import"),
    path("imports/uploads/<int:pk>/", imports.preview, name="preview"),
    path("imports/crawl/", imports.crawl, name="crawl"),
    path("imports/crawl/wikipedia/", imports.crawl_wikipedia, name="crawl-wikipedia"),
    path("imports/<int:pk>/", imports.import_report, name="import-report"),
    path("imports/<int:pk>/undo/", imports.undo, name="undo-import"),
    path("imports/<int:pk>/rejected.csv", imports.rejected_rows, name="rejected-rows"),
]
