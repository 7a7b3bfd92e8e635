"""An expert's day in a real browser: by thumb, by keyboard, and through a failing network."""

import io
from uuid import uuid4

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from labelaudit.accounts.links import password_link
from surveys import api
from tests.support.driving import PASSWORD, hand_in, look
from tests.support.surveying import KYPHOSIS, LORDOSIS, address, answer_all, new_items, open_survey

PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}


def see_heading(page, text):
    expect(page.get_by_role("heading", level=1)).to_have_text(text)
    look(page)


def sign_in(page, expert):
    expert.set_password(PASSWORD)
    expert.save()
    page.locator("[name=username]").fill(expert.username)
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")


def current_answers(survey):
    return [(answer.choices, answer.note) for answer in api.answers(survey) if answer.is_current]


def test_on_a_phone(live_server, open_page, experts):
    picture = io.BytesIO()
    Image.new("RGB", (900, 1200), "grey").save(picture, "WEBP")
    items = new_items(3)
    images = [(item.id, picture.getvalue()) for item in items]
    survey = open_survey(experts, items, questions=[KYPHOSIS, LORDOSIS], images=images)
    page = open_page(live_server.url, experts[0], **PHONE)
    page.goto("/surveys/")
    page.get_by_role("link", name="Start").tap()
    page.get_by_role("link", name="Show the first item").tap()
    expect(page.get_by_alt_text("Image 1")).to_have_js_property("naturalWidth", 900)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    for choice in page.get_by_role("radio").all():
        expect(choice).to_be_in_viewport(ratio=1)
        assert choice.bounding_box()["height"] >= 40

    look(page)
    page.get_by_role("link", name="Skip for later").tap()
    for position, lordosis in [(2, "flat"), (3, "normal"), (1, "hollow")]:
        see_heading(page, f"Item {position} of 3")
        page.get_by_role("radio", name="yes").tap()
        page.get_by_role("radio", name=lordosis).tap()
    see_heading(page, "Your answers")
    page.get_by_role("button", name="Hand in").tap()
    see_heading(page, "Thank you")
    assert current_answers(survey) == [((1, 0), ""), ((1, 1), ""), ((1, 2), "")]
    assert all(answer.seconds > 0 for answer in api.answers(survey))


def test_by_keyboard_alone(live_server, open_page, experts):
    survey = open_survey(experts, new_items(3))
    page = open_page(live_server.url, experts[0])

    def press(*keys, then):
        page.wait_for_load_state()
        for key in keys:
            page.keyboard.press(key)
        see_heading(page, then)

    def tab_to(name):
        page.wait_for_load_state()
        for _ in range(15):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.innerText") == name:
                return
        raise AssertionError(f"Tab never reached {name}")

    page.goto("/surveys/")
    tab_to("Start")
    press("Enter", then="Posture")
    tab_to("Show the first item")
    press("Enter", then="Item 1 of 3")
    press("2", then="Item 2 of 3")
    press("b", then="Item 1 of 3")
    expect(page.get_by_role("radio", name="yes")).to_be_checked()
    press("1", then="Item 2 of 3")
    press("s", then="Item 3 of 3")
    press("n", *"b1", "Escape", "c", then="Item 2 of 3")
    press("Tab", "Tab", "Tab", "ArrowRight", then="Item 2 of 3")  # moving through the choices saves nothing
    press("Space", then="Your answers")
    tab_to("Hand in")
    press("Enter", then="Thank you")
    assert current_answers(survey) == [((0,), ""), ((None,), "b1"), ((1,), "")]
    assert len(api.answers(survey)) == 4


def test_several_questions_by_keyboard(live_server, open_page, experts):
    survey = open_survey(experts, new_items(2), questions=[KYPHOSIS, LORDOSIS])
    page = open_page(live_server.url, experts[0])
    page.goto(address("item", survey, experts[0], 1))
    look(page)
    for key in ("1", "Backspace", "2", "3"):
        page.keyboard.press(key)
    see_heading(page, "Item 2 of 2")
    page.go_back()
    see_heading(page, "Item 1 of 2")
    for key in ("c", "Enter"):
        page.keyboard.press(key)
    see_heading(page, "Item 2 of 2")
    assert [answer.choices for answer in api.answers(survey)] == [(1, 2), (None, 2)]


