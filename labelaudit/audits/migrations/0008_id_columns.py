"""A row id is a list of columns."""

from typing import Any

from django.db import migrations, models


def list_ids(apps: Any, schema_editor: Any) -> None:
    holders = {"Dataset": ("roles", "proposal"), "Run": ("roles",), "Analysis": ("request",)}
    for model, fields in holders.items():
        stored = apps.get_model("audits", model).objects
        for field in fields:
            for pk, record in list(stored.values_list("pk", field)):
                if roles := record if field == "roles" else (record or {}).get("roles"):
                    roles["id"] = [roles["id"]] if roles.get("id") else []
                    stored.filter(pk=pk).update(**{field: record})
    image_sets = apps.get_model("audits", "ImageSet").objects
    for pk, name in list(image_sets.values_list("pk", "id_column")):
        image_sets.filter(pk=pk).update(id_columns=[name])


class Migration(migrations.Migration):
    dependencies = [("audits", "0007_sweep")]

    operations = [
        migrations.AddField("imageset", "id_columns", models.JSONField(default=list), preserve_default=False),
        migrations.RunPython(list_ids, migrations.RunPython.noop),
        migrations.RemoveField("imageset", "id_column"),
    ]
