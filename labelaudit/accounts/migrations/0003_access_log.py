import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_name_keys")]

    operations = [
        migrations.CreateModel(
            name="Access",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("time", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("actor", models.CharField(blank=True, max_length=150)),
                ("action", models.CharField(max_length=20)),
                ("detail", models.TextField(blank=True)),
                ("person", models.CharField(blank=True, max_length=150)),
                ("dataset", models.BigIntegerField(null=True)),
                ("owner", models.CharField(blank=True, max_length=150)),
                ("address", models.CharField(blank=True, max_length=45)),
            ],
        ),
        migrations.AddField("apitoken", "expires_at", models.DateTimeField(null=True)),
        migrations.AddField(
            "link",
            "made_by",
            models.ForeignKey(
                null=True, on_delete=models.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
    ]
