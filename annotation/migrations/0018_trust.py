import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import annotation.models.campaigns


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0017_earlier_withdrawals"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="campaign",
            options={"ordering": ["-pk"], "verbose_name": "campaign"},
        ),
        migrations.AddField(
            model_name="assignment",
            name="exclusion",
            field=models.CharField(
                blank=True,
                choices=[("answer", "Answer"), ("person", "Person")],
                db_default="",
                max_length=8,
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="exclusion_reason",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.AddField(
            model_name="assignment",
            name="has_pasted",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="campaign",
            name="declined_code",
            field=models.CharField(
                blank=True, default="", max_length=100, verbose_name="code for declining"
            ),
        ),
        migrations.AddField(
            model_name="campaign",
            name="failed_practice_code",
            field=models.CharField(
                blank=True, default="", max_length=100, verbose_name="code for failing the practice"
            ),
        ),
        migrations.AddField(
            model_name="campaign",
            name="full_code",
            field=models.CharField(
                blank=True, default="", max_length=100, verbose_name="code for finding no picture"
            ),
        ),
        migrations.AddField(
            model_name="campaign",
            name="max_failed_checks",
            field=models.PositiveSmallIntegerField(
                blank=True,
                help_text="They are paid for what they did. Leave empty to stop nobody.",
                null=True,
                validators=[
                    annotation.models.campaigns.validate_finite,
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(100),
                ],
                verbose_name="failed checks that stop a person",
            ),
        ),
        migrations.AddField(
            model_name="campaign",
            name="not_copied",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="campaign",
            name="page_language",
            field=models.CharField(
                blank=True,
                choices=annotation.models.campaigns._page_languages,
                default="",
                help_text="The translations are model-made. Your own texts are shown as you wrote them.",
                max_length=16,
                verbose_name="language of the pages",
            ),
        ),
        migrations.AddField(
            model_name="campaign",
            name="size",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="campaign",
            name="stopped_code",
            field=models.CharField(
                blank=True, default="", max_length=100, verbose_name="code for being stopped"
            ),
        ),
        migrations.AddField(
            model_name="campaign",
            name="withdrawn_code",
            field=models.CharField(
                blank=True, default="", max_length=100, verbose_name="code for withdrawing"
            ),
        ),
        migrations.AddField(
            model_name="enrolment",
            name="cleared_signs",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="enrolment",
            name="exclusion_reason",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="enrolment",
            name="forgiven_checks",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="enrolment",
            name="is_stopped",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="enrolment",
            name="paid_steps",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="participation",
            name="is_listed",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="participation",
            name="found_no_picture",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="practiceanswer",
            name="tries",
            field=models.PositiveSmallIntegerField(default=2),
        ),
        migrations.AddField(
            model_name="storedrecord",
            name="has_signs",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="campaign",
            name="cap",
            field=models.PositiveIntegerField(
                blank=True,
                help_text="A crowd link with a completion code needs a cap.",
                null=True,
                validators=[django.core.validators.MinValueValidator(1)],
                verbose_name="most pictures per person",
            ),
        ),
        migrations.AlterField(
            model_name="campaign",
            name="check_every",
            field=models.PositiveSmallIntegerField(
                default=10,
                help_text="If there are check items, one picture in this many is a check, at a random place.",
                validators=[
                    annotation.models.campaigns.validate_finite,
                    django.core.validators.MinValueValidator(2),
                    django.core.validators.MaxValueValidator(1000),
                ],
            ),
        ),
        migrations.AlterField(
            model_name="campaign",
            name="decline_url",
            field=models.CharField(
                blank=True,
                default="",
                help_text="For someone who leaves without finishing.",
                max_length=500,
                validators=[django.core.validators.URLValidator(["http", "https"])],
                verbose_name="return address",
            ),
        ),
        migrations.AlterField(
            model_name="campaign",
            name="pay_rate",
            field=models.DecimalField(
                blank=True,
                decimal_places=3,
                help_text="In your currency, for all work that is not rejected, past work too. A practice picture or a questionnaire is paid as one picture.",
                max_digits=9,
                null=True,
                validators=[django.core.validators.MinValueValidator(0)],
            ),
        ),
        migrations.CreateModel(
            name="Payment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("amount", models.DecimalField(decimal_places=2, max_digits=15)),
                ("reward", models.DecimalField(decimal_places=2, max_digits=9, null=True)),
                ("recorded_at", models.DateTimeField()),
                (
                    "annotator",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.annotator",
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="payments",
                        to="annotation.campaign",
                    ),
                ),
                (
                    "participation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.participation",
                    ),
                ),
            ],
        ),
    ]
