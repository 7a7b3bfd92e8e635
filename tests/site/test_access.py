"""Every address, with every method, as each kind of person who should be kept out. And what is logged."""

import json

from django.test import Client
from django.urls import reverse

from labelaudit.accounts.models import Access, User
from labelaudit.accounts.tokens import create_token
from tests.support.images import zip_of_images

PUBLIC = {
    "healthz",
    "accounts:sign_in",
    "accounts:sign_out",
    "accounts:forgotten",
    "accounts:link",
    "accounts:sign_on",
    "account_login",
    "mfa_authenticate",
    "openid_connect_callback",
    "api:api-root",
    "api:openapi-json",
    "api:openapi-view",
}
METHODS = ("GET", "POST", "PUT", "DELETE")
# The API looks at a body before it looks for the dataset, so these have to be acceptable.
BODIES = {
    "api:confirm_columns": {"labels": ["hyperkyphosis"]},
    "api:launch_run": {"experts": ["a", "b", "c"]},
    "api:replace_expert": {"absent": "a", "newcomer": "b"},
}
TAKE_A_FILE = {
    "api:upload_images",
    "api:show_images",
    "api:remove_images",
    "api:upload_examples",
    "api:set_dictionary",
    "api:remove_dictionary",
    "api:upload_version",
}
WRONG_METHOD = 405


def visitor(user=None, with_token=False):
    client = Client(headers={"Authorization": f"Bearer {create_token(user, 'tests')}"} if with_token else {})
    if user:
        client.force_login(user)
    return client


def outcome(client, address, method):
    if method == "POST" and address.name in TAKE_A_FILE:
        response = client.post(address.path, {"file": zip_of_images({"1.png": 1})})
    else:
        body = json.dumps(BODIES.get(address.name, {}))
        response = client.generic(method, address.path, body, "application/json")
    assert "no-store" in response["Cache-Control"]
    assert "script-src 'self'" in response["Content-Security-Policy"]
    return response


def unexpected(client, addresses, *allowed):
    """Each outcome that is not among the allowed status codes and redirect targets."""
    assert addresses
    found = []
    for address in addresses:
        for method in METHODS:
            response = outcome(client, address, method)
            seen = response.get("Location", "").partition("?")[0] or response.status_code
            if seen not in (*allowed, WRONG_METHOD) or b"Confidential" in response.getvalue():
                found.append((address.name, method, seen))
    return found


def check_access_log(site, example, people):
    """No address shows a cell or sends a file without a line in the log, and no line holds a cell."""
    ids = list(example.table[example.id])
    numbers = map(str, example.table.select_dtypes("float").to_numpy().ravel())
    cells = {*ids, *(f">{number}<" for number in numbers)}
    faults, logged, with_cells, written = [], set(), set(), ""
    for person in people:
        client = visitor(person, with_token=True)
        for address in site.addresses:
            Access.objects.all().delete()
            response = client.get(address.path, {"subject": ids[0]})
            if response.status_code != 200:
                continue
            text = response.getvalue().decode(errors="ignore")
            if address.name not in PUBLIC and any(cell in text for cell in cells):
                with_cells.add(address.name)
            is_file = "attachment" in response.get("Content-Disposition", "")
            of_dataset = address.arguments & {"dataset_id", "run_id", "assignment_id", "survey_id"}
            line = (
                str(person),
                "downloaded" if is_file else "viewed",
                site.dataset.pk if of_dataset else None,
            )
            found = list(Access.objects.values_list("actor", "action", "dataset"))
            written += " ".join(map(str, Access.objects.all()))
            if found == [line]:
                logged.add(address.name)
            elif found or is_file or address.name in with_cells:
                faults.append((address.name, found))
    assert not faults
    assert {"audits:flags", "audits:export", "api:download_export", "surveys:item"} <= with_cells
    assert {"surveys:image", "audits:bundle_file"} <= logged
    assert not [cell for cell in [*cells, "Confidential"] if cell in written]


def test_nobody_reaches_what_is_not_theirs(site, example, owner, outsider, experts, stored_rows, subtests):
    private = [address for address in site.addresses if address.name not in PUBLIC]
    api = [address for address in private if address.name.startswith("api:")]
    own_account = [a for a in private if a.path.startswith("/accounts/me/") and "tokens" not in a.path]
    for_experts = own_account + [address for address in private if address.name.startswith("surveys:")]
    for_admins = [address for address in private if address not in api + for_experts]
    of_assignment = [address for address in private if "assignment_id" in address.arguments]
    of_dataset = [address for address in private if address.arguments & {"dataset_id", "run_id"}]
    sign_in, inbox = reverse("accounts:sign_in"), reverse("surveys:inbox")
    departed = User.objects.create_user("departed", is_admin=True)
    site.dataset.shared_with.add(departed)
    departed_browser = visitor(departed, with_token=True)
    User.objects.filter(pk=departed.pk).update(is_active=False)
    before = stored_rows()

    for who, client, addresses, *allowed in [
        ("anonymous", visitor(), private, sign_in, 401),
        ("a deactivated admin", departed_browser, private, sign_in, 401),
        ("an expert on the panel", visitor(experts[0], with_token=True), for_admins + api, 401, 403, inbox),
        ("the other expert", visitor(experts[1]), of_assignment, 404),
        ("the owner, in a survey", visitor(owner), of_assignment, 403),
        ("an outsider, in a survey", visitor(outsider), of_assignment, 403),
        ("an outsider", visitor(outsider, with_token=True), of_dataset, 404),
    ]:
        with subtests.test(who):
            assert unexpected(client, addresses, *allowed) == []
    assert stored_rows() == before

    with subtests.test("an outsider's own pages do not mention the dataset"):
        client = visitor(outsider, with_token=True)
        for address in site.addresses:
            assert b"Confidential" not in outcome(client, address, "GET").getvalue(), address.name

    with subtests.test("those addresses are real"):
        for client, addresses in (visitor(owner, True), of_dataset), (visitor(experts[0]), of_assignment):
            statuses = {address.name: outcome(client, address, "GET").status_code for address in addresses}
            assert {name: code for name, code in statuses.items() if code not in (200, 302, 405)} == {}

    with subtests.test("what they do reach is logged"):
        check_access_log(site, example, [owner, experts[0]])
