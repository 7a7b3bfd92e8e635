"""Options are declared once, as dataclass fields. Commands, forms and the JSON API are built from those."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from dataclasses import field as dataclass_field
from typing import Any, Self

from pipelines.errors import InputError

LARGEST_COUNT = 2**31 - 1  # of a database integer


def option(default: Any, title: str, description: str = "", **rules: Any) -> Any:
    """The `rules` are `least`, `most`, `choices` (each value with its words) and a `metavar` for `--help`."""
    return dataclass_field(default=default, metadata={"title": title, "description": description, **rules})


def seed_option(description: str, most: int = 2**32 - 1) -> Any:
    return option(0, "Seed", description, least=0, most=most, metavar="N")


@dataclass(frozen=True)
class Options:
    __pydantic_config__ = {"extra": "forbid"}  # a misspelt setting must not pass for its default

    def __post_init__(self) -> None:
        for field in fields(self):
            value, rules = getattr(self, field.name), field.metadata
            if value is None or not rules:
                continue
            if "choices" in rules and value not in rules["choices"]:
                choices = ", ".join(map(repr, rules["choices"]))
                raise InputError(f"There is no {rules['title'].lower()} {value!r}. Choose from {choices}.")
            for number in (value if isinstance(value, Iterable) else [value]) if "least" in rules else ():
                if not rules["least"] <= number <= rules["most"]:
                    limits = f"from {rules['least']:,} to {rules['most']:,}"
                    raise InputError(f"“{rules['title']}” must be {limits}, not {number}.", field.name)

    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    @classmethod
    def pick(cls, given: Mapping[str, Any]) -> Self:
        """From the entries that name one of these options. None stands for the default."""
        return cls(**{name: given[name] for name in cls.names() if given.get(name) is not None})
