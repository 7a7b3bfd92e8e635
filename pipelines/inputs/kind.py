"""A kind of input: which columns it takes, what the model gets from them, and what experts are shown.

Free of numeric imports, since pages and `--help` use it. The defaults are those of plain columns.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, Self

from pipelines.options import Options

if TYPE_CHECKING:
    import pandas as pd

    from pipelines.tables.table import Table

Plots = dict[str, dict[str, list[float]]]  # plot, line, samples


class FittedEncoder(Protocol):
    def transform(self, features: "pd.DataFrame", /) -> "pd.DataFrame": ...


@dataclass(frozen=True)
class InputKind(Options):
    offer: ClassVar[str] = ""  # what the admin agrees to by choosing this kind
    unclaimed: ClassVar[str] = ""  # why a column that it does not claim is left out
    shown_as: ClassVar[str] = ""  # what experts get in place of the bundles' columns
    has_subjects: ClassVar[bool] = False  # whether a person always has many rows
    no_counterfactuals: ClassVar[str] = ""  # why they make no sense, if so
    no_importance: ClassVar[str] = ""  # the same for LIME and SHAP

    def claim(self, names: Sequence[str]) -> Collection[str] | None:
        """The default features, if the kind decides them."""
        return None

    def subject(self, names: Sequence[str]) -> str | None:
        """The subject column, if the kind knows it by other signs than plain columns do."""
        return None

    def bundles(self, names: Sequence[str]) -> dict[str, list[str]]:
        """Columns that make sense only together, by their common title."""
        return {}

    def bundled(self, names: Sequence[str]) -> set[str]:
        return {name for bundle in self.bundles(names).values() for name in bundle}

    def with_sources(self, load: Callable[[Any], "Table"]) -> Self:
        """Ready to be fitted: any other tables that it names are loaded."""
        return self

    def fit(self, training_features: "pd.DataFrame") -> FittedEncoder | None:
        """What makes the model's features out of the table's, if they differ."""
        return None

    def describe(self) -> str:
        """That encoder in a few words."""
        return ""

    def plots(self, features: "pd.DataFrame") -> Iterable[Plots]:
        """For each row, what experts see plotted."""
        return [{}] * len(features)

    @property
    def sample_rate(self) -> float | None:
        return None


@dataclass(frozen=True)
class PlainColumns(InputKind):
    kind: Literal["columns"] = "columns"
