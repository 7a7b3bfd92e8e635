"""The only way into this app. Surveys and items are named by UUID, experts by user id.

`settings.SURVEY_ON_PROGRESS` names a function that is called with the survey's id, after the commit,
when a part is handed in, a consensus is recorded or the survey ends. It is a hint; `progress` and
`consensus_counts` are the truth. `repeat_announcements` makes up for a call that was lost.
"""

from surveys.announcements import repeat_announcements
from surveys.consensus import consensus_counts, consensus_progress, last_recorder, name_recorder
from surveys.creation import check_panel, create_survey
from surveys.final import decisions_stamp, final_decisions, final_decisions_on, final_notes
from surveys.instructions import examples_in, render_instructions, shown_instructions
from surveys.lifecycle import (
    cancel_survey,
    close_survey,
    delete_survey,
    end_pilot,
    resume_survey,
    stop_survey,
)
from surveys.pilot import pilot_evidence, pilot_image, pilot_items
from surveys.presentation import preview_item
from surveys.records import (
    AnswerRecord,
    Column,
    ConsensusProgress,
    DecisionRecord,
    ExpertProgress,
    NewItem,
    Outcome,
    PilotAnswer,
    Question,
    SurveyError,
    SurveyProgress,
    Visits,
    Vote,
)
from surveys.replacement import replace_expert
from surveys.reporting import answers, consensus_decisions, decisions, progress, survey_of, typical_seconds
from surveys.simulation import simulate_answers

__all__ = [
    "AnswerRecord",
    "Column",
    "ConsensusProgress",
    "DecisionRecord",
    "ExpertProgress",
    "NewItem",
    "Outcome",
    "PilotAnswer",
    "Question",
    "SurveyError",
    "SurveyProgress",
    "Visits",
    "Vote",
    "answers",
    "cancel_survey",
    "check_panel",
    "close_survey",
    "consensus_counts",
    "consensus_decisions",
    "consensus_progress",
    "create_survey",
    "decisions",
    "decisions_stamp",
    "delete_survey",
    "end_pilot",
    "examples_in",
    "final_decisions",
    "final_decisions_on",
    "final_notes",
    "last_recorder",
    "name_recorder",
    "pilot_evidence",
    "pilot_image",
    "pilot_items",
    "preview_item",
    "progress",
    "render_instructions",
    "repeat_announcements",
    "replace_expert",
    "resume_survey",
    "shown_instructions",
    "simulate_answers",
    "stop_survey",
    "survey_of",
    "typical_seconds",
]
