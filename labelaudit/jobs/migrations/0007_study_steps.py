"""A study's step now holds both methods, so the steps and summaries that 0.1.0 queued no longer fit."""

from django.db import migrations


def plan_studies_anew(apps, schema_editor):
    jobs = apps.get_model("jobs", "Job").objects
    outdated = jobs.filter(kind__in=["study-step", "study-summary"], state__in=["waiting", "running"])
    # The next sweep follows up on a study's first job, which queues what is missing.
    jobs.filter(kind="study", scope__in=outdated.values("scope")).update(then_due=True)
    outdated.delete()


class Migration(migrations.Migration):
    dependencies = [("jobs", "0006_without_file_chunks")]
    operations = [migrations.RunPython(plan_studies_anew, migrations.RunPython.noop)]
