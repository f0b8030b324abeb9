from django.urls import include, path

from evaluation.views import editing, leaderboard, releases, runs, submissions, tuning

_dataset_patterns = [
    path("leaderboard/", leaderboard.leaderboard_page, name="leaderboard"),
    path("leaderboard.<slug:extension>", leaderboard.leaderboard_file, name="leaderboard-file"),
    path("leaderboard/rules/", leaderboard.rules, name="leaderboard-rules"),
    path("release.zip", releases.download_release, name="release"),
    path("submit/", submissions.submit, name="submit"),
    path("inputs/<slug:split>.zip", submissions.download_inputs, name="inputs"),
    path("runs/tuning/", tuning.tuning_page, name="tuning"),
]

urlpatterns = [
    path("datasets/<name:name>/", include(_dataset_patterns)),
    path("runs/<int:pk>/", runs.run_detail, name="run"),
    path("runs/<int:pk>/against/<int:other_pk>/", runs.compare, name="compare"),
    path("runs/<int:pk>/scores.csv", runs.export_scores, name="export-scores"),
    path("runs/<int:pk>/rename/", editing.rename_run, name="rename-run"),
    path("runs/<int:pk>/remove/", editing.remove_run, name="remove-run"),
    path("runs/<int:pk>/choose/", editing.choose_run, name="choose-run"),
    path("runs/<int:pk>/search/", tuning.search_detail, name="search"),
]
