"""What the pages need for one label column of a run, stored so that none of them loads the table."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.db.models import QuerySet

from labelaudit.audits.analyses import actions as analyses
from labelaudit.audits.models import Analysis, Run
from labelaudit.audits.requests import Examples, GlobalAnalysis, Models, OfLabel
from labelaudit.audits.sections import FOLDER, has_section
from labelaudit.jobs import files
from pipelines.explain.counterfactuals.cohort import Cohort
from pipelines.explain.counterfactuals.goal import Goal
from pipelines.explain.counterfactuals.search import Search
from pipelines.models.predictor import Predictor

FINAL = "final"
BLOCK_ROWS = 1000
MOST_EXAMPLES = 10
# Downloads lie in the sections' folder, which one view serves, but in no section: they hold subjects' values.
PREDICTIONS, COUNTERFACTUALS = f"{FOLDER}new/predictions.csv", f"{FOLDER}new/counterfactuals.csv"


@dataclass(frozen=True)
class Store:
    run: Run
    position: int  # of the label column

    @classmethod
    def of(cls, analysis: Analysis) -> "Store":
        assert analysis.run
        return cls(analysis.run, analysis.request.position)

    def asked(self, kind: type[OfLabel]) -> QuerySet[Analysis]:
        return analyses.asked_of(self.run, kind, str(self.position))

    @cached_property
    def models(self) -> Analysis:
        """The first use asks for them. All else here needs them done."""
        return analyses.find_or_start(self.run, Models(self.position))

    def predictor(self, fold: int | str) -> Predictor:
        return Predictor.from_arrays(files.load_arrays(self.models.scope, f"model-{fold}"))

    @cached_property
    def final_predictor(self) -> Predictor:
        return self.predictor(FINAL)

    @cached_property
    def cohort(self) -> Cohort:
        return Cohort.from_arrays(
            files.load_arrays(self.models.scope, "cohort"), self.final_predictor.columns
        )

    @cached_property
    def goal(self) -> Goal:
        return self.run.goals.get(self.run.label_names[self.position]) or Goal.usual(
            self.cohort, self.display_names
        )

    @property
    def example_rows(self) -> list[int]:
        """Those in the report, from 0. Typical ones are known only once their job is done."""
        latest = self.asked(Examples).first()
        if latest is None:
            return []
        return latest.result.examples if latest.result else latest.request.rows

    def search(self, goal: Goal) -> Search:
        return Search(self.cohort, goal, self.run.seed)

    def row_with_id(self, wanted: str) -> int | None:
        ids = json.loads(files.load(self.models.scope, "ids"))
        return ids.index(wanted) if wanted in ids else None

    @cached_property
    def display_names(self) -> dict[str, str]:
        return self.run.dataset.display_names

    @property
    def subject(self) -> str:
        return f"{self.run.label_names[self.position]} in {str(self.run).lower()}"


def is_of_older_search(analysis: Analysis) -> bool:
    return analysis.is_done and not has_section(analysis.scope, GlobalAnalysis.method)


def block_files(columns: Mapping[str, np.ndarray]) -> dict[str, bytes]:
    """Arrays with one entry a row, cut into files that a page can load one at a time."""
    return {
        f"rows-{start // BLOCK_ROWS}": files.pack_arrays(
            {key: values[start : start + BLOCK_ROWS] for key, values in columns.items()}
        )
        for start in range(0, len(columns["points"]), BLOCK_ROWS)
    }


def load_row(scope: str, row: int) -> dict[str, np.ndarray]:
    block, place = divmod(row, BLOCK_ROWS)
    return {key: values[place] for key, values in files.load_arrays(scope, f"rows-{block}").items()}
