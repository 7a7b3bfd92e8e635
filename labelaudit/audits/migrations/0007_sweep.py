from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("audits", "0006_parts"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="due_at",
            field=models.DateTimeField(null=True),
        ),
    ]
