from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("audits", "0005_leak_screen")]
    operations = [
        migrations.AddField("run", "extra_classes", models.JSONField(default=dict)),
        migrations.AddField("run", "pilot", models.PositiveSmallIntegerField(null=True)),
        migrations.AddField("run", "live_yield", models.JSONField(null=True)),
        migrations.AddField("run", "consensus_seen", models.PositiveIntegerField(default=0)),
        migrations.AddField("run", "is_outdated", models.BooleanField(default=False)),
    ]
