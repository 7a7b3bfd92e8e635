"""The only way into this app. Surveys and items are named by UUID, experts by user id.

`settings.SURVEY_ON_PROGRESS` names a function that is called with the survey's id, after the
commit, when tiebreaks open or the survey finishes. It is a hint; `progress` is the truth.
"""

from surveys.creation import check_panel, create_survey
from surveys.lifecycle import cancel_survey, close_survey, delete_survey, replace_expert, resume_survey
from surveys.presentation import preview_item
from surveys.records import (
    AnswerRecord,
    Column,
    DecisionRecord,
    ExpertProgress,
    NewItem,
    Outcome,
    Question,
    SurveyError,
    SurveyProgress,
    Vote,
)
from surveys.reporting import answers, decisions, progress, typical_seconds
from surveys.simulation import simulate_answers

__all__ = [
    "AnswerRecord",
    "Column",
    "DecisionRecord",
    "ExpertProgress",
    "NewItem",
    "Outcome",
    "Question",
    "SurveyError",
    "SurveyProgress",
    "Vote",
    "answers",
    "cancel_survey",
    "check_panel",
    "close_survey",
    "create_survey",
    "decisions",
    "delete_survey",
    "preview_item",
    "progress",
    "replace_expert",
    "resume_survey",
    "simulate_answers",
    "typical_seconds",
]
