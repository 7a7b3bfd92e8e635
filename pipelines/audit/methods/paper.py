"""The posture study's recipe, with the answers of the stock libraries."""

from collections.abc import Sequence

import numpy as np

from pipelines.audit.checks import has_collapsed
from pipelines.audit.confident import cleanlab_issues
from pipelines.audit.methods.method import Method, Verdicts, likeliest_other
from pipelines.audit.settings import OWN
from pipelines.errors import InputError
from pipelines.labelled import LabelColumn
from pipelines.models.encoding import Encoding, standard_encoding
from pipelines.models.gaussian_process import GaussianProcessClassifier
from pipelines.models.predictor import Model, Predictor
from pipelines.models.resampling import balance
from pipelines.models.rows import TrainingRows

MAX_PAPER_ROWS = 12_000  # after balancing; the kernel matrix then takes 576 MB


class Paper(Method):
    preparation = "Median imputation, standardisation and SMOTENC oversampling to equal classes"
    forecast_factors = (0.15, 1.4)  # its suspicion is not calibrated

    def check_size(self, counts: np.ndarray) -> None:
        balanced = int(counts.max()) * np.count_nonzero(counts)
        # Each class beyond two needs a factor of the size of the kernel matrix.
        limit = int(MAX_PAPER_ROWS / np.sqrt(max(1, np.count_nonzero(counts) / 2)))
        if self.settings.classifier == "gp" and balanced > limit:
            raise InputError(
                f"The method 'paper' would train an exact Gaussian process on {balanced:,} rows after "
                f"balancing the classes, and takes at most {limit:,}. "
                "Use the method 'tuned', which takes any size."
            )

    def _fit(self, rows: TrainingRows, like: Predictor | None) -> tuple[Encoding, Model]:
        self.check_size(np.bincount(rows.codes))
        encoding = standard_encoding(rows.matrix, rows.columns.is_categorical)
        resampled = balance(*encoding.scale(rows.matrix), rows.codes, self.settings.seed)
        design = encoding.expand(resampled.numbers, resampled.categories)
        if self.settings.classifier != "gp":
            return encoding, self._fit_other(design, resampled.codes)
        process = GaussianProcessClassifier(max_exact_rows=len(design))
        return encoding, process.fit(design, resampled.codes).posterior_

    def judge(
        self,
        label: LabelColumn,
        members: list[np.ndarray],
        folds: np.ndarray,
        informed: bool,
        learned: np.ndarray,
    ) -> Verdicts:
        codes, probabilities, warning = label.codes, members[0], ""
        flagged = np.zeros(len(codes), bool)
        for fold in np.unique(folds):
            flagged[folds == fold] = cleanlab_issues(codes[folds == fold], probabilities[folds == fold])
        suggested = np.where(flagged, likeliest_other(probabilities, codes), probabilities.argmax(axis=1))
        if self.settings.classifier != OWN and has_collapsed(probabilities):
            warning = (
                f"The fixed kernel of the method 'paper' has collapsed on {label.name!r}: with this many "
                "features nearly every row gets even odds, so its flags, or their absence, mean little. "
                "Use the method 'tuned'."
            )
        elif not informed:
            warning = (
                f"The model predicts {label.name!r} no better than chance, so these flags are arbitrary. "
                "The method 'tuned' would flag nothing."
            )
        return Verdicts(1 - probabilities[np.arange(len(codes)), codes], flagged, suggested, warning)

    def describe_flags(self, labels: Sequence[LabelColumn], *, has_columns: bool = True) -> str:
        return (
            "Labels were flagged by cleanlab's confident learning (Northcutt et al., 2021) with its default "
            "settings, within each set of held-out rows, and ranked by the probability of the given label."
        )

    def _describe_process(self, labels: Sequence[LabelColumn]) -> str:
        return (
            "The Gaussian process (Rasmussen and Williams, 2006) had a fixed unit RBF kernel and a logistic "
            "likelihood, one class against the rest, and was fitted by the Laplace approximation."
        )
