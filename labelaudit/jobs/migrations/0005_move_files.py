from django.db import migrations, transaction


def move_files(apps, schema_editor):
    """File by file, so that it needs little free space and carries on where it was interrupted."""
    old = apps.get_model("jobs", "FileChunk").objects
    for scope, name in list(old.filter(position=0).order_by("pk").values_list("scope", "name")):
        with transaction.atomic():
            file = apps.get_model("jobs", "StoredFile").objects.create(scope=scope, name=name)
            for pk in list(
                old.filter(scope=scope, name=name).order_by("position").values_list("pk", flat=True)
            ):
                content = old.get(pk=pk).content
                old.filter(pk=pk).delete()
                file.chunks.create(content=content)
                file.size += len(content)
            file.save()


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("jobs", "0004_stored_files")]
    operations = [migrations.RunPython(move_files, migrations.RunPython.noop)]
