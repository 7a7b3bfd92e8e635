from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("surveys", "0003_single_part"),
    ]

    operations = [
        migrations.AddField(
            model_name="survey",
            name="announced",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="survey",
            name="changes",
            field=models.PositiveIntegerField(default=1),
        ),
    ]
