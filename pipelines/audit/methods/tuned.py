"""The default recipe: learned length scales, companion models and a model of the label noise."""

import numpy as np
import pandas as pd

from pipelines.audit.confident import cleanlab_issues
from pipelines.audit.methods.method import Method, Verdicts
from pipelines.audit.methods.suspicion import assess_labels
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
# cleanlab also names rows that merely lie where classes overlap. Below this they are not worth a review.
WORTH_REVIEW = 0.25
# It passes over a row whose label is its likeliest, which one-way errors can be. Above this they are flagged.
ALWAYS_REVIEW = 0.4


class Tuned(Method):
    preparation = "Imputation, robust scaling and SMOTENC oversampling, weighted to keep the class shares,"
    gaussian_process = (
        "The Gaussian process used the Laplace approximation, with inducing points on large tables. "
        "Its length scales and calibration were learned from training rows. For flagging only, its "
        "probabilities were blended with those of companion models."
    )
    flagging = (
        "Labels were flagged from the probabilities, with cleanlab's confident learning and a "
        "model of the label noise."
    )
    many_classes = (
        f"Where it was trained on over {FEW_CLASSES} classes, regression on one-hot labels took the place of "
        "the Laplace approximation, and there was no oversampling."
    )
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
        alternative = np.where(np.eye(len(learned), dtype=bool)[codes], -1, suspicion.blended).argmax(axis=1)
        warning = (
            f"The model predicts {label.name!r} no better than chance, so nothing is flagged. That does not "
            "show that the labels are right: add rows, or features that bear on the label."
        )
        return Verdicts(chance, flagged, np.where(flagged, alternative, codes), "" if informed else warning)
