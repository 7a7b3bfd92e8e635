from django.db import migrations, models

OUTCOMES = ("agreed", "tiebreak", "median", "consensus", "unresolved", "unanswered")


class Migration(migrations.Migration):
    dependencies = [("surveys", "0004_sweep")]

    operations = [
        migrations.AlterField(
            "decision",
            "outcome",
            models.CharField(choices=[(each, each) for each in OUTCOMES], max_length=10),
        ),
    ]
