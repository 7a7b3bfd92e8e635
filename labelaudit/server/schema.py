"""Keeps code and stored data in step: migrations cover the tables, the format version what is inside."""

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from labelaudit.jobs.models import StoredFormat
from labelaudit.jobs.sqlite import allow_shrinking
from pipelines.errors import InputError

# Raise this, in a migration that converts what is stored, when files or JSON fields change their layout.
FORMAT_VERSION = 2
NEWER_RELEASE = "This data was saved by a newer release of labelaudit. Upgrade labelaudit to open it."


def is_up_to_date() -> bool:
    """Whether every migration is applied. Raises for data that this release could misread."""
    executor = MigrationExecutor(connection)
    loader = executor.loader
    # 0.1.0 had django-axes, whose traces a migration removes.
    if any(name not in loader.graph.nodes and name[0] != "axes" for name in loader.applied_migrations):
        raise InputError(NEWER_RELEASE)
    if executor.migration_plan(loader.graph.leaf_nodes()):
        return False
    if StoredFormat.objects.filter(version__gt=FORMAT_VERSION).exists():
        raise InputError(NEWER_RELEASE)
    return True


def require_up_to_date() -> None:
    if not is_up_to_date():
        raise InputError(
            "The database is not set up. Check LABELAUDIT_HOME, or run `labelaudit serve` first."
        )


def migrate() -> None:
    if not is_up_to_date():
        call_command("migrate", interactive=False, verbosity=0)
    allow_shrinking()
