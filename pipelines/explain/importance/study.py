"""The result of a study, put together from its steps' outputs."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from pipelines.explain.importance.agreement import beats_chance, correlations, verdict
from pipelines.explain.importance.design import Design
from pipelines.explain.importance.settings import ENDS, METHODS
from pipelines.explain.importance.steps import Arrays, importance_by_seed


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """With corrected labels, every table but `moved` describes the corrected ones."""

    designs: Mapping[str, Design]
    outputs: Mapping[tuple[str, str], Arrays]  # by label set and classifier

    @property
    def labels(self) -> str:
        return list(self.designs)[-1]

    @property
    def design(self) -> Design:
        return self.designs[self.labels]

    @property
    def classifiers(self) -> list[str]:
        return list(dict.fromkeys(classifier for _, classifier in self.outputs))

    @cached_property
    def importance(self) -> pd.DataFrame:
        """Each feature's share by each method; the consensus is the mean of the two."""
        frames = []
        for classifier in self.classifiers:
            shares = pd.DataFrame(
                dict(zip(METHODS, self._shares(self.labels, classifier).mean(1), strict=True))
            )
            shares["consensus"] = shares.mean(axis=1)
            names = pd.DataFrame({"classifier": classifier, "feature": self.design.features})
            frame = names.join(shares).join(_ranks(shares).add_suffix("_rank"))
            frames.append(frame.sort_values("consensus_rank", kind="stable"))
        return pd.concat(frames, ignore_index=True)

    @cached_property
    def agreement(self) -> pd.DataFrame:
        lines = []
        for classifier in self.classifiers:
            lime, shap = self._shares(self.labels, classifier)
            between = correlations(lime.mean(axis=0), shap.mean(axis=0))
            predicted = self.outputs[self.labels, classifier]["predicted"]
            lines.append(
                {"classifier": classifier, "accuracy": self.accuracy(self.labels, classifier)}
                | between
                | {
                    "verdict": verdict(between["spearman"], len(self.design.features)),
                    "lime_across_seeds": correlations(*lime)["spearman"],
                    "shap_across_seeds": correlations(*shap)["spearman"],
                    "beats_chance": beats_chance(self.design.test_codes, predicted),
                }
            )
        return pd.DataFrame(lines)

    @cached_property
    def consensus(self) -> pd.DataFrame:
        """One ranking over both methods and the classifiers that beat chance. Empty if none does."""
        useful = self.agreement.loc[self.agreement["beats_chance"], "classifier"]
        features = self.importance[self.importance["classifier"].isin(useful)].groupby("feature", sort=False)
        ranks = features[["lime_rank", "shap_rank"]]
        shares = features["consensus"].mean()
        frame = pd.DataFrame({"rank": _ranks(shares), "importance": shares})
        frame = frame.assign(best_rank=ranks.min().min(axis=1), worst_rank=ranks.max().max(axis=1))
        return frame.sort_values("rank", kind="stable").reset_index()

    @cached_property
    def removal(self) -> pd.DataFrame:
        curves = []
        for classifier, method, end in product(self.classifiers, METHODS, ENDS):
            output = self.outputs[self.labels, classifier]
            names = {"classifier": classifier, "method": method, "removing": end}
            curve = {"removed": output["removed"], "accuracy": output[f"{method}-{end}"]}
            curves.append(pd.DataFrame(names | curve))
        return pd.concat(curves, ignore_index=True)

    @cached_property
    def moved(self) -> pd.DataFrame | None:
        """Consensus importance before and after correction, beside the gap that a change of seed makes."""
        if len(self.designs) == 1:
            return None
        frames = []
        for classifier in self.classifiers:
            by_seed = {labels: self._shares(labels, classifier).mean(axis=0) for labels in self.designs}
            shares = pd.DataFrame({labels: seeds.mean(axis=0) for labels, seeds in by_seed.items()})
            frame = pd.DataFrame({"classifier": classifier, "feature": self.design.features}).join(shares)
            frame["change"] = shares["corrected"] - shares["given"]
            frame["seed_gap"] = np.max([np.ptp(seeds, axis=0) for seeds in by_seed.values()], axis=0)
            frames.append(frame.join(_ranks(shares).add_suffix("_rank")))
        return pd.concat(frames, ignore_index=True)

    @cached_property
    def local(self) -> pd.DataFrame:
        """Both methods' weights for each explained row (counted from 1), for the class that was predicted."""
        design, frames = self.design, []
        rows = pd.MultiIndex.from_product([design.test_rows[design.explained] + 1, design.features])
        for classifier in self.classifiers:
            output = self.outputs[self.labels, classifier]
            predicted = np.array(design.classes)[output["predicted"][design.explained]]
            columns = {"classifier": classifier, "predicted": np.repeat(predicted, len(design.features))}
            weights = {method: output[method].mean(axis=0).ravel() for method in METHODS}
            frames.append(pd.DataFrame(columns | weights, index=rows).reset_index(names=["row", "feature"]))
        return pd.concat(frames, ignore_index=True)[["classifier", "row", "predicted", "feature", *METHODS]]

    def accuracy(self, labels: str, classifier: str) -> float:
        predicted = self.outputs[labels, classifier]["predicted"]
        return float(np.mean(predicted == self.designs[labels].test_codes))

    def tables(self) -> dict[str, pd.DataFrame]:
        names = ("agreement", "importance", "removal", "consensus", "moved", "local")
        return {name: table for name in names if (table := getattr(self, name)) is not None}

    def _shares(self, labels: str, classifier: str) -> np.ndarray:
        """Methods x seeds x features."""
        output = self.outputs[labels, classifier]
        return np.array([importance_by_seed(self.designs[labels], output[method]) for method in METHODS])


def _ranks(shares: pd.DataFrame | pd.Series) -> pd.DataFrame | pd.Series:
    return shares.rank(ascending=False, method="min").astype(int)
