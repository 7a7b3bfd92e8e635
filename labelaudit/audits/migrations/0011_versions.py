from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("audits", "0010_other_visits"),
    ]

    operations = [
        migrations.AddField(
            model_name="dataset",
            name="lineage",
            field=models.PositiveBigIntegerField(db_index=True, null=True),
        ),
        migrations.AddField(
            model_name="dataset",
            name="version",
            field=models.PositiveIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="run",
            name="carried",
            field=models.JSONField(null=True),
        ),
    ]
