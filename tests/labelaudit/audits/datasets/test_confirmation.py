"""What is proposed depends on the label, so another label has the untouched columns proposed anew."""

import pandas as pd
import pytest
from django.urls import reverse

from labelaudit.audits.datasets.actions import create_dataset
from labelaudit.audits.datasets.columns import ColumnChange, column_choices
from labelaudit.audits.datasets.confirmation import confirm_columns
from labelaudit.audits.datasets.files import load_table
from pipelines.roles.proposal import propose_roles
from pipelines.roles.record import RoleOptions

# Each opinion has the classes of one possible label.
TABLE = pd.DataFrame(
    {
        "weight": [60.5 + n for n in range(60)],
        "height": [150.5 + n * 7 % 40 for n in range(60)],
        "predicted gait": ["limp", "even", "even", "limp", "even"] * 12,
        "predicted spine": ["bent", "bent", "straight", "straight"] * 15,
        "gait": ["limp", "even"] * 30,
        "diagnosis": ["bent", "straight", "straight"] * 20,
    }
)


@pytest.fixture
def dataset(owner, run_jobs):
    dataset = create_dataset(owner, "table.csv", TABLE.to_csv(index=False).encode())
    run_jobs()
    dataset.refresh_from_db()
    assert dataset.proposal.roles.labels == ("diagnosis",)
    assert dataset.proposal.roles.features == ("weight", "height", "predicted gait", "gait")
    return dataset


def test_untouched_columns_get_the_roles_that_a_command_would_give(client, owner, dataset):
    client.force_login(owner)
    ticks = {f"shown-{n}": "on" for n, choice in enumerate(column_choices(dataset)) if choice.shown}
    posted = ticks | {"role-4": "label", "role-5": "category"}
    page = client.post(reverse("audits:columns", args=[dataset.pk]), posted, follow=True).text
    dataset.refresh_from_db()
    expected = propose_roles(load_table(dataset), RoleOptions(["gait"]), dataset.input).roles
    assert dataset.roles.features == expected.features == ("weight", "height", "predicted spine", "diagnosis")
    assert dataset.roles.shown == ("weight", "height")
    assert "“predicted gait” now has the role “Ignored”, because it looks like another opinion" in page


def test_a_role_that_the_admin_gave_is_kept(owner, dataset):
    confirm_columns(dataset, owner, ["diagnosis"], {"height": ColumnChange(role="ignored")}, None)
    confirm_columns(dataset, owner, ["gait"], {"predicted gait": ColumnChange(role="category")}, None)
    dataset.refresh_from_db()
    assert dataset.roles.features == ("weight", "predicted gait", "predicted spine")
    assert "predicted gait" not in dataset.roles.shown
