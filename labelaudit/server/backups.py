"""A backup is a zip of JSON lines, one member a table, so it moves between SQLite and PostgreSQL."""

import json
import os
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.apps.registry import Apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import BinaryField, Field, Model, Q
from pydantic import BaseModel

from labelaudit.jobs.erasing import erase_discarded
from labelaudit.server.schema import FORMAT_VERSION, NEWER_RELEASE, is_up_to_date, migrate
from pipelines.errors import InputError

# Sessions stay out: their keys would open accounts to anyone who reads a backup.
SAVED_APPS = ("accounts", "audits", "jobs", "mfa", "socialaccount", "surveys")
# So do drafts, and deleted files that are not erased yet.
SAVED_ROWS = {"jobs.StoredFile": Q(scope__isnull=False), "jobs.Chunk": Q(file__scope__isnull=False)}
MANIFEST = "manifest.json"
BYTES_PER_INSERT = 2**21


class Manifest(BaseModel):
    format: int
    migrations: dict[str, str]  # the last of each app
    rows: dict[str, int] = {}  # by table


def back_up(path: Path) -> int:
    """Safe while the server runs. Returns the number of rows saved."""
    if path.exists():
        raise InputError(f"{path} exists already. Choose another name.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    is_current = is_up_to_date()  # refuses a newer release's data; older data is saved as it is
    loader = MigrationLoader(connection)
    # Sorted, so each app ends up with its last one.
    migrations = {app: name for app, name in sorted(loader.applied_migrations) if app in SAVED_APPS}
    if not migrations:
        raise InputError("There is no data to back up here. Check LABELAUDIT_HOME or DATABASE_URL.")
    with TemporaryDirectory(dir=path.parent, prefix=".unfinished-") as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive, _snapshot():
                rows = {
                    model._meta.db_table: _write_table(archive, model)
                    for model in _saved_models(_apps_as_of(migrations))
                }
                manifest = Manifest(format=FORMAT_VERSION, migrations=migrations, rows=rows)
                archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
            os.fsync(file.fileno())
        draft.rename(path)
    if is_current:
        erase_discarded()  # what was deleted meanwhile had to wait for this
    return sum(rows.values())


def restore(path: Path) -> int:
    """All or nothing, into an installation without accounts. Returns the number of rows loaded."""
    with path.open("rb") as file:
        archive, manifest = open_checked(file, path)
        known = MigrationLoader(None).graph.nodes
        if manifest.format > FORMAT_VERSION or not manifest.migrations.items() <= known.keys():
            raise InputError(NEWER_RELEASE)
        apps = _apps_as_of(manifest.migrations)
        _refuse_to_overwrite(apps)
        # Load into the tables as they were then; the usual migrations bring them up to date.
        for app, name in manifest.migrations.items():
            call_command("migrate", app, name, verbosity=0)
        _load_tables(archive, _saved_models(apps))
    migrate()
    return sum(manifest.rows.values())


def open_checked(file: IO[bytes], path: Path) -> tuple[ZipFile, Manifest]:
    """Checksums come at the end of each member, so all is read once before any of it is believed."""
    try:
        archive = ZipFile(file)
        manifest = Manifest.model_validate_json(archive.read(MANIFEST))
        for table in manifest.rows:
            with archive.open(f"{table}.jsonl") as member:
                while member.read(BYTES_PER_INSERT):
                    pass
    except Exception as error:  # a wrong bit can look like encryption, another compression, a negative size
        raise InputError(f"{path} is damaged or is not a labelaudit backup. Nothing was loaded.") from error
    return archive, manifest


def _apps_as_of(migrations: dict[str, str]) -> Apps:
    return MigrationLoader(None).project_state(list(migrations.items())).apps  # type: ignore[arg-type]


def _saved_models(apps: Apps) -> list[type[Model]]:
    models = apps.get_models(include_auto_created=True)
    return [m for m in models if m._meta.app_label in SAVED_APPS and m._meta.label != "jobs.Worker"]


@contextmanager
def _snapshot() -> Iterator[None]:
    """One moment's view. `atomic()` would not give that on PostgreSQL, and would block answers on SQLite."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _write_table(archive: ZipFile, model: type[Model]) -> int:
    holds_files = any(isinstance(field, BinaryField) for field in model._meta.concrete_fields)
    saved = model._base_manager.filter(SAVED_ROWS.get(model._meta.label, Q()))
    rows = saved.order_by("pk").values().iterator(16 if holds_files else 2000)
    count = 0
    with archive.open(f"{model._meta.db_table}.jsonl", "w", force_zip64=True) as member:
        for row in rows:
            member.write(json.dumps(row, default=_as_text).encode() + b"\n")
            count += 1
    return count


def _as_text(value: object) -> str:
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _refuse_to_overwrite(apps: Apps) -> None:
    users = apps.get_model(settings.AUTH_USER_MODEL)
    if users._meta.db_table in connection.introspection.table_names() and users._base_manager.exists():
        raise InputError("This installation is in use. Restore into a new LABELAUDIT_HOME or database.")


@transaction.atomic
def _load_tables(archive: ZipFile, models: list[type[Model]]) -> None:
    for model in models:
        model._base_manager.all().delete()  # what migrating and a first start have put there
    for model in models:
        with archive.open(f"{model._meta.db_table}.jsonl") as member:
            _read_table(member, model)
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _read_table(member: IO[bytes], model: type[Model]) -> None:
    fields: dict[str, Field | Any] = {field.attname: field for field in model._meta.concrete_fields}
    for field in fields.values():
        field.auto_now = field.auto_now_add = False  # type: ignore[union-attr]  # keep the saved times
    while lines := member.readlines(BYTES_PER_INSERT):
        rows = ({name: fields[name].to_python(v) for name, v in json.loads(line).items()} for line in lines)
        model._base_manager.bulk_create((model(**row) for row in rows), batch_size=1000)
