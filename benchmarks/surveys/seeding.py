"""A survey over rows of a table, with no run behind it. Import it after Django has started."""

from uuid import UUID, uuid4

import numpy as np
import pandas as pd

from labelaudit.accounts.models import User
from surveys import api

QUESTION = api.Question("Cardiovascular disease?", ["no", "yes"])


def create_experts(count: int) -> list[User]:
    admin = User.objects.get(is_admin=True)
    return [User.objects.create_user(f"expert-{n}", invited_by=admin) for n in range(1, count + 1)]


def items_of(rows: pd.DataFrame, part_size: int | None = None) -> list[api.NewItem]:
    return [
        api.NewItem(uuid4(), list(map(str, row)), row, part=number // (part_size or len(rows)))
        for number, row in enumerate(rows.to_numpy().tolist())
    ]


def open_survey(rows: pd.DataFrame, items: list[api.NewItem], people: list[User]) -> UUID:
    """The last of `people` breaks ties."""
    return api.create_survey(
        title="Benchmark",
        questions=[QUESTION],
        columns=[api.Column(name, percentiles=np.percentile(rows[name], range(101))) for name in rows],
        items=items,
        experts=[expert.pk for expert in people[:-1]],
        tiebreaker=people[-1].pk,
    )
