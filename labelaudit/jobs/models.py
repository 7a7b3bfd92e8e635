from django.conf import settings
from django.db import models
from django.db.models.functions import Now

CHUNK_BYTES = 2**20


class Lane(models.TextChoices):
    """Each lane has worker processes of its own, so heavy jobs never hold up quick ones."""

    QUICK = "quick"
    HEAVY = "heavy"


class Job(models.Model):
    """Only work: what it makes is stored elsewhere. Times are the database's, as hosts' clocks can differ."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    PENDING = (State.WAITING, State.RUNNING)

    scope = models.CharField(max_length=200, db_index=True)
    key = models.CharField(max_length=300)
    title = models.TextField(blank=True)
    kind = models.CharField(max_length=200)  # a name in kinds.py
    params = models.JSONField(default=dict)
    lane = models.CharField(max_length=10, choices=Lane, default=Lane.QUICK)
    then_due = models.BooleanField(default=False, db_index=True)

    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    lease = models.UUIDField(null=True)
    lease_ends_at = models.DateTimeField(null=True)
    worker = models.CharField(max_length=300, blank=True)
    process_id = models.PositiveIntegerField(null=True)

    progress = models.FloatField(default=0)
    message = models.TextField(blank=True)
    error = models.TextField(blank=True)

    due_at = models.DateTimeField(db_default=Now())
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["scope", "key"], name="one_job_per_scope_and_key")]

    def __str__(self) -> str:
        return f"job {self.pk} ({self.kind})"

    @property
    def is_pending(self) -> bool:
        return self.state in self.PENDING

    def while_leased(self) -> models.QuerySet["Job"]:
        """This job's row, but only as long as the attempt that this object stands for is current."""
        return Job.objects.filter(pk=self.pk, state=self.State.RUNNING, lease=self.lease)


class Worker(models.Model):
    """A `labelaudit worker` process, as it last reported itself."""

    class LaneState(models.TextChoices):
        STARTING = "starting"
        READY = "ready"  # it has answered a message
        BROKEN = "broken"

    name = models.CharField(max_length=300, primary_key=True)
    slots = models.JSONField()  # how many jobs it runs at once, by lane
    states = models.JSONField(default=dict)  # by lane; one that is missing is starting
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name

    @property
    def broken_lanes(self) -> list[str]:
        return sorted(lane for lane, state in self.states.items() if state == self.LaneState.BROKEN)

    def working_slots(self, lane: str) -> int:
        return 0 if lane in self.broken_lanes else self.slots[lane]

    @classmethod
    def alive(cls) -> models.QuerySet["Worker"]:
        return cls.objects.filter(seen_at__gt=Now() - settings.JOB_LEASE)


class StoredFile(models.Model):
    """Apart from its content, which SQLite would write again if its name changed."""

    # Without a scope it is a draft until `expires_at`, and from then on waits to be erased.
    scope = models.CharField(max_length=200, null=True, db_index=True)  # noqa: DJ001
    name = models.CharField(max_length=300, blank=True)
    size = models.PositiveBigIntegerField(default=0)
    expires_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scope", "name"], name="one_file_per_scope_and_name")]

    def __str__(self) -> str:
        return f"file {self.pk}"


class Chunk(models.Model):
    """A file's chunks are in the order of their ids."""

    file = models.ForeignKey(StoredFile, models.DO_NOTHING, related_name="chunks")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"chunk {self.pk}"


class StoredFormat(models.Model):
    """The single row that says how files and JSON fields in this database are laid out."""

    version = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"format {self.version}"
