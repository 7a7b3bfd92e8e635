"""Read the options that `pipelines` declares, for building commands and forms from them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from pipelines.options import Options


@dataclass(frozen=True)
class Declared:
    name: str
    type: Any  # of one value
    many: bool
    can_decline: bool  # False is a value too
    default: Any  # None if there is none
    required: bool
    rules: Mapping[str, Any]


def declared(options: type[Options]) -> Iterator[Declared]:
    for field in fields(options):
        if field.metadata:
            types = get_args(field.type) if get_origin(field.type) in (Union, UnionType) else [field.type]
            many, required = get_origin(types[0]) is Sequence, field.default is MISSING
            one = get_args(types[0])[0] if many else types[0]
            default = None if required else field.default
            yield Declared(field.name, one, many, Literal[False] in types, default, required, field.metadata)