@pytest.mark.long
def test_two_hundred_items_begun_on_a_phone_and_finished_at_a_desk(live_server, open_page, experts):
    survey = open_survey(experts, new_items(200))
    phone, desk = open_page(live_server.url, experts[0], **PHONE), open_page(live_server.url, experts[0])

    def answer(page, positions, choose):
        page.add_init_script("let now = 0; performance.now = () => (now += 1000)")  # no input is too early
        page.goto(address("start", survey, experts[0]))
        if positions.start == 1:
            page.get_by_role("link", name="Show the first item").tap()
        page.wait_for_load_state()
        for position in positions:
            page.wait_for_function(
                "n => document.querySelector('h1').innerText == `Item ${n} of 200`", arg=position
            )
            choose()

    answer(phone, range(1, 41), phone.get_by_role("radio", name="yes").click)
    see_heading(phone, "Item 41 of 200")
    answer(desk, range(41, 201), lambda: desk.keyboard.press("1"))
    hand_in(desk)
    see_heading(desk, "Thank you")
    assert current_answers(survey) == [((1,), "")] * 40 + [((0,), "")] * 160


@pytest.mark.long
def test_an_idle_session_ends_without_losing_what_was_entered(live_server, open_page, experts, settings):
    settings.IDLE_SECONDS = 600
    survey = open_survey(experts, new_items(3), questions=[KYPHOSIS, LORDOSIS])
    page = open_page(live_server.url, experts[0])
    page.clock.install()
    page.goto(address("item", survey, experts[0], 1))
    look(page)
    page.get_by_role("radio", name="yes").click()
    page.keyboard.press("n")
    page.keyboard.type("borderline")
    expect(page.locator("[name=note]")).to_have_value("borderline")

    settings.IDLE_SECONDS = 0.001  # the server's clock cannot be moved
    page.clock.fast_forward("10:00")
    expect(page.get_by_role("dialog")).to_contain_text("You have been signed out")
    expect(page.get_by_text("Item 1 of 3")).to_be_hidden()
    settings.IDLE_SECONDS = 600
    for key in "Escape", "1":
        page.keyboard.press(key)
    with page.expect_popup() as popup:
        page.get_by_role("link", name="Sign in again").click()
    sign_in(popup.value, experts[0])
    see_heading(popup.value, "Inbox")

    page.get_by_role("radio", name="hollow").click()
    see_heading(page, "Item 2 of 3")
    assert current_answers(survey) == [((1, 2), "borderline")]


def test_an_answer_that_was_not_saved_can_be_sent_again(live_server, open_page, experts):
    survey = open_survey(experts, new_items(5))
    page = open_page(live_server.url, experts[0])
    page.goto(address("item", survey, experts[0], 1))
    look(page)

    def answer_in_vain(reason, stored):
        page.get_by_role("radio", name="yes").click()
        expect(page.get_by_role("alert")).to_contain_text(reason)
        assert len(api.answers(survey)) == stored

    def send_again(stored):
        page.get_by_role("button", name="Send again").click()
        see_heading(page, f"Item {stored + 1} of 5")
        assert len(api.answers(survey)) == stored

    page.context.set_offline(True)
    answer_in_vain("could not be reached", stored=0)
    page.context.set_offline(False)
    send_again(stored=1)

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route(page.url, lose_the_reply, times=1)
    answer_in_vain("could not be reached", stored=2)
    send_again(stored=2)

    page.context.clear_cookies(name="sessionid")
    answer_in_vain("signed out", stored=2)
    with page.expect_popup() as popup:
        page.get_by_role("link", name="Sign in in a new tab").click()
    sign_in(popup.value, experts[0])
    see_heading(popup.value, "Inbox")
    send_again(stored=3)

    page.get_by_role("radio", name="yes").dblclick(delay=150)
    see_heading(page, "Item 5 of 5")
    expect(page.get_by_role("radio", name="yes")).not_to_be_checked()
    api.close_survey(survey)
    answer_in_vain("no longer open", stored=4)


