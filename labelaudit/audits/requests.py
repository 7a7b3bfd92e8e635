"""Everything that can be asked of a dataset or a finished run: what was asked, its steps, and its result."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from labelaudit.jobs.schedule import Step
from pipelines.explain.counterfactuals.goal import Goal
from pipelines.explain.importance import settings as importance
from pipelines.inputs.kinds import Input
from pipelines.inputs.sensors.kind import SensorWindows
from pipelines.inputs.sensors.recordings.settings import RecordingSettings
from pipelines.roles.record import Roles
from pipelines.tables.dictionary.record import Display
from pipelines.versions.record import CarriedCounts, Differences


class Request:
    kind: str  # also the kind of its first job
    title: ClassVar[str]
    is_one_of_many: ClassVar[bool] = False  # otherwise it replaces an earlier one with the same key

    @property
    def key(self) -> str:
        return ""

    def stages(self, small: bool) -> list[list[Step]]:
        """Each stage starts when the one before is finished. `small`: it is asked of a small run."""
        return [[Step(self.kind, self.title, small=small)]]


@dataclass(frozen=True)
class Export(Request):
    name: str
    kind: Literal["export"] = "export"

    @property
    def key(self) -> str:
        return self.name

    def stages(self, small: bool) -> list[list[Step]]:
        return [[Step(self.kind, f"Writing {self.name}", small=small or self.name == "answers.csv")]]


@dataclass(frozen=True)
class Bundle(Request):
    asked: datetime  # no two are alike, because the log and the report keep growing
    kind: Literal["bundle"] = "bundle"
    title = "Packing the bundle"


@dataclass(frozen=True)
class WordReport(Request):
    digest: str  # of the HTML report, so that a later comparison or explanation makes it a new request
    kind: Literal["word-report"] = "word-report"
    title = "Writing the Word report"


@dataclass(frozen=True)
class RowIndex(Request):
    display: dict[str, Display]
    images: str  # the `ImageSet.matching` in use, if any
    kind: Literal["row-index"] = "row-index"
    title = "Preparing the rows"
    file = "rows.zip"


@dataclass(frozen=True)
class OfLabel(Request):
    position: int  # of the label column in the run

    @property
    def key(self) -> str:
        return str(self.position)


@dataclass(frozen=True)
class Models(OfLabel):
    kind: Literal["counterfactual-models"] = "counterfactual-models"
    title = "Preparing the models"


@dataclass(frozen=True)
class GlobalAnalysis(OfLabel):
    goal: Goal
    kind: Literal["global-analysis"] = "global-analysis"
    title = "Global analysis"
    method = "method"  # its other section, which 0.1.0 did not write

    @property
    def section(self) -> str:
        return f"report-counterfactuals-{self.position}"


@dataclass(frozen=True)
class Examples(OfLabel):
    goal: Goal
    rows: list[int]  # from 0; none for typical ones
    kind: Literal["examples"] = "examples"
    title = "Explaining the example subjects"
    method = GlobalAnalysis.method

    @property
    def section(self) -> str:
        return f"report-examples-{self.position}"


@dataclass(frozen=True)
class NewTable(OfLabel):
    goal: Goal
    file: str
    subject: str
    time: str
    asked: datetime
    is_light: bool = False
    kind: Literal["new-table"] = "new-table"
    title = "Scoring the new subjects"
    is_one_of_many = True

    def stages(self, small: bool) -> list[list[Step]]:
        return super().stages(small and self.is_light)


@dataclass(frozen=True)
class Study(Request):
    roles: Roles
    input: Input
    label: str
    classifiers: list[str]
    split: str
    label_sets: list[str]  # "given", and of a run also "corrected"
    kind: Literal["study"] = "study"
    section = "summary"
    is_one_of_many = True

    @property
    def steps(self) -> dict[str, importance.Step]:
        steps = importance.StudySettings(tuple(self.classifiers)).steps(self.label_sets)
        return {"-".join(step.key): step for step in steps}

    def stages(self, small: bool) -> list[list[Step]]:
        return [
            [Step(self.kind, "Choosing the rows", makes="given.npz")],
            [
                Step("study-step", str(step), key, {"step": key}, makes=f"{key}.npz")
                for key, step in self.steps.items()
            ],
            [Step("study-summary", "Drawing the charts")],
        ]


@dataclass(frozen=True)
class StudyRow(Request):
    study: int
    row: int
    kind: Literal["study-row"] = "study-row"
    title = "Explaining the row"

    @property
    def key(self) -> str:
        return f"{self.study}-{self.row}"


@dataclass(frozen=True)
class Windows(Request):
    admin: int  # who will own them
    settings: RecordingSettings
    kind: Literal["windows"] = "windows"
    title = "Making windows"


@dataclass(frozen=True)
class Encoders(Request):
    roles: Roles
    input: SensorWindows
    label: str
    reducers: list[str]
    sizes: list[int]
    spectra: list[str]
    split: str
    kind: Literal["encoders"] = "encoders"
    title = "Comparing encoders"


@dataclass(frozen=True)
class Changes(Request):
    as_of: str  # a digest of all that the answer depends on
    is_small: bool
    kind: Literal["changes"] = "changes"
    title = "Looking for what is new"
    file = "rows.csv"

    def stages(self, small: bool) -> list[list[Step]]:
        return super().stages(self.is_small)


@dataclass(frozen=True)
class ChangesFound:
    carried: CarriedCounts
    differences: Differences | None  # None without an earlier version


@dataclass(frozen=True)
class ExampleRows:
    """Rows, from 0, to show: a report's, a study's one, or the models' one for each desired class."""

    examples: list[int]


@dataclass(frozen=True)
class ScoredTable:
    rows: int
    subject: str
    time: str
    remarks: list[str]


@dataclass(frozen=True)
class MadeWindows:
    dataset: int
    notes: list[str]


@dataclass(frozen=True)
class WrittenFile:
    """An export that 0.1.0 wrote has none."""

    is_patched: bool  # the upload itself, and no conversion
    notes: list[str]


AnyRequest = Annotated[
    Export
    | Bundle
    | WordReport
    | RowIndex
    | Models
    | GlobalAnalysis
    | Examples
    | NewTable
    | Study
    | StudyRow
    | Windows
    | Encoders
    | Changes,
    Field(discriminator="kind"),
]
AnyResult = ExampleRows | ScoredTable | MadeWindows | WrittenFile | ChangesFound
