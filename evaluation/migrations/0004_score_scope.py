from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0003_scores_searches_and_submissions")]

    operations = [
        migrations.RemoveConstraint("score", "one_score_per_basis"),
        migrations.RenameField("score", "basis", "scope"),
        migrations.AddConstraint(
            "score",
            models.UniqueConstraint(
                fields=("dataset", "scope", "subject"), name="one_score_per_scope"
            ),
        ),
    ]
