import io
import json
from random import Random
from zipfile import ZipFile

import pytest
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.apps import apps
from django.core.management import call_command
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from labelaudit.accounts.models import User
from labelaudit.audits.datasets.actions import create_dataset
from labelaudit.jobs import files
from labelaudit.jobs.models import StoredFile, StoredFormat
from labelaudit.server import backups, schema
from pipelines.errors import InputError

pytestmark = pytest.mark.django_db(transaction=True)


def stored_rows():
    models = [model for model in apps.get_models(True) if model._meta.app_label in backups.SAVED_APPS]
    return {model: list(model.objects.order_by("pk").values()) for model in models}


def empty_the_database():
    call_command("flush", interactive=False)


@pytest.fixture
def backup(owner, colleague, tmp_path):
    dataset = create_dataset(owner, "Größen “2024”.csv", bytes(range(256)) * 5000)
    dataset.shared_with.add(colleague)
    Authenticator.objects.create(user=owner, type="totp", data={"secret": "A" * 32})
    SocialAccount.objects.create(user=owner, provider="sign-on", uid="1")
    backups.back_up(tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def test_a_restored_installation_has_the_same_rows_and_takes_new_ones(backup):
    before = stored_rows()
    empty_the_database()
    assert backups.restore(backup) == sum(map(len, before.values()))
    assert stored_rows() == before
    assert Authenticator.objects.exists() and SocialAccount.objects.exists()
    assert User.objects.create_user("expert-1").pk > max(row["id"] for row in before[User])


def test_neither_a_backup_nor_an_installation_is_overwritten(backup):
    with pytest.raises(InputError, match="exists already"):
        backups.back_up(backup)
    with pytest.raises(InputError, match="in use"):
        backups.restore(backup)
    assert list(backup.parent.iterdir()) == [backup]


@pytest.mark.parametrize("damage", ["cut short", "changed", "not a zip"])
def test_a_damaged_backup_loads_nothing(backup, damage):
    content = backup.read_bytes()
    inside = ZipFile(backup).getinfo("jobs_chunk.jsonl").header_offset + 500
    changed = content[:inside] + bytes([content[inside] ^ 1]) + content[inside + 1 :]
    backup.write_bytes({"cut short": content[:-200], "changed": changed, "not a zip": b"id,label"}[damage])
    empty_the_database()
    with pytest.raises(InputError, match="damaged"):
        backups.restore(backup)
    assert not User.objects.exists()


def test_whichever_bit_is_wrong_a_backup_is_refused_or_reads_the_same(owner, tmp_path):
    backups.back_up(path := tmp_path / "backup.zip")
    content, random = path.read_bytes(), Random(0)

    def read(raw):
        archive, manifest = backups.open_checked(io.BytesIO(raw), path)
        return manifest, [archive.read(f"{table}.jsonl") for table in manifest.rows]

    whole, refused = read(content), 0
    for _ in range(500):
        damaged = bytearray(content)
        damaged[random.randrange(len(content))] ^= 1 << random.randrange(8)
        try:
            assert read(damaged) == whole
        except InputError:
            refused += 1
    assert refused > 200


def test_a_backup_holds_neither_drafts_nor_what_waits_to_be_erased(owner, tmp_path):
    files.save("scope/", "deleted", b"cells")
    StoredFile.objects.update(scope=None, expires_at=timezone.now())
    with files.drafted([b"more cells"]):
        backups.back_up(tmp_path / "backup.zip")
    assert ZipFile(tmp_path / "backup.zip").read("jobs_chunk.jsonl") == b""


@pytest.mark.parametrize("newer", [{"format": 99}, {"migrations": {"jobs": "0099_later"}}])
def test_a_backup_from_a_newer_release_is_refused(tmp_path, newer):
    with ZipFile(tmp_path / "backup.zip", "w") as archive:
        archive.writestr(backups.MANIFEST, json.dumps({"format": 1, "migrations": {}} | newer))
    with pytest.raises(InputError, match="newer release"):
        backups.restore(tmp_path / "backup.zip")


def test_a_database_from_a_newer_release_is_refused():
    assert schema.is_up_to_date()
    StoredFormat.objects.create(version=schema.FORMAT_VERSION + 1)
    with pytest.raises(InputError, match="newer release"):
        schema.migrate()


def test_a_restore_can_undo_every_migration_since_the_first_release():
    migrations = MigrationLoader(None).disk_migrations
    one_way = {key for key, each in migrations.items() if not all(op.reversible for op in each.operations)}
    assert {key for key in one_way if key[0] in backups.SAVED_APPS} == {("jobs", "0002_format_version")}
