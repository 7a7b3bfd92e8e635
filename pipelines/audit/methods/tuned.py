"""The default recipe: learned length scales, companion models and a model of the label noise."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pipelines.audit.confident import cleanlab_issues
from pipelines.audit.methods.method import Method, Verdicts, likeliest_other
from pipelines.audit.methods.suspicion import ALWAYS_REVIEW, WORTH_REVIEW, assess_labels
from pipelines.audit.methods.tuned_words import flag_sentences, process_sentences
from pipelines.audit.settings import FOLDS
from pipelines.labelled import LabelColumn
from pipelines.models.encoding import Encoding, robust_encoding
from pipelines.models.gaussian_process import GaussianProcessClassifier
from pipelines.models.identical import identical_rows, join_identical
from pipelines.models.many_classes import INDUCING_POINTS
from pipelines.models.posterior import Posterior
from pipelines.models.predictor import Model, Predictor
from pipelines.models.resampling import enrich
from pipelines.models.rows import TrainingRows
from pipelines.models.splits import thin_classes
from pipelines.tables.limits import FEW_CLASSES

MAX_TUNED_ROWS = 40_000  # more rows no longer improve a model with a few hundred inducing points


class Tuned(Method):
    preparation = "Imputation, robust scaling and SMOTENC oversampling, weighted to keep the class shares,"
    shares_kernel = True

    def units(self, features: pd.DataFrame, groups: np.ndarray | None) -> np.ndarray | None:
        return join_identical(groups, identical_rows(features), FOLDS)

    def _fit(self, rows: TrainingRows, like: Predictor | None) -> tuple[Encoding, Model]:
        classifier, seed = self.settings.classifier, self.settings.seed
        encoding = like.encoding if like else robust_encoding(rows.matrix, rows.columns.is_categorical)
        if not isinstance(classifier, str):
            # Not every classifier takes the weights that undo resampling, so the user's own gets none.
            return encoding, self._fit_other(encoding.transform(rows.matrix), rows.codes)
        kept, weights = thin_classes(rows.codes, MAX_TUNED_ROWS, np.random.default_rng(seed))
        rows = rows.take(kept)
        resampled, weights = enrich(*encoding.scale(rows.matrix), rows.codes, weights, seed)
        design = encoding.expand(resampled.numbers, resampled.categories)
        if classifier == "logistic":
            return encoding, self._fit_other(design, resampled.codes, weights)
        # Mid-sized tables can afford more inducing points. On large ones, boosted trees supply the detail.
        points = INDUCING_POINTS if rows.codes.max() >= FEW_CLASSES else 512 if len(design) < 20_000 else 192
        process = GaussianProcessClassifier(
            learn_length_scales=True,
            kernel=like.model.kernel if like and isinstance(like.model, Posterior) else None,
            n_inducing=points,
            random_state=seed,
        )
        units = self.units(pd.DataFrame(rows.matrix, copy=False), rows.groups)
        synthetic = len(design) - len(rows.codes)
        process.fit(
            design, resampled.codes, groups=units, weights=weights, synthetic=synthetic, ranks=rows.ranks
        )
        return encoding, process.posterior_

    @property
    def blends(self) -> bool:
        return self.settings.classifier == "gp"

    def judge(
        self,
        label: LabelColumn,
        members: list[np.ndarray],
        folds: np.ndarray,
        informed: bool,
        learned: np.ndarray,
    ) -> Verdicts:
        codes = label.codes
        suspicion = assess_labels(members, label, self.settings.seed)
        disputed = cleanlab_issues(codes, suspicion.blended) & (suspicion.chance > WORTH_REVIEW)
        flagged = informed & learned[codes] & (disputed | (suspicion.slipped > ALWAYS_REVIEW))
        chance = np.where(learned[codes], suspicion.chance, suspicion.chance.mean())
        suggested = np.where(flagged, likeliest_other(suspicion.blended, codes), codes)
        warning = (
            f"The model predicts {label.name!r} no better than chance, so nothing is flagged. That does not "
            "show that the labels are right: add rows, or features that bear on the label."
        )
        return Verdicts(chance, flagged, suggested, "" if informed else warning)

    def describe_flags(self, labels: Sequence[LabelColumn], *, has_columns: bool = True) -> str:
        return " ".join(flag_sentences(labels, self.blends and has_columns))

    def _describe_process(self, labels: Sequence[LabelColumn]) -> str:
        return " ".join(process_sentences(labels, MAX_TUNED_ROWS))
