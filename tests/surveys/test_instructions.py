import re

import pytest

from surveys import api
from tests.support.surveying import address, new_items, open_survey


def rendered(text):
    return api.render_instructions(text, str)


def test_tables_and_example_images_reach_only_the_panel(experts, client, django_user_model):
    text = "| Grade | Looks like |\n|--:|---|\n| 2 | ![a hollow back](größe_2.png) |"
    survey = open_survey(experts, new_items(1), instructions=text, examples={"größe_2.png": b"webp"})
    client.force_login(experts[0])
    page = client.get(address("start", survey, experts[0])).text
    assert '<td class="align-right">2</td>' in page and "größe" not in page
    source = re.search(r'src="([^"]+)" alt="a hollow back"', page)[1]
    assert client.get(source).content == b"webp"
    client.force_login(django_user_model.objects.create_user("expert-4"))
    assert client.get(source).status_code == 404


@pytest.mark.parametrize("text", ["<script>x</script>", "<img src=x onerror=y>", "[a](javascript:x)"])
def test_html_and_scripts_stay_text(text):
    assert re.findall(r"<(\w+)", rendered(text)) == ["p"]


def test_criteria_keep_their_signs_and_numbers():
    assert "&gt; 40°" in rendered("> 40° is yes")
    assert re.findall(r'value="(\d)"', rendered("0. none\n2. mild\n4. severe")) == ["0", "2", "4"]


def test_an_image_that_was_not_uploaded_is_refused():
    with pytest.raises(api.SurveyError, match="not among the example images"):
        api.examples_in("![](https://example.org/a.png)", ["a.png"])
