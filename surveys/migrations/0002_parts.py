import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("surveys", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Consensus",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("choice", models.PositiveIntegerField(null=True)),
                ("reason", models.TextField()),
                ("given_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Example",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("number", models.PositiveSmallIntegerField()),
                ("webp", models.BinaryField()),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="assignment",
            name="one_assignment_a_stage",
        ),
        migrations.AddField(
            model_name="assignment",
            name="handed_in",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="assignment",
            name="is_pilot",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="assignment",
            name="part_end",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="assignment",
            name="parts",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="assignment",
            name="parts_done",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="item",
            name="is_pilot",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="item",
            name="is_unresolved",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="seat",
            name="part",
            field=models.PositiveIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="seat",
            name="viewing",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="survey",
            name="consensus_count",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="survey",
            name="has_images",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="survey",
            name="in_pilot",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="survey",
            name="recorder",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="survey",
            name="tiebreaker",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AlterField(
            model_name="decision",
            name="outcome",
            field=models.CharField(
                choices=[
                    ("agreed", "agreed"),
                    ("tiebreak", "tiebreak"),
                    ("consensus", "consensus"),
                    ("unresolved", "unresolved"),
                    ("unanswered", "unanswered"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="seat",
            name="role",
            field=models.PositiveSmallIntegerField(
                choices=[(0, "First"), (1, "Second"), (2, "Tiebreak"), (3, "Repeat"), (4, "Pilot")]
            ),
        ),
        migrations.AlterField(
            model_name="survey",
            name="state",
            field=models.CharField(
                choices=[("rating", "Rating"), ("finished", "Finished"), ("cancelled", "Cancelled")],
                default="rating",
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("is_unresolved", True)), fields=["survey"], name="unresolved_items"
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                fields=("survey", "expert", "is_tiebreak", "is_pilot"), name="one_assignment_a_stage"
            ),
        ),
        migrations.AddField(
            model_name="consensus",
            name="decision",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="consensuses",
                to="surveys.decision",
            ),
        ),
        migrations.AddField(
            model_name="consensus",
            name="expert",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="example",
            name="survey",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.DO_NOTHING, related_name="examples", to="surveys.survey"
            ),
        ),
    ]
