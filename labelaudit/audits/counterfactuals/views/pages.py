"""What all the counterfactual pages share: access, the label column, and waiting for the models."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from labelaudit.accounts.access import SignedInRequest, admin_required
from labelaudit.audits.access import get_run
from labelaudit.audits.addresses import label_position
from labelaudit.audits.counterfactuals.files import Store
from labelaudit.audits.models import Run
from pipelines.explain.counterfactuals.wording import limits


def counterfactual_page(
    view: Callable[[SignedInRequest, Store], HttpResponse],
) -> Callable[..., HttpResponseBase]:
    """The view is called only once the models are ready. The first visit asks for them."""

    @admin_required
    @wraps(view)
    def prepared(request: SignedInRequest, run_id: int) -> HttpResponse:
        run = get_run(request, run_id, state=Run.State.DONE)
        store = Store(run, label_position(request, run))
        if not run.no_counterfactuals and store.models.is_done:
            return view(request, store)
        models = None if run.no_counterfactuals else store.models
        context = {"run": run, "position": store.position, "analysis": models}
        return render(request, "audits/counterfactuals/unready.html", context)

    return prepared


def address(store: Store, name: str, **query: int) -> str:
    return reverse(f"audits:{name}", args=[store.run.pk], query={"label": store.position + 1, **query})


def show(request: HttpRequest, store: Store, template: str, context: dict[str, Any]) -> HttpResponse:
    shared = {
        "run": store.run,
        "position": store.position,
        "label": store.position + 1,
        "limits": limits(store.goal, store.display_names),
    }
    return render(request, f"audits/counterfactuals/{template}.html", shared | context)
