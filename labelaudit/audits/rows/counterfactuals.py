from labelaudit.audits.counterfactuals.files import Store, load_row
from labelaudit.audits.counterfactuals.presentation import find_held_out
from labelaudit.audits.rows.records import Counterfactual, RowCounterfactuals
from pipelines.explain.counterfactuals import wording


def counterfactuals_of(store: Store, row: int) -> RowCounterfactuals:
    """Those that the page shows for this row (from 0)."""
    search, found = find_held_out(store, load_row(store.models.scope, row))
    lines = [
        Counterfactual(
            {
                search.space.names[change.feature]: change.value
                for change in wording.describe_changes(search.space, found.subject, point, {})
            },
            float(probability),
        )
        for point, probability in zip(found.points, found.probabilities[:, search.desired], strict=True)
    ]
    return RowCounterfactuals(search.goal.desired, float(found.subject_probabilities[search.desired]), lines)
