from inspect import signature

from django.utils.module_loading import import_string

from labelaudit.jobs.kinds import KINDS
from labelaudit.jobs.models import Lane

# Users' databases hold these names and parameters. Add to them freely; any other change needs a migration.
STORED = {
    "mail": {"account", "event", "path"},
    "read": {"dataset_id", "reading"},
    "images": {"image_set_id"},
    "prepare": {"run_id"},
    "fold": {"run_id", "position", "training", "fold"},
    "flag": {"run_id"},
    "open-survey": {"run_id"},
    "yield": {"run_id", "as_of"},
    "score": {"run_id"},
    "export": {"analysis_id"},
    "bundle": {"analysis_id"},
    "counterfactual-models": {"analysis_id"},
    "global-analysis": {"analysis_id"},
    "new-table": {"analysis_id"},
    "study": {"analysis_id"},
    "study-step": {"analysis_id", "step"},
    "study-summary": {"analysis_id"},
    "study-row": {"analysis_id"},
    "windows": {"analysis_id"},
    "encoders": {"analysis_id"},
    "changes": {"analysis_id"},
    "examples": {"analysis_id"},
    "row-index": {"analysis_id"},
    "word-report": {"analysis_id"},
}


def required_keywords(handler):
    parameters = signature(import_string(handler)).parameters.values()
    return {each.name for each in parameters if (each.kind, each.default) == (each.KEYWORD_ONLY, each.empty)}


def test_every_stored_name_has_a_handler_that_takes_its_stored_parameters():
    assert {name: required_keywords(kind.handler) for name, kind in KINDS.items()} == STORED


def test_every_follow_up_and_lane_exists():
    for kind in KINDS.values():
        assert not kind.then or list(signature(import_string(kind.then)).parameters) == ["job"]
        assert kind.lane in Lane.values
