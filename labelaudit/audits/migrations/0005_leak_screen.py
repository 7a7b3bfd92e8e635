from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("audits", "0004_without_sensor")]
    operations = [
        migrations.AddField("dataset", "verdicts", models.JSONField(default=list), preserve_default=False),
        migrations.AddField("run", "screening", models.JSONField(null=True)),
    ]
