from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("audits", "0008_id_columns")]

    operations = [
        migrations.AddField(
            "dataset", "dictionary_name", models.CharField(blank=True, default="", max_length=255)
        )
    ]
