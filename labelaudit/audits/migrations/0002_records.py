import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

CASCADE = django.db.models.deletion.CASCADE


def key():
    return models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


def filled(model, name, value):
    return migrations.AddField(model, name, models.JSONField(default=value), preserve_default=False)


class Migration(migrations.Migration):
    dependencies = [("audits", "0001_initial")]

    operations = [
        migrations.AddField("dataset", "reading", models.PositiveIntegerField(default=1)),
        *(
            migrations.AddField("dataset", name, models.JSONField(null=True))
            for name in ("problem", "preview", "proposal")
        ),
        *(migrations.AddField("run", name, models.JSONField(null=True)) for name in ("flags", "sent")),
        filled("dataset", "input", dict),
        filled("run", "input", dict),
        filled("run", "goals", dict),
        filled("run", "summaries", list),
        migrations.AddField("run", "notified", models.JSONField(default=list)),
        migrations.AlterField("dataset", "display", models.JSONField()),
        migrations.AlterField("dataset", "read_options", models.JSONField()),
        migrations.AlterField("run", "method", models.CharField(max_length=10)),
        migrations.AlterField("run", "seed", models.PositiveBigIntegerField()),
        migrations.AlterField("run", "controls", models.PositiveIntegerField()),
        migrations.AlterField("run", "repeat_percent", models.PositiveSmallIntegerField()),
        migrations.CreateModel(
            "ImageSet",
            [
                ("id", key()),
                ("dataset", models.ForeignKey("audits.dataset", CASCADE, related_name="image_sets")),
                ("id_column", models.TextField()),
                ("summary", models.JSONField(null=True)),
                ("error", models.TextField(blank=True)),
            ],
            {"ordering": ["id"]},
        ),
        migrations.CreateModel(
            "Analysis",
            [
                ("id", key()),
                ("dataset", models.ForeignKey("audits.dataset", CASCADE, related_name="analyses")),
                ("run", models.ForeignKey("audits.run", CASCADE, null=True, related_name="analyses")),
                ("kind", models.CharField(max_length=30)),
                ("key", models.CharField(blank=True, max_length=100)),
                ("request", models.JSONField()),
                ("result", models.JSONField(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="running",
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished", models.DateTimeField(null=True)),
            ],
            {"ordering": ["-id"]},
        ),
    ]
