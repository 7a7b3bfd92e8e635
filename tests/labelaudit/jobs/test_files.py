import io
from datetime import timedelta

import numpy as np
import pytest
from django.core.exceptions import ObjectDoesNotExist
from django.utils import timezone

from labelaudit.jobs import files
from labelaudit.jobs.erasing import erase_discarded
from labelaudit.jobs.models import Chunk, StoredFile

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(files, "CHUNK_BYTES", 8)


@pytest.mark.parametrize("size", [0, 1, 8, 9, 16, 50])
def test_a_file_comes_back_the_same_however_it_was_cut(size):
    content = np.random.default_rng(size).bytes(size)
    for pieces in (content, [content[:3], b"", content[3:20], content[20:]]):
        with files.drafted(pieces) as draft:
            files.save("scope/", "name", draft)
        assert files.load("scope/", "name") == b"".join(files.stream("scope/", "name")) == content
        assert files.size("scope/", "name") == size


def test_a_download_never_mixes_two_versions():
    files.save("scope/", "name", b"a" * 20)
    download = files.stream("scope/", "name")
    next(download)
    files.save("scope/", "name", b"b" * 20)
    erase_discarded()
    with pytest.raises(ObjectDoesNotExist):
        next(download)


def test_a_draft_is_erased_only_once_its_writer_has_fallen_silent_and_cannot_be_saved_then():
    with files.drafted([b"a" * 20]) as draft:
        erase_discarded()
        assert Chunk.objects.count() == 3
        StoredFile.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
        erase_discarded()
        assert not Chunk.objects.exists()
        with pytest.raises(TimeoutError):
            files.save("scope/", "name", draft)
    assert not files.exists("scope/", "name")


def test_a_missing_file_is_reported_before_streaming_starts():
    with pytest.raises(FileNotFoundError):
        files.stream("scope/", "name")


def test_arrays_are_stored_but_pickles_go_neither_in_nor_out():
    files.save("scope/", "arrays", files.pack_arrays({"folds": np.arange(3)}))
    assert files.load_arrays("scope/", "arrays")["folds"].tolist() == [0, 1, 2]
    objects, pickled = np.array([{}]), io.BytesIO()
    np.savez(pickled, objects=objects)
    files.save("scope/", "pickled", pickled.getvalue())
    with pytest.raises(ValueError, match="pickle"):
        files.pack_arrays({"objects": objects})
    with pytest.raises(ValueError, match="pickle"):
        files.load_arrays("scope/", "pickled")


def test_any_part_of_a_file_is_read_across_its_chunks(monkeypatch):
    monkeypatch.setattr(files, "READ_AHEAD_BYTES", 2)
    content = bytes(range(60))
    files.save("scope/", "large", content)
    file = files.open_file("scope/", "large")
    for start, length in (17, 7), (0, 1), (5, 41), (58, 9), (60, 1):
        file.seek(start)
        assert file.read(length) == content[start : start + length]
