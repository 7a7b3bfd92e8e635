from django.conf import settings
from django.db import models
from django.db.models.functions import Now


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

    name = models.CharField(max_length=300, primary_key=True)
    slots = models.JSONField()  # how many jobs it runs at once, by lane
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def alive(cls) -> models.QuerySet["Worker"]:
        return cls.objects.filter(seen_at__gt=Now() - settings.JOB_LEASE)


class FileChunk(models.Model):
    scope = models.CharField(max_length=200)
    name = models.CharField(max_length=300)
    position = models.PositiveIntegerField()
    content = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["scope", "name", "position"], name="one_chunk_per_position")
        ]

    def __str__(self) -> str:
        return f"chunk {self.position} of a file in {self.scope}"


class StoredFormat(models.Model):
    """The single row that says how files and JSON fields in this database are laid out."""

    version = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"format {self.version}"
