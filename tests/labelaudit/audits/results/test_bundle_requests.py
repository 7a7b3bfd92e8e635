from labelaudit.audits.models import Dataset
from labelaudit.audits.results.actions import request_bundle
from tests.support.visits import visits


def test_a_request_that_waited_for_another_finds_its_bundle(make_dataset, launch, owner, monkeypatch):
    dataset = make_dataset(visits().assign(p_severe=0.4), ["grade"], probabilities=["p_severe"])
    run, locked, first = launch(dataset), Dataset.locked, []

    def after_a_rival(dataset):
        monkeypatch.setattr(Dataset, "locked", locked)
        first.append(request_bundle(run, owner))
        return locked(dataset)

    monkeypatch.setattr(Dataset, "locked", after_a_rival)
    assert request_bundle(run, owner).request == first[0].request
