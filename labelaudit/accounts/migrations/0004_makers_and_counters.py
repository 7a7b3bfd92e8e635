"""Says who made the open links, and puts django-allauth's counters in place of those of django-axes."""

from django.core.management import call_command
from django.db import migrations
from django.db.migrations.recorder import MigrationRecorder


def name_makers(apps, schema_editor):
    """Who made an older link is not known. If the inviter could have, it lasts only while they still can."""
    for link in apps.get_model("accounts", "Link").objects.filter(purpose="password").select_related("user"):
        person = link.user
        is_invited = person.last_login is None and person.password.startswith("!")
        if is_invited if person.is_admin else not person.joined.exists():
            link.made_by_id = person.invited_by_id
            link.save()


def replace_counters(apps, schema_editor):
    connection = schema_editor.connection
    call_command("createcachetable", "accounts_attempts", database=connection.alias, verbosity=0)
    # They hold typed usernames, which are sometimes passwords.
    for table in sorted(connection.introspection.table_names(), reverse=True):
        if table.startswith("axes_"):
            schema_editor.execute(schema_editor.sql_delete_table % {"table": schema_editor.quote_name(table)})
    MigrationRecorder(connection).migration_qs.filter(app="axes").delete()


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_access_log")]

    operations = [
        migrations.RunPython(replace_counters, migrations.RunPython.noop),
        migrations.RunPython(name_makers, migrations.RunPython.noop),
    ]
