"""Waitress takes in a whole request before the site sees it. One that cannot fit must not fill the disk."""

import io

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from labelaudit.jobs.disk import room_for_files

NO_ROOM = "X_NO_ROOM"
COPIES = 3  # at once: Waitress's, Django's and the database's


class Drain:
    """Browsers show no reply until they have sent everything, so the body is read, and dropped."""

    def append(self, data: bytes) -> None:
        pass

    def getfile(self) -> io.BytesIO:
        return io.BytesIO()

    def close(self) -> None:
        pass


class Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        size = self.content_length
        if size >= self.adj.inbuf_overflow and COPIES * size > room_for_files():
            self.body_rcv.buf = Drain()
            self.headers[NO_ROOM] = "1"


class Channel(HTTPChannel):
    parser_class = Parser
