import re
from uuid import uuid4

from django.apps import apps
from django.conf import settings
from django.urls import reverse

from surveys import api, urls
from surveys.models import Answer, Seat
from tests.support.surveying import (
    KYPHOSIS,
    LORDOSIS,
    address,
    answer_all,
    assignment_of,
    new_items,
    open_survey,
)


def without_tokens(response):
    assert response.status_code == 200
    return re.sub(r'name="csrfmiddlewaretoken" value="\w+"|[0-9a-f-]{36}', "", response.text)


def test_no_relation_leads_out_of_the_app_but_to_accounts():
    for model in apps.get_app_config("surveys").get_models():
        for field in model._meta.get_fields(include_hidden=True):
            if other := field.related_model:
                assert other._meta.app_label == "surveys" or other._meta.label == settings.AUTH_USER_MODEL


def test_the_tiebreakers_pages_do_not_depend_on_the_votes(client, experts):
    def pages(first, second, note):
        survey = open_survey(experts, new_items(1), questions=[KYPHOSIS, LORDOSIS])
        answer_all(survey, experts[0], *first)
        answer_all(survey, experts[1], *second)
        for model in (Seat, Answer):
            model.objects.filter(choices__isnull=False).update(note=note)
        places = [("start",), ("item", 1), ("review",)]
        return [
            without_tokens(client.get(address(name, survey, experts[2], *rest))) for name, *rest in places
        ]

    client.force_login(experts[2])
    assert pages((0, 1), (1, 1), "surely not") == pages((1, 0), (1, None), "hard to say")


def test_an_experts_pages_do_not_depend_on_a_colleagues_answers_or_pace(client, experts):
    def pages(choice, limit):
        survey = open_survey(experts, [api.NewItem(uuid4(), ["30"], [30], part=n // 2) for n in range(6)])
        answer_all(survey, experts[1], choice, limit=limit)
        answer_all(survey, experts[0], 0, limit=2)
        places = [("start",), ("item", 3), ("review",)]
        seen = [client.get(address(name, survey, experts[0], *rest)) for name, *rest in places]
        seen.append(client.get("/surveys/"))
        api.delete_survey(survey)
        return list(map(without_tokens, seen))

    client.force_login(experts[0])
    assert pages(0, limit=0) == pages(0, limit=6) == pages(1, limit=3)


def test_a_repeat_looks_like_a_new_item(client, experts):
    same = [api.NewItem(uuid4(), ["30"], [30]) for _ in range(10)]
    survey = open_survey(experts, same, repeat_share=0.1, images=[(item.id, b"webp") for item in same])
    seats = assignment_of(survey, experts[0]).seats
    repeat = seats.get(role=Seat.Role.REPEAT)
    original = seats.exclude(pk=repeat.pk).get(item=repeat.item)
    client.force_login(experts[0])
    client.post(address("item", survey, experts[0], original.position), {"q0": "1", "note": "planted"})
    unanswered = seats.filter(choices__isnull=True, position__gt=1)
    pages = [client.get(address("item", survey, experts[0], seat.position)) for seat in unanswered]
    assert len({re.sub(r"(?<=/)\d+/|Item \d+", "", without_tokens(page)) for page in pages}) == 1
    assert not any(str(repeat.item.key) in page.text for page in pages)


def test_every_address_belongs_to_one_expert(client, experts, owner):
    items = new_items(1)
    survey = open_survey(experts, items, images=[(items[0].id, b"webp")])
    known = {"assignment_id": assignment_of(survey, experts[0]).pk, "position": 1, "number": 1, "item_id": 1}
    for route in (route for route in urls.urlpatterns if "assignment_id" in route.pattern.converters):
        url = reverse(
            f"surveys:{route.name}", kwargs={name: known[name] for name in route.pattern.converters}
        )
        send = client.post if route.name == "hand_in" else client.get
        client.logout()
        assert send(url).url.startswith(reverse(settings.LOGIN_URL))
        for user, statuses in [(owner, {403}), (experts[1], {404}), (experts[0], {200, 302})]:
            client.force_login(user)
            assert send(url).status_code in statuses, (route.name, user)


def test_images_go_only_to_the_items_experts_and_only_while_they_work(client, experts):
    disputed, agreed = items = new_items(2)
    survey = open_survey(experts, items, images=[(agreed.id, b"A"), (agreed.id, b"B"), (disputed.id, b"C")])
    answer_all(survey, experts[0], 0)
    api.simulate_answers(survey, experts[1].pk, lambda item: [int(item == disputed.id)])

    client.force_login(experts[2])
    image = client.get(address("image", survey, experts[2], 1, 1))
    assert (image.content, image["Content-Type"]) == (b"C", "image/webp")
    assert "no-store" in image["Cache-Control"]
    for position, number, status in [(1, 2, 404), (2, 1, 302), (0, 1, 302), (1, 10**30, 404)]:
        assert client.get(address("image", survey, experts[2], position, number)).status_code == status
    client.force_login(experts[0])
    assert "Thank you" in client.get(address("image", survey, experts[0], 1, 1)).text
