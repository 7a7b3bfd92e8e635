from collections.abc import Sequence

from django.db import transaction

from labelaudit.accounts.models import User
from labelaudit.audits.analyses import actions as analyses
from labelaudit.audits.journal import record
from labelaudit.audits.models import Analysis, Dataset, Run
from labelaudit.audits.requests import Study, StudyRow


@transaction.atomic
def start_study(
    dataset: Dataset, admin: User, run: Run | None, label: str, classifiers: Sequence[str], split: str = ""
) -> Analysis:
    source, label_sets = run or dataset, ["given", "corrected"] if run else ["given"]
    assert source.roles
    record(source, admin, "asked for a study of LIME and SHAP")
    return analyses.start(
        source, Study(source.roles, source.input, label, list(classifiers), split, label_sets)
    )


def ask_about_row(study: Analysis, row: int) -> Analysis:
    return analyses.start(study.dataset, StudyRow(study.pk, row))
