"""A hospital's settings in a real browser: single sign-on, a second factor and an idle time."""

import re

import pytest
from django.core.cache import cache
from playwright.sync_api import expect

from labelaudit.accounts import links, people
from labelaudit.accounts.models import Access, User
from tests.support.signing_on import code_of

BUTTON = "Sign in with Example Clinic"


def see_heading(page, text):
    expect(page.get_by_role("heading", level=1)).to_have_text(text)


def authorise(page, subject):
    page.get_by_placeholder("sub").fill(subject)
    page.get_by_role("button", name="Authorize").click()


def sign_on(page, subject):
    page.goto("/")
    page.get_by_role("button", name=BUTTON).click()
    authorise(page, subject)


def enter(page, code):
    page.locator("[name=code]").fill(code)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def refused(page, code):
    enter(page, code)
    expect(page.get_by_text("This code is wrong, too old or already used.")).to_be_visible()


def sign_out(page):
    see_heading(page, "Inbox")
    page.get_by_role("button", name="Sign out").click()
    see_heading(page, "Sign in")


@pytest.fixture
def page(open_page, live_server, provider, settings):
    settings.PASSWORDS, settings.TOTP = False, "required"
    page = open_page(live_server.url)
    page.route("https://**", lambda route: route.abort())  # the provider's pages ask for a stylesheet
    yield page
    cache.clear()  # its table is no model, so it is not emptied between tests


@pytest.mark.long
def test_sign_on_with_a_second_factor(page, provider, owner):
    expert = people.invite(owner, "expert-1")
    page.goto(links.password_link(expert, owner))
    page.get_by_role("button", name=BUTTON).click()
    authorise(page, "subject-1")
    see_heading(page, "Set up a second factor")
    key = page.locator(".secret").inner_text()
    refused(page, code_of(key, 3600))
    enter(page, first := code_of(key))
    recovery_codes = page.locator(".recovery-codes li").all_inner_texts()
    page.get_by_role("link", name="I have kept them").click()
    sign_out(page)

    sign_on(page, "subject-1")
    see_heading(page, "Enter your code")
    page.goto("/surveys/")
    see_heading(page, "Sign in")
    sign_on(page, "subject-1")
    wrong, expired = f"{(int(first) + 1) % 10**6:06}", code_of(key, -90)
    for code in wrong, expired, first:
        refused(page, code)
    enter(page, second := code_of(key, 30))
    sign_out(page)

    sign_on(page, "subject-1")
    refused(page, second)
    enter(page, recovery_codes[0])
    sign_out(page)
    sign_on(page, "subject-1")
    refused(page, recovery_codes[0])
    page.get_by_role("button", name="Cancel").click()

    page.get_by_role("button", name=BUTTON).click()
    page.wait_for_url(f"{provider.url}/**")
    page.goto(re.sub(r"state=[^&]+", "state=forged", page.url))
    authorise(page, "subject-1")
    expect(page.get_by_text("was not started in this browser")).to_be_visible()

    sign_on(page, "stranger")
    expect(page.get_by_text("No active account here")).to_be_visible()
    page.goto("/surveys/")
    see_heading(page, "Sign in")

    assert User.objects.count() == 2
    attempts = Access.objects.filter(action__in=[Access.Action.SIGNED_IN, Access.Action.FAILED])
    assert list(attempts.order_by("pk").values_list("detail", flat=True)) == [
        "with single sign-on",
        *["wrong, old or used code"] * 3,
        "with single sign-on and a code",
        "wrong, old or used code",
        "with single sign-on and a recovery code",
        "wrong, old or used code",
        "single sign-on: unknown or expired state",
        "single sign-on: unknown subject",
    ]
