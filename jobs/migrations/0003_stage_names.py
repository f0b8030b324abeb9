"""A job stores its stage by name, where it had the stage's position."""

from typing import Any

from django.db import migrations, models

PREPARING = ["analyse", "features"]
ANSWERING = ["train", "answer", "topics", "finish"]
# Each kind's stages, in the order that the stored positions refer to.
STAGES = {
    "import": ["read", "items", "analyse", "finish"],
    "crawl": ["read", "fetch", "analyse", "finish"],
    "survey": ["count"],
    "knowledge": ["download", "build", "tidy"],
    "campaign": ["analyse", "tasks", "open"],
    "import-tags": ["tags", "tidy"],
    "count-campaign": ["count"],
    "run": [*PREPARING, *ANSWERING],
    "search": [*PREPARING, "trials", "choose", *ANSWERING],
    "score": ["score", "test"],
}


def name_stages(apps: Any, schema_editor: Any) -> None:
    for kind, names in STAGES.items():
        jobs = apps.get_model("jobs", "Job").objects.filter(kind=kind)
        for position, name in enumerate(names):
            jobs.filter(stage_index=position).update(stage=name)
            jobs.filter(first_stage_index=position).update(first_stage=name)


class Migration(migrations.Migration):
    # The second of these renumbers the stages of runs, which must happen before they are named.
    dependencies = [("jobs", "0002_first_stage"), ("tagging", "0003_stages_of_a_run")]

    operations = [
        migrations.AddField("job", "stage", models.CharField(default="", max_length=32)),
        migrations.AddField("job", "first_stage", models.CharField(default="", max_length=32)),
        migrations.RunPython(name_stages),
    ]