def test_a_change_is_saved_at_once_and_keys_go_to_the_focused_question(live_server, open_page, experts):
    survey = open_survey(experts, new_items(2), questions=[KYPHOSIS, LORDOSIS])
    answer_all(survey, experts[0], 0, 0, limit=1)
    page = open_page(live_server.url, experts[0])
    page.goto(address("item", survey, experts[0], 1))
    look(page)
    page.get_by_role("radio", name="flat").focus()
    page.keyboard.press("2")
    expect(page.get_by_text("Your change is saved")).to_be_visible()
    page.get_by_role("link", name="Inbox").click()
    see_heading(page, "Inbox")
    assert current_answers(survey) == [((0, 1), "")]


def test_a_second_key_or_tap_does_not_answer_the_next_item(live_server, open_page, experts):
    survey = open_survey(experts, new_items(5))
    page = open_page(live_server.url, experts[0], **PHONE)
    page.clock.install(time=0)
    page.goto(address("item", survey, experts[0], 1))
    page.clock.pause_at(3600)  # so that a slow machine cannot stretch the gap
    ways = (lambda: page.keyboard.press("2"), page.get_by_role("radio", name="yes").tap)
    for done, (gap, choose) in enumerate(((gap, way) for gap in (120, 450) for way in ways), start=1):
        choose()
        page.clock.run_for(0)
        expect(page.get_by_role("heading", level=1)).to_have_text(f"Item {done + 1} of 5")
        page.clock.run_for(gap)
        choose()
        page.clock.run_for(500)
        expect(page.get_by_role("radio", name="yes")).not_to_be_checked()
        assert len(api.answers(survey)) == done


def test_handing_in_after_the_session_ended_leads_back_to_the_answers(live_server, open_page, experts):
    survey = open_survey(experts, new_items(1))
    answer_all(survey, experts[0], 1, hand_in=False)
    page = open_page(live_server.url, experts[0])
    page.goto(address("review", survey, experts[0]))
    page.context.clear_cookies(name="sessionid")
    hand_in(page)
    sign_in(page, experts[0])
    hand_in(page)
    see_heading(page, "Thank you")


def test_an_old_tab_cannot_undo_a_newer_answer(live_server, open_page, experts):
    survey = open_survey(experts, new_items(2))
    old, new = (open_page(live_server.url, experts[0]) for _ in range(2))
    for page in (old, new):
        page.goto(address("item", survey, experts[0], 1))
        look(page)
    old.context.set_offline(True)
    old.get_by_role("link", name="Skip for later").click()
    expect(old.get_by_role("alert")).to_contain_text("Still on this item")
    look(old)
    old.get_by_role("radio", name="yes").click()
    expect(old.get_by_role("alert")).to_contain_text("Not saved")
    new.keyboard.press("1")
    see_heading(new, "Item 2 of 2")
    old.context.set_offline(False)
    old.get_by_role("button", name="Send again").click()
    expect(old.get_by_role("alert")).to_contain_text("that answer stays")
    assert current_answers(survey) == [((0,), "")]


def test_a_phone_breaks_no_number_or_word_and_retries_an_image(live_server, open_page, experts):
    picture = io.BytesIO()
    Image.new("RGB", (90, 120), "grey").save(picture, "WEBP")
    item = api.NewItem(uuid4(), ["-146.44207842"], [-146.44207842])
    survey = open_survey(
        experts,
        [item],
        columns=[api.Column("retrolisthesis_displacement_ratio", percentiles=range(101))],
        questions=[api.Question("Finding?", ["Spondylolisthesis", "Osteochondrosis", "Normal"])],
        images=[(item.id, picture.getvalue())],
    )
    page = open_page(live_server.url, experts[0], **PHONE)
    page.route("**/images/1/", lambda route: route.abort(), times=1)
    page.goto(address("item", survey, experts[0], 1))
    page.get_by_role("button", name="Load it again").tap()
    expect(page.get_by_alt_text("Image 1")).to_have_js_property("naturalWidth", 90)
    expect(page.get_by_text("-146.44", exact=True)).to_be_visible()
    broken = """() => [...document.querySelectorAll(".values th, .rounded, .options label")]
        .flatMap((element) => [...element.childNodes])
        .filter((node) => {
            const range = new Range();
            range.selectNode(node);
            return node.nodeType === Node.TEXT_NODE && range.getClientRects().length > 1;
        })
        .map((node) => node.data.trim())"""
    assert page.evaluate(broken) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_double_tap_on_an_invitation_signs_in(live_server, open_page, experts):
    page, link = open_page(live_server.url), password_link(experts[0])
    page.goto(link)
    for field in page.locator("input[type=password]").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Save and sign in").evaluate(
        "button => { button.click(); setTimeout(() => button.click(), 30) }"
    )
    see_heading(page, "Inbox")
    page.goto(link)
    see_heading(page, "Inbox")


