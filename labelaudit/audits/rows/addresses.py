"""A query as the address of the list. What was searched for may name a patient, so it goes in sealed:
addresses stay in browsers' histories and proxies' logs."""

from base64 import urlsafe_b64encode
from dataclasses import asdict

from cryptography.fernet import Fernet, InvalidToken
from django.http import Http404, QueryDict
from django.urls import reverse
from django.utils.crypto import salted_hmac

from labelaudit.audits.models import Run
from labelaudit.audits.rows.records import RowQuery
from pipelines.errors import InputError

NUMBERS = ("label", "subject_of", "page")


def address_of(run: Run, query: RowQuery) -> str:
    usual = asdict(RowQuery())
    asked = {name: value for name, value in asdict(query).items() if value != usual[name]}
    if "label_column" in asked:  # by number, as on the other pages
        asked["label"] = run.label_names.index(asked.pop("label_column")) + 1
    if "search" in asked:
        asked["found"] = _seal().encrypt(asked.pop("search").encode()).decode()
    return reverse("audits:rows", args=[run.pk], query=asked)


def query_in(run: Run, address: QueryDict) -> RowQuery:
    try:
        numbers = {name: int(address[name]) for name in NUMBERS if address.get(name)}  # type: ignore[arg-type]
        label_column = dict(enumerate(run.label_names, 1))[numbers["label"]] if "label" in numbers else ""
        found = address.get("found")
        search = _seal().decrypt(found).decode() if found else ""
        given = {name: value for name, value in address.items() if value}
        return RowQuery.pick(given | numbers | {"label_column": label_column, "search": search})
    except (ValueError, KeyError, InvalidToken, InputError):
        raise Http404 from None


def _seal() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("labelaudit.rows", "search", algorithm="sha256").digest()))
