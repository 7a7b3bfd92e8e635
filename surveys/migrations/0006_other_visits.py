from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("surveys", "0005_median"),
    ]

    operations = [
        migrations.AddField(
            model_name="item",
            name="visits",
            field=models.JSONField(null=True),
        ),
    ]
