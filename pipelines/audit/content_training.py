"""One fold's training on texts or images. Beside columns, their class scores become further columns."""

from dataclasses import dataclass, replace

import numpy as np

from pipelines.audit.confident import cleanlab_issues
from pipelines.audit.disputes import undisputed_rows
from pipelines.audit.folds import units_of
from pipelines.audit.methods import Method
from pipelines.labelled import LabelledData
from pipelines.models.columns import Columns
from pipelines.models.contents.classifier import Scored, classify
from pipelines.models.rows import TrainingRows

SMALLEST_PROBABILITY = 1e-4


@dataclass(frozen=True, eq=False)
class ContentFold:
    data: LabelledData
    method: Method
    rows: TrainingRows  # with their numbers and categories, if any
    train: np.ndarray  # their places in the table
    test: np.ndarray
    held_out: np.ndarray  # the numbers and categories of the test rows

    def plain(self, for_flags: bool) -> dict[str, np.ndarray]:
        scored = self._score(score_training=self._is_stacked)
        if not self._is_stacked:
            return {"probabilities": scored.held_out}
        rows, held_out = self._stack(scored)
        predictor = self.method.fit(rows)
        outputs = {"probabilities": predictor.predict_matrix(held_out)}
        if for_flags and (companions := self.method.companions(rows, held_out, predictor)):
            outputs |= companions | {"contents": scored.held_out}
        return outputs

    def confident(self) -> dict[str, np.ndarray]:
        scored = self._score(score_training=True)
        if self._is_stacked:
            kept = undisputed_rows(self._stack(scored)[0], self.method)[0]
        else:
            kept = ~cleanlab_issues(self.rows.codes, scored.training)
        return replace(self, rows=self.rows.take(kept), train=self.train[kept]).plain(for_flags=False)

    @property
    def _is_stacked(self) -> bool:
        return bool(self.held_out.shape[1]) or self.method.settings.classifier != "gp"

    def _units(self) -> np.ndarray | None:
        return units_of(self.data, self.method, np.isin(np.arange(len(self.data.features)), self.train))

    def _score(self, *, score_training: bool) -> Scored:
        assert self.data.contents
        rows, seed = replace(self.rows, groups=self._units()), self.method.settings.seed
        return classify(self.data.contents, rows, self.train, self.test, seed, score_training=score_training)

    def _stack(self, scored: Scored) -> tuple[TrainingRows, np.ndarray]:
        training, test = map(_log_odds, scored)
        own, added = self.rows.columns, training.shape[1]
        columns = Columns((*own.names, *map(str, range(added))), (*own.categories, *[None] * added))
        matrix = np.hstack([self.rows.matrix, training])
        rows = replace(self.rows, columns=columns, matrix=matrix, groups=self._units())
        return rows, np.hstack([self.held_out, test])


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    logs = np.log(probabilities + SMALLEST_PROBABILITY)
    return (logs - logs.mean(axis=1, keepdims=True))[:, int(logs.shape[1] == 2) :]
