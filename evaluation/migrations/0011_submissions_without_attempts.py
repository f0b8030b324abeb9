from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0010_rows_and_attempts")]

    operations = [
        migrations.RemoveField(model_name="submission", name="is_on_hidden_test"),
        migrations.DeleteModel(name="RemovedSubmission"),
    ]
