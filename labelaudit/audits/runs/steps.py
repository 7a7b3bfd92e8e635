"""The jobs that a run consists of."""

from labelaudit.audits.models import Run
from labelaudit.jobs.schedule import Step
from pipelines.audit.settings import FOLDS


def fold_key(position: int, training: str, fold: int) -> str:
    return f"{training}-{position}-{fold}"


def prepare(run: Run) -> list[Step]:
    return [Step("prepare", "Splitting the rows into folds", small=run.is_small, makes="labels.npz")]


def train(run: Run, training: str) -> list[Step]:
    return [
        Step(
            "fold",
            f"{name}, {training} training, fold {fold + 1}",
            key := fold_key(position, training, fold),
            {"position": position, "training": training, "fold": fold},
            run.is_small,
            makes=f"{key}.npz",
        )
        for position, name in enumerate(run.label_names)
        for fold in range(FOLDS)
    ]


def flag(run: Run) -> list[Step]:
    return [] if run.flags else [Step("flag", "Flagging suspicious labels", small=run.is_small)]


def open_survey(run: Run) -> list[Step]:
    return [Step("open-survey", "Opening the survey" if run.approved else "Checking what experts would see")]


def score(run: Run) -> list[Step]:
    return [] if run.summaries else [Step("score", "Scoring the scenarios")]
