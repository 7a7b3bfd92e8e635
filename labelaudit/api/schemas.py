"""What a script sends and gets back, beyond the declared options and stored records."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from ninja import Field, Schema

from labelaudit.audits.datasets.columns import ColumnChange
from labelaudit.audits.models import Run
from labelaudit.audits.runs.options import Launch
from pipelines.audit.settings import Effort
from pipelines.audit.summary import LabelSummary, Yield
from pipelines.roles.leak_record import VISITS, Leak
from pipelines.tables.dictionary.record import Display
from pipelines.versions.record import CarriedCounts, Differences


class Columns(Schema):
    model_config = {"extra": "forbid"}

    labels: list[str] = Field(description="The columns to audit.")
    columns: dict[str, ColumnChange] = Field({}, description="Changes to what the dataset lists, by column.")
    sensor: bool | None = Field(None, description="Whether rows are sensor windows, if they look like it.")
    near_copies: bool | None = Field(None, description="False lets near-copies fall into different folds.")
    images: bool | None = Field(
        None,
        description="Whether the model learns from the images. By default only if there is nothing else.",
    )


@dataclass(frozen=True)
class Approval(Effort):
    """`show` says, for each column that holds the run, whether experts see it."""

    show: dict[str, bool] = field(default_factory=dict)
    show_images: bool | None = None
    show_visits: bool | None = None

    @property
    def choices(self) -> dict[str | None, bool]:
        pairs = [*self.show.items(), (None, self.show_images), (VISITS, self.show_visits)]
        return {column: show for column, show in pairs if show is not None}


class DatasetSummary(Schema):
    id: int
    name: str
    file_name: str
    sha256: str
    rows: int
    version: int
    created: datetime


class Column(Schema):
    name: str
    display: Display = Field(description="As experts see it.")
    is_identifier: bool = Field(description="Marked so in the data dictionary, and neither shown nor used.")
    kind: str
    role: str = Field(description="As confirmed, or else as proposed. If `undecided`, you have to choose.")
    subject: bool = Field(description="It is the subject group, alone or as a part of the id.")
    shown: bool
    classes: dict[str, int] = Field(description="Rows in each class, if the column could be a label.")
    positive: str | None
    ordered: list[str] | None = Field(description="As a label, its grades from lowest to highest, if any.")
    probability_of: str | None = Field(description="The class, if the role is `probability`.")
    remarks: list[str]
    reason: str = Field(description="Why it is no feature, is undecided, or cannot be audited.")


class Question(Schema):
    """The file can be read in several ways. Send one of the choices as this reading option."""

    text: str
    option: str
    choices: dict[str, str]


class DatasetDetail(DatasetSummary):
    state: Literal["reading", "question", "failed", "read", "confirmed"]
    error: str
    dictionary: str | None = Field(description="The file name of the data dictionary.")
    question: Question | None
    remarks: list[str]
    columns: list[Column]
    near_copies: bool = Field(description="Some rows are near-copies, and are held out together.")
    runs: list[int]
    versions: list[int] = Field(description="The ids of all its versions that you can see, oldest first.")


class Changes(Schema):
    state: str = Field(description="`running`, `done`, `failed` or `cancelled`.")
    error: str = ""
    obstacle: str = Field(description="What keeps this version from being launched now.")
    differences: Differences | None = None
    carried: CarriedCounts | None = None


@dataclass(frozen=True, kw_only=True)
class LaunchBody(Launch):
    """On a later version of a dataset, what you leave out is as in the last run on an earlier one."""

    experts: list[str] = field(default_factory=list)


class Confirmation(Schema):
    notices: list[str] = Field(
        description="Columns that were hidden from experts, or that give a label away."
    )
    columns: list[Column]


class Seat(Schema):
    expert: str
    is_tiebreak: bool
    is_invited: bool = Field(description="They have yet to open their invitation.")
    state: str
    answered: int
    total: int
    parts: int = Field(description="0 for tiebreaks, whose number nobody knows.")
    parts_done: int


class RunStatus(Schema):
    id: int
    dataset: int
    number: int
    round: int
    carried: CarriedCounts | None = Field(description="What became of the decisions before its first round.")
    state: Run.State
    error: str
    url: str = Field(description="The run's page.")
    held: list[Leak] = Field(
        description="What experts could tell a label from. The run waits in `approval` until you have "
        "decided for each. A `column` of null stands for the images, and an empty one for the other visits."
    )
    folds_done: int
    folds: int
    no_worker: bool = Field(description="Work is waiting and no worker is running.")
    panel: list[Seat]
    in_pilot: bool = Field(description="The survey waits for `end-pilot`, and `panel` describes the pilot.")
    is_stopping: bool = Field(description="The panel is finishing the parts that were begun.")
    live_yield: Yield | None = Field(description="While the survey is open, as of the latest hand-in.")
    exports: list[str] = Field(description="The files that can be fetched by now, your own format first.")
    export_notes: dict[str, list[str]] = Field(
        description="Whether each corrected file is your own or a conversion, and what else differs in it."
    )


class Flag(Schema):
    row: int = Field(description="1 is the first data row.")
    id: str | None = Field(None, description="The cells of several columns are joined by ` / `.")
    id_columns: dict[str, str] = Field(description="The cell in each column of the id.")
    label_column: str
    given_label: str
    suggested_label: str
    suspicion: float


class RunFlags(Schema):
    rows: int = Field(description="Rows with a flag.")
    labels: int = Field(description="Flags.")
    warnings: list[str]
    flags: list[Flag] = Field(description="Most suspicious first. A budget takes rows in this order.")
    controls: list[int] | None = Field(description="Their rows, once the survey is open.")


class Images(Schema):
    state: Literal["none", "checking", "failed", "ready"] = Field(description="Of the newest upload.")
    error: str = ""
    images: int = Field(0, description="This and the rest describe the images in use.")
    rows_with_images: int = 0
    left_out: int = 0
    problems: list[str] = []


@dataclass(frozen=True, kw_only=True)
class LabelResult(LabelSummary):
    """`counts` are of this round, and `changed_since_upload` of all decisions so far, carried ones too."""

    changed_since_upload: int
