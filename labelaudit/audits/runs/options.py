"""What an admin can say when launching a run, on the page and in the API."""

from dataclasses import dataclass, field

from labelaudit.audits.models import Dataset
from labelaudit.audits.runs.briefing import Briefing
from pipelines.audit.settings import Effort, MethodOptions
from pipelines.errors import InputError
from pipelines.options import option

LONGEST_QUESTION = 500


@dataclass(frozen=True, kw_only=True)
class Launch(Briefing, MethodOptions, Effort):
    """`experts` are usernames; a new name invites a new expert. `questions` go by label column, and
    `raters` maps an original rater to the same person's username, or to "" for nobody; raters left out stay
    as in the last run."""

    experts: list[str]
    questions: dict[str, str] = field(default_factory=dict)
    raters: dict[str, str] = field(default_factory=dict)
    tiebreaker: str = option(
        "", "Tiebreaker", "Sees only the items on which the two disagree. Three or more experts need none."
    )
    pilot: int | None = option(
        None,
        "Pilot items",
        "From 10 to 20, or empty for no pilot. Everyone answers them first. They do not vote: you see where "
        "the panel differs, and can revise the instructions before the survey opens.",
        least=10,
        most=20,
    )
    ask_first: bool = option(False, "Show me the flags and the experts' likely time before the survey opens")
    other_visits: bool = option(
        False,
        "Show each item with its subject's other visits",
        "The same columns, without labels, images or signals.",
    )
    repeat_percent: int = option(
        10,
        "Hidden repeats (%)",
        "Items shown a second time, to measure each expert's consistency. They do not vote.",
        least=0,
        most=50,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_some_items(self)
        if not all(0 < len(question.strip()) <= LONGEST_QUESTION for question in self.questions.values()):
            raise InputError(f"A question must have from 1 to {LONGEST_QUESTION} characters.", "questions")


def check_some_items(effort: Effort) -> None:
    if effort.budget == 0 and not effort.controls:
        raise InputError("With no flagged rows and no controls, the experts would get nothing.", "budget")


def offers_visits(dataset: Dataset) -> bool:
    roles = dataset.roles
    return bool(roles and roles.group and roles.listed(dataset.input))


def default_question(dataset: Dataset, label: str) -> str:
    return f"What is your assessment of “{dataset.title_of(label)}”?"
