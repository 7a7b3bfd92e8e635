"""Admins reach the datasets that they own or that were shared with them. Others do not exist to them."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from labelaudit.accounts.models import User
from labelaudit.audits.models import Dataset, Run


def visible_datasets(user: Any) -> QuerySet[Dataset]:
    if not getattr(user, "is_admin", False):
        return Dataset.objects.none()
    return Dataset.objects.filter(Q(owner=user) | Q(pk__in=user.shared_datasets.values("pk"))).defer(
        "preview"
    )


def get_dataset(request: HttpRequest, dataset_id: int) -> Dataset:
    """Whole, in one query: a preview that was fetched later might be newer than the proposal."""
    return get_object_or_404(visible_datasets(request.user).defer(None), pk=dataset_id)


def get_owned_dataset(request: HttpRequest, dataset_id: int) -> Dataset:
    dataset = get_dataset(request, dataset_id)
    if dataset.owner != request.user:
        raise PermissionDenied(f"Only the dataset’s owner, {dataset.owner}, can do this.")
    return dataset


def get_run(request: HttpRequest, run_id: int, **conditions: Any) -> Run:
    runs = Run.objects.filter(dataset__in=visible_datasets(request.user)).select_related("dataset")
    return get_object_or_404(runs.defer("dataset__preview"), pk=run_id, **conditions)


def seated_experts(dataset: Dataset) -> QuerySet[User]:
    return _seated(dataset.audits_so_far())


def experts_beyond(admin: User) -> set[int]:
    """See accounts/reach.py. Finished runs count, since their panels record consensus and sit again."""
    return set(_seated(Run.objects.exclude(dataset__in=visible_datasets(admin))).values_list("pk", flat=True))


def _seated(runs: QuerySet[Run]) -> QuerySet[User]:
    return User.objects.filter(Q(pk__in=runs.values("experts")) | Q(pk__in=runs.values("tiebreaker")))
