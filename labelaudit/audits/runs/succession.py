"""Versions take turns with the experts, so that nobody is asked about one row twice."""

from django.db.models import QuerySet

from labelaudit.audits.models import Dataset, Run
from labelaudit.audits.runs.status import decided_audits
from pipelines.errors import InputError

ASKING = (Run.State.TRAINING, Run.State.APPROVAL, Run.State.REVIEWING)


def check_turn(dataset: Dataset) -> None:
    if problem := why_not_now(dataset):
        raise InputError(problem)


def why_not_now(dataset: Dataset) -> str:
    """What keeps this version from having a new survey."""
    if later := dataset.later_versions().filter(runs__isnull=False).last():
        return f"The audit goes on in version {later.version}, which has taken over this one's decisions."
    if run := still_asking(dataset).first():
        return (
            f"{run} of version {run.dataset.version} is not finished, so its experts could be asked about "
            "the same rows again. Let it finish or close its survey early, and its decisions carry over. "
            "Those of a cancelled run do not."
        )
    if lacks_images(dataset):
        return (
            "The experts saw images in an earlier version. Attach a zip with the images of all rows, old "
            "and new, so that they can be compared."
        )
    return ""


def still_asking(dataset: Dataset) -> QuerySet[Run]:
    return Run.objects.filter(dataset__in=dataset.earlier_versions(), compared_with=None, state__in=ASKING)


def lacks_images(dataset: Dataset) -> bool:
    """Whether the last audit before this version showed images, and this version has none."""
    if dataset.usable_images().exists():
        return False
    audits = (
        run for version in dataset.earlier_versions().reverse() for run in decided_audits(version)[::-1]
    )
    last = next((run for run in audits if run.survey_id), None)
    return bool(last and last.showed_images)
