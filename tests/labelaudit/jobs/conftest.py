import pytest

from labelaudit.jobs.kinds import KINDS
from tests.labelaudit.jobs import handlers


@pytest.fixture
def misbehaving_kinds(monkeypatch):
    for name, kind in handlers.KINDS.items():
        monkeypatch.setitem(KINDS, name, kind)
