"""Cross-validation without workers: the same fold tasks, side by side on this machine's cores."""

import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
from joblib import cpu_count

from pipelines.audit.folds import assign_folds
from pipelines.audit.settings import FOLDS, AuditSettings
from pipelines.audit.training import train_fold
from pipelines.labelled import LabelledData
from pipelines.models.threads import single_threaded
from pipelines.progress import Progress, silent

FoldOutputs = list[dict[str, np.ndarray]]


def cross_validate(
    data: LabelledData,
    settings: AuditSettings,
    trainings: Sequence[str] = ("plain",),
    progress: Progress = silent,
    *,
    for_flags: bool = True,
) -> list[tuple[np.ndarray, dict[str, FoldOutputs]]]:
    """For each label column: its folds and, by training, what `train_fold` gives for each fold.

    The user's own probabilities stand in for plain training, and there is no other.
    """
    folds = [assign_folds(data, label, settings) for label in data.labels]  # refuse before any training
    if data.probabilities:
        return [
            (each, {"plain": [{"probabilities": own[each == 0]}]})
            for each, own in zip(folds, data.probabilities, strict=True)
        ]
    count = folds[0].max() + 1
    # The slow ones first.
    tasks = [
        (n, training, f) for training in sorted(trainings) for n in range(len(folds)) for f in range(count)
    ]
    outputs: list[dict[str, FoldOutputs]] = [{training: [] for training in trainings} for _ in folds]

    def train(task: tuple[int, str, int]) -> dict[str, np.ndarray]:
        n, training, fold = task
        return train_fold(data, data.labels[n], folds[n], fold, settings, training, for_flags=for_flags)

    # One thread more than cores fills the gaps while another holds the interpreter lock.
    with single_threaded(), _own_warnings(settings), ThreadPoolExecutor(min(cpu_count() + 1, FOLDS)) as pool:
        for done, ((n, training, fold), result) in enumerate(
            zip(tasks, pool.map(train, tasks), strict=True), 1
        ):
            outputs[n][training].append(result)
            step = f"{data.labels[n].name}: {training} training, fold {fold + 1} of {count}"
            progress(done / len(tasks), step)
    return list(zip(folds, outputs, strict=True))


@contextmanager
def _own_warnings(settings: AuditSettings) -> Iterator[None]:
    """scikit-learn swaps the process's warning filters as it works, so threads garble them for each other.

    This keeps the caller's out of their reach, and passes on only what the user's own classifier said.
    """
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    if not isinstance(settings.classifier, str):
        for text, category in dict.fromkeys((str(each.message), each.category) for each in caught):
            if "sklearn.utils.parallel" not in text:
                warnings.warn(text, category, stacklevel=5)
