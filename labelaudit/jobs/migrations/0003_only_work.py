from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_format_version"), ("audits", "0003_out_of_jobs")]
    operations = [migrations.RemoveField("job", "result"), migrations.RemoveField("job", "then")]
