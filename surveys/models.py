"""What experts see and say. Nothing here knows a given label, a score, or why an item was chosen.

The large tables use DO_NOTHING so that `lifecycle.delete_survey` empties each in one statement,
where a cascade would load every row first.
"""

from uuid import uuid4

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from surveys.records import Outcome


class Survey(models.Model):
    class State(models.TextChoices):
        RATING = "rating"
        FINISHED = "finished"
        CANCELLED = "cancelled"

    id = models.UUIDField(primary_key=True, default=uuid4)
    title = models.TextField()
    instructions = models.TextField(blank=True)  # HTML, made by instructions.py
    questions = models.JSONField()  # records.Question, as dictionaries
    columns = models.JSONField()  # records.Column, as dictionaries
    plots = models.JSONField()  # name, line names and vertical range, shared by every item
    sample_rate = models.FloatField(null=True)
    size = models.PositiveIntegerField()
    has_images = models.BooleanField(default=False)  # without any, an item needs no query for them
    state = models.CharField(max_length=10, choices=State, default=State.RATING)
    in_pilot = models.BooleanField(default=False)
    closed_early = models.BooleanField(default=False)  # the admin has stopped or closed it
    tiebreaker = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    # Who records the panel's consensus. Without one, no expert sees another's vote.
    recorder = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    consensus_count = models.PositiveIntegerField(default=0)
    # For announcements.py. Opening is the first change.
    changes = models.PositiveIntegerField(default=1)
    announced = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.title

    @property
    def orders(self) -> list[list[int]]:
        return [question.get("order", []) for question in self.questions]  # 0.1.0 stored none


class Example(models.Model):
    """An image in the instructions."""

    id = models.BigAutoField(primary_key=True)
    survey = models.ForeignKey(Survey, models.DO_NOTHING, related_name="examples")
    number = models.PositiveSmallIntegerField()  # from 1
    webp = models.BinaryField()

    def __str__(self) -> str:
        return f"Example {self.number}"


class Item(models.Model):
    id = models.BigAutoField(primary_key=True)
    survey = models.ForeignKey(Survey, models.DO_NOTHING, related_name="items", db_index=False)
    key = models.UUIDField()  # NewItem.id; never sent to a browser, where it would betray repeats
    values = models.JSONField()
    numbers = models.JSONField()
    signals = models.JSONField()  # for each of the survey's plots, the samples of each line
    visits = models.JSONField(null=True)  # made by visits.py
    barred = models.JSONField()
    is_pilot = models.BooleanField(db_default=False)
    # All its votes are in, and they left a question undecided. A consensus does not unset it.
    is_unresolved = models.BooleanField(db_default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["survey", "key"], name="one_item_per_key")]
        indexes = [models.Index(fields=["survey"], condition=Q(is_unresolved=True), name="unresolved_items")]

    def __str__(self) -> str:
        return str(self.key)


class Image(models.Model):
    id = models.BigAutoField(primary_key=True)
    item = models.ForeignKey(Item, models.DO_NOTHING, related_name="images", db_index=False)
    number = models.PositiveSmallIntegerField()  # from 1
    webp = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "number"], name="one_image_per_number")]

    def __str__(self) -> str:
        return f"Image {self.number}"


