"""What experts are told and offered: set at the launch, and revised after a pilot."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from labelaudit.audits.datasets.examples import shown_examples
from labelaudit.audits.models import Dataset
from pipelines.errors import InputError
from pipelines.options import Options, option

LONGEST_INSTRUCTIONS = 10_000
MOST_EXTRA_CLASSES, LONGEST_CLASS = 10, 100


@dataclass(frozen=True, kw_only=True)
class Briefing(Options):
    """`extra_classes` has, by label column, the classes to offer that the file lacks."""

    extra_classes: dict[str, list[str]] = field(default_factory=dict)
    instructions: str = option(
        "",
        "Instructions",
        "Shown to the experts. Give your criteria, and do not say how the items were chosen or ordered. "
        "Markdown works: **bold**, lists, tables, and ![a description](example.png) for an example image.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.instructions) > LONGEST_INSTRUCTIONS:
            raise InputError(
                f"The instructions may have {LONGEST_INSTRUCTIONS:,} characters.", "instructions"
            )


def checked_briefing(dataset: Dataset, labels: Sequence[str], briefing: Briefing) -> Briefing:
    """Tidied, or refused if it does not fit the dataset."""
    assert dataset.preview
    shown_examples(dataset, briefing.instructions)
    if unknown := set(briefing.extra_classes) - set(labels):
        raise InputError(f"The dataset has no label column {min(unknown)!r}.")
    extra = {
        label: _new_classes(dataset, label, names) for label, names in briefing.extra_classes.items() if names
    }
    return Briefing(instructions=briefing.instructions, extra_classes=extra)


def has_class(dataset: Dataset, label: str, name: str, extra: Sequence[str] = ()) -> bool:
    """In any spelling."""
    from pipelines.tables.spellings import fold  # needs numpy and pyarrow

    assert dataset.preview
    about = next(column for column in dataset.preview.columns if column.name == label)
    return fold(name) in map(fold, [*about.offered, *extra])


def _new_classes(dataset: Dataset, label: str, names: Sequence[str]) -> list[str]:
    from pipelines.tables.spellings import fold, shorten, tidy  # they need numpy and pyarrow
    from pipelines.tables.values import NO_LABEL_MARKS

    if len(names) > MOST_EXTRA_CLASSES:
        raise InputError(f"You can offer {MOST_EXTRA_CLASSES} further classes for a label column.")
    no_label = set(map(fold, ["", "cannot assess", *NO_LABEL_MARKS, *dataset.read_options.missing]))
    for place, name in enumerate(names):
        if fold(name) in no_label:
            raise InputError(f"{shorten(name)} stands for no label. Experts always have “cannot assess”.")
        if has_class(dataset, label, name, names[:place]):
            raise InputError(f"{label} already has the class {shorten(name)}.")
        if len(name) > LONGEST_CLASS:
            raise InputError(f"The name of a class may have {LONGEST_CLASS} characters.")
    return list(map(tidy, names))
