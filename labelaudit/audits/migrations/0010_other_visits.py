from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("audits", "0009_dictionary"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="other_visits",
            field=models.BooleanField(default=False),
        ),
    ]
