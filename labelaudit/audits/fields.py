"""A JSON column that holds a typed record."""

import json
from functools import cache
from typing import Any

from django.db import models
from pydantic import TypeAdapter


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def as_json(shape: Any, record: Any) -> Any:
    return json.loads(_adapter(shape).dump_json(record))  # by way of text, where NaN becomes null


class RecordField(models.JSONField):
    def __init__(self, shape: Any, **options: Any) -> None:
        super().__init__(**options)
        self.shape = shape

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        stored = super().from_db_value(value, expression, connection)
        return None if stored is None else _adapter(self.shape).validate_python(stored)

    def get_prep_value(self, value: Any) -> Any:
        return None if value is None else as_json(self.shape, value)

    def deconstruct(self) -> tuple[str, str, list[Any], dict[str, Any]]:
        """Migrations and backups see plain JSON, so they depend on no record's class or module."""
        return self.name, "django.db.models.JSONField", [], {"null": True} if self.null else {}

    def clone(self) -> Any:
        return models.JSONField(null=self.null)


def record_field(shape: Any, **options: Any) -> Any:
    """Untyped, so that the model can annotate the attribute with the record's class."""
    return RecordField(shape, **options)
