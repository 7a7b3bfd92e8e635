"""Datasets, what is made from them, and the log. Tables and arrays are files in each one's `scope`."""

from collections.abc import Sequence
from typing import Any, NoReturn

from django.conf import settings as site
from django.db import models
from django.urls import reverse
from django.utils import timezone

from labelaudit.audits.fields import record_field
from labelaudit.audits.records import FlagCounts, LiveYield, Problem, Screening, SentCounts, Verdict
from labelaudit.audits.requests import AnyRequest, AnyResult
from pipelines.audit.settings import CLASSIFIERS, FOLDS, OWN, TRAININGS, AuditSettings
from pipelines.audit.summary import LabelSummary
from pipelines.explain.counterfactuals.goal import Goal
from pipelines.inputs.images.summary import ImageSummary
from pipelines.inputs.kind import PlainColumns
from pipelines.inputs.kinds import Input
from pipelines.roles.facts import Preview
from pipelines.roles.record import Proposal, Roles
from pipelines.roles.trace_names import trace_of
from pipelines.tables.dictionary.record import Display, display_names
from pipelines.tables.options import ReadOptions
from pipelines.versions.record import CarriedCounts

# Up to these sizes a fold takes a second or two, and may share the quick lane with scoring and uploads.
QUICK_ROWS = 3000
QUICK_CELLS = 150_000

LONGEST_NAME = 200


class Dataset(models.Model):
    name = models.CharField(max_length=LONGEST_NAME)
    owner = models.ForeignKey(site.AUTH_USER_MODEL, models.PROTECT, related_name="datasets")
    shared_with = models.ManyToManyField(site.AUTH_USER_MODEL, related_name="shared_datasets")
    file_name = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)
    dictionary_name = models.CharField(max_length=255, blank=True, default="")  # of its file, if it has one
    rows = models.PositiveIntegerField(default=0)
    read_options: ReadOptions = record_field(ReadOptions, default=ReadOptions)
    reading = models.PositiveIntegerField(default=1)  # counts the times that the file was read
    # Reading ends with a problem, or else with a preview and a proposal.
    problem: Problem | None = record_field(Problem, null=True)
    preview: Preview | None = record_field(Preview, null=True)
    proposal: Proposal | None = record_field(Proposal, null=True)
    roles: Roles | None = record_field(Roles, null=True)  # null until the admin has confirmed them
    display: dict[str, Display] = record_field(dict[str, Display], default=dict)  # by column
    input: Input = record_field(Input, default=PlainColumns)
    verdicts: list[Verdict] = record_field(list[Verdict], default=list)
    created = models.DateTimeField(auto_now_add=True)
    # Of a later version, the id of the first. It is no foreign key, as it outlives that one's deletion.
    lineage = models.PositiveBigIntegerField(null=True, db_index=True)
    version = models.PositiveIntegerField(default=1)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("audits:dataset", args=[self.pk])

    @property
    def scope(self) -> str:
        return f"dataset/{self.pk}/"

    @property
    def state(self) -> str:
        if self.problem:
            return "question" if self.problem.choices else "failed"
        return "confirmed" if self.roles else "read" if self.proposal else "reading"

    @property
    def images(self) -> "ImageSet | None":
        """The set in use: the newest that passed its check."""
        return self.image_sets.filter(summary__isnull=False).last()

    @property
    def newest_matching(self) -> str:
        """That of the set which a survey would get, even if its check is still to come."""
        newest = self.usable_images().last()
        return newest.matching if newest else ""

    @property
    def display_names(self) -> dict[str, str]:
        return display_names(self.display)

    def title_of(self, column: str) -> str:
        return self.display.get(column, Display()).name or column

    def titles_of(self, columns: Sequence[str]) -> str:
        """For running text. A dictionary's names can hold commas."""
        titles = list(map(self.title_of, columns))
        return ("; " if any("," in title for title in titles) else ", ").join(titles)

    @property
    def uploader(self) -> str:
        """The log opens with the upload."""
        return self.events.values_list("actor", flat=True).first() or str(self.owner)

    @property
    def is_small(self) -> bool:
        return _is_quick(self.rows, len(self.preview.columns) if self.preview else 0)

    @property
    def has_trace(self) -> bool:
        """Whether it is a traced table of the labels that it audits."""
        labels, names = self.roles.labels if self.roles else (), self.preview.names if self.preview else ()
        return any("source" in trace_of(label, names) for label in labels)

    @property
    def has_history(self) -> bool:
        return self.version > 1 or self.has_trace

    @property
    def last_confirmed(self) -> "Dataset | None":
        """The version that this one takes its roles from and is compared with."""
        return self.earlier_versions().filter(roles__isnull=False).last()

    @property
    def newest_confirmed(self) -> "Dataset | None":
        return self if self.roles else self.last_confirmed

    def usable_images(self) -> models.QuerySet["ImageSet"]:
        """Oldest first, with those that are still being checked."""
        return self.image_sets.filter(error="")

    def versions(self) -> models.QuerySet["Dataset"]:
        """Oldest first, with this one."""
        first = self.lineage or self.pk
        return Dataset.objects.filter(models.Q(pk=first) | models.Q(lineage=first)).order_by("version")

    def earlier_versions(self) -> models.QuerySet["Dataset"]:
        return self.versions().filter(version__lt=self.version)

    def later_versions(self) -> models.QuerySet["Dataset"]:
        return self.versions().filter(version__gt=self.version)

    def audits_so_far(self) -> models.QuerySet["Run"]:
        """Of this version and the earlier ones, newest first."""
        return Run.objects.filter(
            dataset__in=self.versions().filter(version__lte=self.version), compared_with=None
        )

    def locked(self) -> "Dataset":
        """A fresh copy, held until the transaction ends, so that changes to one dataset happen in turn."""
        return Dataset.objects.select_for_update(no_key=True).get(pk=self.pk)


