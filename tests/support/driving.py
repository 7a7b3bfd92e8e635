"""The steps of an audit as people take them in a browser, for the journeys and the benchmarks."""

from playwright.sync_api import expect

PASSWORD = "a long enough password"
PANEL = {"First expert": "expert-1", "Second expert": "expert-2", "Tiebreaker": "expert-3"}


def choose_password(page):
    for field in page.locator("input[type=password]").all():
        field.fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def become_first_admin(page, server):
    page.goto(server.wait_for_output(r"http\S+token=\S+")[0])
    page.locator("[name=username]").fill("admin")
    choose_password(page)


def upload(page, path, dictionary=None):
    page.goto("/")
    page.get_by_role("link", name="Upload a table").first.click()
    page.get_by_label("Table").set_input_files(path)
    if dictionary:
        page.get_by_label("Data dictionary").set_input_files(dictionary)
    page.get_by_role("button", name="Upload and preview").click()
    page.get_by_role("heading", name="What each column is for").wait_for()


def confirm_roles(page, **roles):
    for column, role in roles.items():
        page.get_by_label(f"Role of {column}", exact=True).select_option(role)
    page.get_by_role("button", name="Confirm and continue").click()


def launch_audit(page, fields=None):
    """Returns once the survey is open."""
    for label, value in (PANEL | (fields or {})).items():
        page.get_by_label(label).fill(str(value))
    page.get_by_role("button", name="Launch the audit").click()
    page.get_by_text("The survey is open").wait_for()


def accept_invitations(admin, pages):
    for page, name in zip(pages, PANEL.values(), strict=True):
        with admin.expect_popup() as popup:
            admin.get_by_role("button", name=f"Invitation link for {name}").click()
        page.goto(popup.value.get_by_label("Link", exact=True).input_value())
        popup.value.close()
        choose_password(page)


def look(page):
    """A new page ignores input at first. This lets that time pass on the page's clock alone."""
    page.wait_for_load_state()
    page.evaluate(
        "() => { const now = performance.now.bind(performance); performance.now = () => now() + 500 }"
    )


def rate(page, keys_for):
    """Answer every item with `keys_for(the text of its page)`, and hand in each part."""
    page.goto("/")
    page.get_by_role("link", name="Start").click()
    heading, first = (
        page.get_by_role("heading", level=1),
        page.get_by_role("link", name="Show the first item"),
    )
    while True:
        first.click()
        expect(heading).to_contain_text("Item 1 of")
        total = int(heading.inner_text().split()[-1])
        for position in range(1, total + 1):
            expect(heading).to_have_text(f"Item {position} of {total}")
            for key in keys_for(page.locator("main").inner_text()):
                look(page)  # the same key twice at once would be a bounce
                page.keyboard.press(key)
        hand_in(page)
        if heading.inner_text() == "Thank you":
            return


def hand_in(page):
    expect(page.get_by_role("heading", level=1)).to_have_text("Your answers")
    look(page)
    page.get_by_role("button", name="Hand in").click()
    expect(page.get_by_role("heading", level=1)).not_to_have_text("Your answers")


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    return started.value.path()
