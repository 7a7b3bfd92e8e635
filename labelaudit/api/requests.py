"""What a script sends, beyond the declared options."""

from ninja import Field, Schema

from labelaudit.audits.datasets.columns import ColumnChange


class Columns(Schema):
    model_config = {"extra": "forbid"}

    labels: list[str] = Field(description="The columns to audit.")
    columns: dict[str, ColumnChange] = Field({}, description="Changes to what the dataset lists, by column.")
    sensor: bool | None = Field(None, description="Whether rows are sensor windows, if they look like it.")
