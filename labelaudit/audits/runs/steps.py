"""The jobs that a run consists of."""

from labelaudit.audits.models import Run
from labelaudit.jobs.schedule import Step
from surveys import api as surveys


def fold_key(position: int, training: str, fold: int) -> str:
    return f"{training}-{position}-{fold}"


def prepare(run: Run) -> list[Step]:
    if run.roles.contents:
        return [Step("prepare", "Reading the texts or images", makes="labels.npz")]
    title = "Splitting the rows into folds" if run.fold_count > 1 else "Reading the rows to audit"
    return [Step("prepare", title, small=run.is_small, makes="labels.npz")]


def train(run: Run, training: str) -> list[Step]:
    return [
        Step(
            "fold",
            f"{name}, {training} training" + f", fold {fold + 1}" * (run.fold_count > 1),
            key := fold_key(position, training, fold),
            {"position": position, "training": training, "fold": fold},
            run.is_small,
            makes=f"{key}.npz",
        )
        for position, name in enumerate(run.label_names)
        for fold in range(run.fold_count)
        if training in run.trainings
    ]


def flag(run: Run) -> list[Step]:
    return [] if run.flags else [Step("flag", "Flagging suspicious labels", small=run.is_small)]


def open_survey(run: Run) -> list[Step]:
    return [Step("open-survey", "Opening the survey" if run.approved else "Checking what experts would see")]


def live_yield(run: Run, progress: surveys.SurveyProgress) -> list[Step]:
    """After each hand-in. Counting after each answer would take the server's time from the experts."""
    handed_in = sum(line.handed_in for line in progress.experts)
    as_of = f"{handed_in} answers, {run.consensus_seen} by consensus"
    if progress.in_pilot or not handed_in or (run.live_yield and run.live_yield.as_of == as_of):
        return []
    return [Step("yield", "Counting what the survey has found", params={"as_of": as_of})]


def score(run: Run) -> list[Step]:
    return [] if run.summaries and not run.is_outdated else [Step("score", "Scoring the scenarios")]
