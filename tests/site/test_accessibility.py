"""Every page in a browser: axe-core finds nothing, a phone need not scroll sideways, all is served here."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.test import Client
from django.urls import reverse

from labelaudit.accounts import links, people

PHONE = {"width": 360, "height": 740}
# Swagger UI is django-ninja's page, not ours to mend.
NOT_OURS = "api:openapi-view"
# Halfway through fading in, anything lacks contrast.
END_FADES = """for (const each of document.getAnimations())
    if (each.effect.getComputedTiming().endTime < Infinity) each.finish()"""


def pages_of(user, addresses):
    """The addresses that answer this person with a whole page of their own."""
    client = Client()
    if user:
        client.force_login(user)
    responses = {address.path: client.get(address.path) for address in addresses if address.name != NOT_OURS}
    return [path for path, got in responses.items() if got.status_code == 200 and b"<html" in got.getvalue()]


def faults_of(page, path):
    page.goto(path)
    page.evaluate(END_FADES)
    found = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
    faults = [f"{path}: {rule['id']} at {node['html'][:120]}" for rule in found for node in rule["nodes"][:2]]
    if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
        faults.append(f"{path}: wider than a phone")
    return faults


@pytest.mark.long
def test_every_page(transactional_db, site, owner, experts, live_server, open_page):
    newcomer = people.invite(owner, "expert-4")
    public = pages_of(None, site.addresses)
    visits = {
        None: [*public, links.password_link(newcomer), reverse("accounts:link"), "/no-such-page/"],
        owner: [
            *(path for path in pages_of(owner, site.addresses) if path not in public),
            reverse("audits:progress", args=[site.reviewing.pk]),
        ],
        experts[0]: [path for path in pages_of(experts[0], site.addresses) if path not in public],
    }
    assert len(visits[owner]) > 15 and len(visits[experts[0]]) > 4
    faults, requested = [], []
    for user, paths in visits.items():
        page = open_page(live_server.url, user, viewport=PHONE)
        page.on("request", lambda request: requested.append(request.url))
        faults += [fault for path in paths for fault in faults_of(page, path)]
    page.goto(reverse(NOT_OURS))
    page.get_by_text("Launch Run").wait_for()
    planted = faults_of(page, "data:text/html,<img src=data:, width=2000 height=9>")

    assert "image-alt" in str(planted) and "wider than a phone" in str(planted)
    assert not faults, "\n".join(faults)
    assert not [url for url in requested if not url.startswith((live_server.url, "data:"))]
