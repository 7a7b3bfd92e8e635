import re

import pytest
from playwright.sync_api import expect

from labelaudit.demo.people import demo_admin
from pipelines.errors import InputError
from tests.support.processes import Server


@pytest.mark.long
def test_one_audit_is_finished_and_two_wait(server_environment, open_page, tmp_path):
    demo = Server("demo", log=tmp_path / "demo.log", **server_environment)
    try:
        links = dict(re.findall(r"  (\S+) +(http\S+)", demo.output))
        assert list(links) == ["demo-admin", "expert-1", "expert-2", "expert-3"]
        page = open_page(demo.url)

        page.goto(links["expert-1"])
        page.get_by_role("main").get_by_role("button").click()
        expect(page.get_by_role("link", name="Start")).to_have_count(2)

        page.goto(links["demo-admin"])
        page.get_by_role("main").get_by_role("button").click()
        page.get_by_role("link", name="synthetic data, simulated experts").first.click()
        page.get_by_role("link", name="Run 1").first.click()
        expect(page.get_by_role("link", name="Open the report")).to_be_visible()
    finally:
        assert demo.stop() == 0


def test_the_demo_keeps_away_from_real_accounts(owner):
    with pytest.raises(InputError, match="real accounts"):
        demo_admin()