class Assignment(models.Model):
    """One expert's seats in the pilot, the survey proper or the tiebreaks, handed in part by part."""

    class State(models.TextChoices):
        WAITING = "waiting"  # for the pilot to end, or for ties
        OPEN = "open"
        HANDED_IN = "handed_in"
        REPLACED = "replaced"
        CLOSED = "closed"  # the survey ended first

    UNFINISHED = (State.WAITING, State.OPEN)

    id = models.UUIDField(primary_key=True, default=uuid4)
    survey = models.ForeignKey(Survey, models.DO_NOTHING, related_name="assignments")
    expert = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="assignments")
    is_tiebreak = models.BooleanField(default=False)
    is_pilot = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    created_at = models.DateTimeField(default=timezone.now)
    # Kept beside the seats so that no page has to count them.
    size = models.PositiveIntegerField(default=0)
    answered = models.PositiveIntegerField(default=0)
    handed_in = models.PositiveIntegerField(default=0)  # the seats up to this position are final
    part_end = models.PositiveIntegerField(default=0)  # and those after them, up to this one, are open
    parts_done = models.PositiveIntegerField(default=0)
    parts = models.PositiveIntegerField(default=0)  # 0 for tiebreaks, whose number nobody knows
    last_position = models.PositiveIntegerField(default=0)
    last_answer_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["survey", "expert", "is_tiebreak", "is_pilot"], name="one_assignment_a_stage"
            )
        ]

    def __str__(self) -> str:
        return str(self.id)

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN

    @property
    def open_positions(self) -> range:
        return range(self.handed_in + 1, self.part_end + 1)

    @property
    def part_size(self) -> int:
        return self.part_end - self.handed_in

    @property
    def part_answered(self) -> int:
        return self.answered - self.handed_in

    @property
    def part_remaining(self) -> int:
        return self.part_end - self.answered

    @property
    def part_name(self) -> str:
        """Empty where the survey is a single part."""
        if self.is_pilot:
            return "Pilot"
        if self.is_tiebreak:
            return "Further items"
        return f"Part {self.parts_done + 1:,} of {self.parts:,}" if self.parts > 1 else ""


class Seat(models.Model):
    """One showing of an item to an expert, with their current answer."""

    class Role(models.IntegerChoices):
        FIRST = 0
        SECOND = 1
        TIEBREAK = 2
        REPEAT = 3
        PILOT = 4

    id = models.BigAutoField(primary_key=True)
    assignment = models.ForeignKey(Assignment, models.DO_NOTHING, related_name="seats", db_index=False)
    item = models.ForeignKey(Item, models.DO_NOTHING, related_name="seats")
    role = models.PositiveSmallIntegerField(choices=Role)
    position = models.PositiveIntegerField()  # from 1, in the expert's own order
    part = models.PositiveIntegerField(db_default=0)  # the survey's, from 0; an expert may lack some
    choices = models.JSONField(null=True)  # NULL until answered
    note = models.TextField(blank=True, db_default="")
    viewing = models.UUIDField(null=True)  # the last to save or confirm the answer: see Answer.submission

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "position"], name="one_seat_per_position"),
            models.UniqueConstraint(
                fields=["item", "assignment"], condition=Q(role__lt=3), name="one_vote_per_expert_and_item"
            ),
        ]
        indexes = [
            models.Index(
                fields=["assignment", "position"], condition=Q(choices__isnull=True), name="unanswered_seats"
            )
        ]

    def __str__(self) -> str:
        return f"Item {self.position}"


class Answer(models.Model):
    """The history of a seat: rows are added and never changed."""

    id = models.BigAutoField(primary_key=True)
    seat = models.ForeignKey(Seat, models.DO_NOTHING, related_name="answers", db_index=False)
    choices = models.JSONField()
    note = models.TextField(blank=True)
    seconds = models.FloatField(null=True)
    # The browser names each viewing of an item and counts the edits in it. Together they tell a
    # duplicate, or a request that was overtaken on its way, from a change of mind.
    submission = models.UUIDField(null=True)
    revision = models.PositiveIntegerField(default=0)
    given_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["seat", "submission", "revision"], name="one_answer_a_revision")
        ]

    def __str__(self) -> str:
        return f"Answer {self.pk}"


class Decision(models.Model):
    """Made when the votes on its item are final."""

    id = models.BigAutoField(primary_key=True)
    item = models.ForeignKey(Item, models.DO_NOTHING, related_name="decisions", db_index=False)
    question = models.PositiveSmallIntegerField()
    choice = models.PositiveIntegerField(null=True)
    outcome = models.CharField(max_length=10, choices=[(outcome.value, outcome.value) for outcome in Outcome])

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "question"], name="one_decision_a_question")]

    def __str__(self) -> str:
        return self.outcome


class Consensus(models.Model):
    """The history of an unresolved question: rows are added and never changed."""

    id = models.BigAutoField(primary_key=True)
    decision = models.ForeignKey(Decision, models.DO_NOTHING, related_name="consensuses")
    expert = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    choice = models.PositiveIntegerField(null=True)  # NULL: the panel leaves it unresolved
    reason = models.TextField()
    given_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Consensus {self.pk}"