@pytest.mark.long
def test_a_long_list_is_searched_by_keyboard_and_by_thumb(live_server, open_page, experts):
    names = ["Ödem, left", "sore back", "back", *(f"code {n}" for n in range(497))]
    survey = open_survey(experts, new_items(4), questions=[api.Question("Which?", names), KYPHOSIS])
    page = open_page(live_server.url, experts[0])
    page.goto(address("item", survey, experts[0], 1))
    typed = [
        ["left odem", "Enter"],
        ["back", "Enter"],
        ["code 4", "ArrowDown", "Enter"],
        ["zzz", "Enter", "Escape", "c"],
    ]
    for position, (text, *keys) in enumerate(typed, 1):
        see_heading(page, f"Item {position} of 4")
        expect(page.get_by_label("Find a choice")).to_be_focused()
        page.keyboard.type(text)
        for key in [*keys, "2"]:
            page.keyboard.press(key)
    see_heading(page, "Your answers")
    assert [choices for choices, _ in current_answers(survey)] == [(0, 1), (2, 1), (43, 1), (None, 1)]

    phone = open_page(live_server.url, experts[1], **PHONE)
    phone.goto(address("item", survey, experts[1], 1))
    look(phone)
    phone.get_by_label("Find a choice").tap()
    phone.keyboard.type("496")
    choice = phone.get_by_role("radio", name="code 496")
    assert choice.bounding_box()["y"] < 250  # clear of the keyboard
    choice.tap()
    phone.get_by_role("radio", name="yes").tap()
    see_heading(phone, "Item 2 of 4")
    assert current_answers(survey)[-1] == ((499, 1), "")


@pytest.mark.long
def test_the_visit_to_rate_stays_in_view_among_sixteen(live_server, open_page, experts):
    values, numbers = [[f"{n}.25"] for n in range(16)], [[n + 0.25] for n in range(16)]
    items = [api.NewItem(uuid4(), values[11], numbers[11], visits=api.Visits(values, numbers, 1, 12, 16))]
    survey = open_survey(experts, items, columns=[api.Column("Bilirubin", "mg/dl")])
    page = open_page(live_server.url, experts[0], **PHONE)
    page.goto(address("item", survey, experts[0], 1))
    expect(page.get_by_role("cell", name="10.25")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert not Axe().run(page).response["violations"]
    for left in (0, 9999):
        page.locator("visit-table").evaluate(f"table => table.scrollLeft = {left}")
        expect(page.get_by_role("columnheader", name="12 to rate")).to_be_in_viewport(ratio=0.95)


@pytest.mark.long
def test_a_bouncing_key_or_finger_does_not_answer_the_second_question(live_server, open_page, experts):
    survey = open_survey(experts, new_items(3), questions=[KYPHOSIS, LORDOSIS])
    page = open_page(live_server.url, experts[0], **PHONE)
    page.clock.install(time=0)
    page.goto(address("item", survey, experts[0], 1))
    page.clock.pause_at(3600)  # so that a slow machine cannot stretch the gap
    second = page.locator("fieldset").last
    for gap, answers in [(40, 0), (150, 0), (100, 0), (0, 1)]:
        page.keyboard.press("2")
        page.clock.run_for(gap)
        assert answers or not second.locator(":checked").count()
    expect(page.get_by_role("heading", level=1)).to_have_text("Item 2 of 3")
    assert current_answers(survey) == [((1, 1), "")]

    page.clock.run_for(500)
    first, under = (page.get_by_role("radio", name=name).bounding_box() for name in ("yes", "normal"))
    spot = first["x"] + 20, first["y"] + 20
    page.touchscreen.tap(*spot)
    second.evaluate(f"set => set.style.translate = '{first['x'] - under['x']}px {first['y'] - under['y']}px'")
    page.touchscreen.tap(*spot)
    assert not second.locator(":checked").count()
    page.clock.run_for(500)
    page.touchscreen.tap(*spot)
    page.clock.run_for(0)
    expect(page.get_by_role("heading", level=1)).to_have_text("Item 3 of 3")
