"""Names are compared by a stored key. Of accounts that share one, the oldest gets it."""

from django.db import migrations, models

from labelaudit.accounts.models import name_key


def store_keys(apps, schema_editor):
    users = apps.get_model("accounts", "User").objects
    oldest = {name_key(name): pk for pk, name in users.order_by("-pk").values_list("pk", "username")}
    for key, pk in oldest.items():
        users.filter(pk=pk).update(name_key=key)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]

    operations = [
        migrations.RemoveConstraint("user", "one_user_per_name"),
        migrations.AddField("user", "name_key", models.TextField(editable=False, null=True, unique=True)),
        migrations.RunPython(store_keys, migrations.RunPython.noop),
    ]
