from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("audits", "0003_out_of_jobs")]
    operations = [migrations.RemoveField("dataset", "sensor"), migrations.RemoveField("run", "sensor")]
