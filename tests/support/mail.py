"""A real mail server on loopback."""

from email import message_from_bytes, policy

import environ
import pytest
from aiosmtpd.controller import Controller

from tests.support.processes import free_port

SITE = "https://audit.example.org"


class Mailbox(list):
    async def handle_DATA(self, server, session, envelope):
        message = message_from_bytes(envelope.content, policy=policy.default)
        assert envelope.rcpt_tos == [message["To"]]
        self.append(message)
        return "250 OK"

    def take(self):
        """The recipient, subject and linked path of each message since the last call."""
        messages, self[:] = self[:], []
        return [(one["To"], one["Subject"], one.get_content().split(SITE)[1].strip()) for one in messages]


@pytest.fixture
def mailbox(settings):
    """What the product has sent over SMTP. Mail goes out when the jobs run."""
    server = Controller(Mailbox(), hostname="127.0.0.1", port=free_port(), server_hostname="localhost")
    server.start()
    for name, value in environ.Env.email_url_config(f"smtp://127.0.0.1:{server.port}").items():
        setattr(settings, name, value)
    settings.MAIL_ENABLED, settings.SITE_URL = True, SITE
    yield server.handler
    server.stop()
