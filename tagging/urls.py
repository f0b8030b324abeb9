from django.urls import path

from tagging.views import predict, runs, topics

urlpatterns = [
    path("datasets/<name:name>/runs/", runs.run_list, name="runs"),
    path("golds/<int:pk>/experiment/", runs.start_experiment, name="start-experiment"),
    path("runs/<int:pk>/answers/", runs.run_answers, name="run-answers"),
    path("runs/<int:pk>/tags.jsonl", runs.export_run, name="export-run"),
    path("runs/<int:pk>/tags.csv", runs.export_run, {"extension": "csv"}, "export-run-csv"),
    path("runs/<int:pk>/sidecars.zip", runs.export_run, {"extension": "zip"}, "export-sidecars"),
    path("runs/<int:pk>/apply/", runs.apply_run, name="apply-run"),
    path("try/", predict.try_it, name="try"),
    path("runs/<int:pk>/topics/", topics.topic_list, name="topics"),
    path("runs/<int:pk>/topics/<int:number>/", topics.topic_detail, name="topic"),
    path("datasets/<name:name>/illustrate/", predict.illustrate, name="illustrate"),
]
