from django.db import migrations, models


def id_field():
    return models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


class Migration(migrations.Migration):
    dependencies = [("jobs", "0003_only_work")]
    operations = [
        migrations.AddField("worker", "states", models.JSONField(default=dict)),
        migrations.CreateModel(
            "StoredFile",
            [
                ("id", id_field()),
                ("scope", models.CharField(db_index=True, max_length=200, null=True)),
                ("name", models.CharField(blank=True, max_length=300)),
                ("size", models.PositiveBigIntegerField(default=0)),
                ("expires_at", models.DateTimeField(db_index=True, null=True)),
            ],
            {
                "constraints": [
                    models.UniqueConstraint(fields=("scope", "name"), name="one_file_per_scope_and_name")
                ]
            },
        ),
        migrations.CreateModel(
            "Chunk",
            [
                ("id", id_field()),
                ("file", models.ForeignKey("jobs.storedfile", models.DO_NOTHING, related_name="chunks")),
                ("content", models.BinaryField()),
            ],
        ),
    ]
