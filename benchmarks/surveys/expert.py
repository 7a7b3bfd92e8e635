"""A simulated expert's browser. Import it after Django has started."""

import json
import re
from urllib.parse import urlencode
from urllib.request import Request, urlopen
from uuid import uuid4

from django.test import Client
from django.urls import reverse
from django.utils.crypto import get_random_string

from surveys.models import Assignment


class Expert:
    """Sends what the page's script sends, on a fresh connection each time, and never tries twice."""

    def __init__(self, url: str, assignment: Assignment) -> None:
        client, secret = Client(), get_random_string(32)
        client.force_login(assignment.expert, "django.contrib.auth.backends.ModelBackend")
        self.url, self.assignment = url, assignment
        self.address = reverse("surveys:item", args=[assignment.pk, assignment.answered + 1])
        self.headers = {
            "Cookie": f"sessionid={client.cookies['sessionid'].value}; csrftoken={secret}",
            "X-CSRFToken": secret,
            "Accept": "application/json",
        }

    def answer_and_next(self, choice: int, note: str = "") -> bool:
        """Whether another item came back."""
        form = {"q0": choice, "note": note, "seconds": 1, "submission": uuid4(), "replaces": ""}
        reply = json.loads(self.post(self.address, form))
        assert reply["address"] != self.address
        self.address = reply["address"]
        return "html" in reply

    def hand_in(self) -> bool:
        """Whether another part came back."""
        page = self.post(reverse("surveys:hand_in", args=[self.assignment.pk]), {}).decode()
        assert "Thank you" in page
        if first := re.search(r'href="([^"]+)" autofocus>Show the first item', page):
            self.address = first[1]
        return bool(first)

    def post(self, address: str, form: dict) -> bytes:
        with urlopen(Request(self.url + address, urlencode(form).encode(), self.headers)) as response:
            return response.read()
