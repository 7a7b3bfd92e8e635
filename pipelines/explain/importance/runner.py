"""Steps of a study, spread over cores: first every classifier is explained, then retrained."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar
from warnings import catch_warnings

from joblib import cpu_count
from sklearn import config_context

from pipelines.errors import InputError
from pipelines.explain.importance.design import Design
from pipelines.explain.importance.settings import Step, StudySettings
from pipelines.explain.importance.steps import Arrays, Removal, explain_classifier, retrain
from pipelines.models.threads import single_threaded
from pipelines.progress import Progress

Result = TypeVar("Result")


def run_steps(
    steps: Sequence[Step],
    designs: Mapping[str, Design],
    settings: StudySettings,
    cores: int | None,
    progress: Progress,
) -> dict[tuple[str, str], Arrays]:
    if cores is not None and cores < 1:
        raise InputError("The number of cores must be at least 1.")

    def task(work: Callable[..., Result], step: Step, *more: object) -> Callable[[], Result]:
        return partial(work, step.classifier, designs[step.labels], settings.seed, *more)

    def run_half(start: float, doing: str, tasks: list[Callable[[], Result]]) -> list[Result]:
        progress(start, doing)
        results = []
        # Threads, since a new process would spend longer on its imports than a small study takes.
        # scikit-learn swaps the warning filters as it works, so the caller's are kept out of their reach.
        with single_threaded(), catch_warnings(record=True), ThreadPoolExecutor(cores or cpu_count()) as pool:
            for result in pool.map(_on_one_core, tasks):
                results.append(result)
                progress(start + 0.5 * len(results) / len(tasks), doing)
        return results

    explained = run_half(0, "training and explaining", [task(explain_classifier, step) for step in steps])
    outputs = dict(zip(steps, explained, strict=True))
    removals = {
        step: Removal(designs[step.labels], outputs[step], settings.removal_steps)
        for step in steps
        if step.with_removal
    }
    tasks = [task(retrain, step, kept) for step, removal in removals.items() for kept in removal.retrainings]
    predictions = iter(run_half(0.5, "retraining with fewer features", tasks))
    for step, removal in removals.items():
        outputs[step] |= removal.curves({kept: next(predictions) for kept in removal.retrainings})
    return {step.key: output for step, output in outputs.items()}


def _on_one_core(task: Callable[[], Result]) -> Result:
    """Both settings hold for one thread only. A design has no gaps, and the checks slow small fits down."""
    with single_threaded(), config_context(assume_finite=True, skip_parameter_validation=True):
        return task()