class ImageSet(models.Model):
    """An uploaded zip of images. Its check ends with a summary or an error."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="image_sets")
    id_columns: tuple[str, ...] = record_field(tuple[str, ...])
    summary: ImageSummary | None = record_field(ImageSummary, null=True)
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Image set {self.pk}"

    @property
    def scope(self) -> str:
        return f"dataset/{self.dataset_id}/images/{self.pk}/"

    @property
    def matching(self) -> str:
        """Differs whenever rows may have other images."""
        return f"{self.pk}/{'/'.join(self.id_columns)}"

    @property
    def is_pending(self) -> bool:
        return not (self.summary or self.error)


class Run(models.Model):
    class State(models.TextChoices):
        TRAINING = "training", "Training"
        APPROVAL = "approval", "Waiting for approval"
        REVIEWING = "reviewing", "With the experts"
        SCORING = "scoring", "Scoring"
        DONE = "done", "Done"
        FAILED = "failed", "Failed"
        CANCELLED = "cancelled", "Cancelled"

    ENDED = (State.DONE, State.FAILED, State.CANCELLED)

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="runs")
    number = models.PositiveIntegerField()  # counts within the dataset
    state = models.CharField(max_length=10, choices=State, default=State.TRAINING, db_index=True)
    error = models.TextField(blank=True)

    # A later round audits the corrected labels of `previous`.
    previous = models.OneToOneField("self", models.CASCADE, null=True, related_name="next_round")
    round = models.PositiveIntegerField(default=1)
    # A comparison has no survey: it borrows the folds, given labels and decisions of `compared_with`.
    compared_with = models.ForeignKey("self", models.CASCADE, null=True, related_name="comparisons")

    # Copied from the dataset at launch, so that editing the dataset cannot change a run.
    roles: Roles = record_field(Roles)
    input: Input = record_field(Input)

    method = models.CharField(max_length=10)
    classifier = models.CharField(max_length=10, default=AuditSettings.classifier)
    seed = models.PositiveBigIntegerField()
    budget = models.PositiveIntegerField(null=True)  # the most flagged rows to review
    controls = models.PositiveIntegerField()
    repeat_percent = models.PositiveSmallIntegerField()
    approved = models.BooleanField(default=True)
    other_visits = models.BooleanField(default=False)

    questions = models.JSONField(default=dict)  # label column -> its question
    instructions = models.TextField(blank=True)  # Markdown
    extra_classes = models.JSONField(default=dict)  # label column -> classes that the file lacks
    pilot = models.PositiveSmallIntegerField(null=True)  # its items
    experts = models.ManyToManyField(site.AUTH_USER_MODEL, related_name="+")
    tiebreaker = models.ForeignKey(site.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    rater_experts = models.JSONField(default=dict)  # original rater -> id of the same person's account
    # Not a foreign key: no relation may lead from a survey to anything that knows a label.
    survey_id = models.UUIDField(null=True, unique=True)

    notified = models.JSONField(default=list)  # "survey/7": that expert has had that mail
    due_at = models.DateTimeField(null=True)  # when to advance it, even if nothing has happened

    live_yield: LiveYield | None = record_field(LiveYield, null=True)
    consensus_seen = models.PositiveIntegerField(default=0)  # the survey's count of them, when last taken up
    is_outdated = models.BooleanField(default=False)  # a consensus came after `summaries`

    # Each is empty until its step is finished.
    carried: CarriedCounts | None = record_field(CarriedCounts, null=True)  # only of a first round
    flags: FlagCounts | None = record_field(FlagCounts, null=True)
    screening: Screening | None = record_field(Screening, null=True)
    sent: SentCounts | None = record_field(SentCounts, null=True)
    summaries: list[LabelSummary] = record_field(list[LabelSummary], default=list)  # by label column
    goals: dict[str, Goal] = record_field(dict[str, Goal], default=dict)  # counterfactuals', by label column

    launched_by = models.ForeignKey(site.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["dataset", "number"], name="one_run_per_number")]

    def __str__(self) -> str:
        return f"Run {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("audits:run", args=[self.pk])

    @property
    def scope(self) -> str:
        return f"dataset/{self.dataset_id}/run/{self.pk}/"

    @property
    def label_names(self) -> list[str]:
        return list(self.roles.labels)

    @property
    def label_titles(self) -> list[str]:
        return list(map(self.dataset.title_of, self.roles.labels))

    @property
    def settings(self) -> AuditSettings:
        return AuditSettings(
            self.method, self.seed, OWN if self.roles.probabilities else self.classifier, self.input
        )

    @property
    def trainings(self) -> tuple[str, ...]:
        return () if self.roles.probabilities else TRAININGS

    @property
    def fold_count(self) -> int:
        return 1 if self.roles.probabilities or self.roles.test_only else FOLDS

    @property
    def no_counterfactuals(self) -> str:
        """Why there are none, if so."""
        if self.roles.probabilities:
            return "They ask a model about changed rows, and the table has only your model's probabilities."
        if self.roles.test_only:
            return "They need a held-out model for every row, and this run audited only the test rows."
        return [*self.roles.contents, self.input][0].no_counterfactuals

    @property
    def model_name(self) -> str:
        return CLASSIFIERS[self.classifier]

    @property
    def is_small(self) -> bool:
        return _is_quick(self.dataset.rows, len(self.roles.features))

    @property
    def reviewed_run(self) -> "Run":
        """The run whose flags and survey this one is scored with."""
        return self.compared_with or self

    @property
    def carried_over(self) -> CarriedCounts | None:
        """What the audit took over before its first round, if anything."""
        counts = self.rounds()[0].carried
        return counts if counts and counts.carried else None

    @property
    def showed_images(self) -> bool:
        """A run that 0.1.0 made has no screening, and showed whatever was attached."""
        return bool(self.screening.items_with_images if self.screening else self.dataset.images)

    def panel(self) -> list[Any]:
        """The experts, and then any tiebreaker."""
        return [person for person in (*self.experts.all(), self.tiebreaker) if person]

    def rounds(self) -> list["Run"]:
        """The rounds up to and including this one, earliest first."""
        run = self.reviewed_run
        return [*(run.previous.rounds() if run.previous else []), run]

    def finished_comparisons(self) -> list["Run"]:
        return list(self.comparisons.filter(state=Run.State.DONE).order_by("number"))


class Analysis(models.Model):
    """Something that was asked of a dataset or of one of its runs: see requests.py."""

    class State(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="analyses")
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="analyses")
    kind = models.CharField(max_length=30)
    key = models.CharField(max_length=100, blank=True)
    request: Any = record_field(AnyRequest)
    result: Any = record_field(AnyResult, null=True)
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    error = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def scope(self) -> str:
        return f"dataset/{self.dataset_id}/analysis/{self.pk}/"

    @property
    def is_done(self) -> bool:
        return self.state == self.State.DONE


class Event(models.Model):
    """One line of a dataset's append-only log. It goes only when its dataset is deleted."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="events")
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="events")
    actor = models.CharField(max_length=254)  # text, so that renaming an account cannot rewrite the log
    action = models.TextField()
    time = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.actor} {self.action}"

    def save(self, *args: Any, **options: Any) -> None:
        options["force_insert"] = True
        super().save(*args, **options)

    def delete(self, *args: Any, **options: Any) -> NoReturn:
        raise TypeError("The log is append-only.")


def _is_quick(rows: int, columns: int) -> bool:
    return rows <= QUICK_ROWS and rows * columns <= QUICK_CELLS
