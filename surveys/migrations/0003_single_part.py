"""A survey of 0.1.0 becomes a single part.

It gets no recorder: its experts were told that nobody on the panel would see their answers.
"""

from django.db import migrations
from django.db.models import F
from django.utils.html import linebreaks


def convert(apps, schema_editor):
    Survey, Assignment, Item = (apps.get_model("surveys", name) for name in ("Survey", "Assignment", "Item"))
    Assignment.objects.update(part_end=F("size"))
    Assignment.objects.filter(is_tiebreak=False, size__gt=0).update(parts=1)
    Assignment.objects.filter(state="handed_in", size__gt=0).update(handed_in=F("size"), parts_done=1)
    Survey.objects.filter(state="tiebreak").update(state="rating")
    for survey in Survey.objects.all():
        # Once ties were handed out, the experts of a larger panel had tiebreak assignments too.
        panel = survey.assignments.exclude(state="replaced")
        experts = panel.filter(is_tiebreak=False).values("expert")
        tiebreakers = panel.filter(is_tiebreak=True)
        named = tiebreakers.filter(size=0).first() or tiebreakers.exclude(expert__in=experts).first()
        survey.tiebreaker_id = named.expert_id if named else None
        survey.instructions = survey.instructions and linebreaks(survey.instructions, autoescape=True)
        survey.has_images = survey.items.filter(images__isnull=False).exists()
        survey.save(update_fields=["tiebreaker", "instructions", "has_images"])
    unresolved = Item.objects.filter(decisions__outcome="unresolved")
    unresolved.exclude(decisions__outcome="unanswered").update(is_unresolved=True)


class Migration(migrations.Migration):
    dependencies = [("surveys", "0002_parts")]
    operations = [migrations.RunPython(convert, migrations.RunPython.noop)]
