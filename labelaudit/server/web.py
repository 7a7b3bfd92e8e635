"""The web server, with a worker beside it."""

import os
import socket
import subprocess
import sys
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from ipaddress import ip_address

from labelaudit.server.startup import database_errors_explained, exit_on_signals, start_django
from pipelines.errors import InputError

SECONDS_BEFORE_RESTART = 1


def serve(
    *, host: str, port: int, open_browser: bool, prepare: Callable[[str], str], with_worker: bool = True
) -> None:
    """Migrate, start the worker, call `prepare`, and answer requests until interrupted.

    `prepare` gets the site's address and returns the one to open in the browser. Django is set up by then;
    before that, nothing that imports models may be imported.
    """
    exit_on_signals()
    with _listen(host, port) as listener:
        port = listener.getsockname()[1]
        os.environ["LABELAUDIT_URL"] = os.environ.get("LABELAUDIT_URL") or _local_address(listener)
        start_django()
        from django.conf import settings

        from labelaudit.jobs.scratch import remove_abandoned, scratch_folder
        from labelaudit.server.schema import migrate

        with database_errors_explained():
            migrate()
        remove_abandoned()
        worker = _worker_running(f"{socket.gethostname()}:{port}") if with_worker else nullcontext()
        with scratch_folder(), worker:
            run = _web_server(listener)
            first_page = prepare(settings.SITE_URL)
            print(f"labelaudit is running at {settings.SITE_URL}/ (Ctrl-C stops it)", flush=True)
            if open_browser:
                threading.Thread(target=webbrowser.open, args=(first_page,), daemon=True).start()
            run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise InputError(f"Cannot listen on {host}, port {port} ({cause}). Try another --port.") from error


def _local_address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if not ip_address(host).is_loopback:
        raise InputError(
            "To serve other machines, set LABELAUDIT_URL to the address that people will open, "
            "such as https://labelaudit.example.org."
        )
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _web_server(listener: socket.socket) -> Callable[[], None]:
    from django.conf import settings
    from django.urls import resolve
    from waitress import create_server

    from labelaudit.server.uploads import Channel
    from labelaudit.wsgi import application

    resolve("/healthz")  # imports every view now, so that the first visitor does not wait for it
    # HTTPS means a proxy in front. The access log needs the address of the browser behind it.
    proxy = {"trusted_proxy": "*", "trusted_proxy_headers": {"x-forwarded-for"}}
    server = create_server(
        application,
        sockets=[listener],
        url_scheme=settings.SITE_URL.partition(":")[0],
        threads=8,
        connection_limit=1000,  # browsers hold several idle connections each
        asyncore_use_poll=True,
        recv_bytes=2**18,
        max_request_body_size=settings.MAX_REQUEST_BYTES,
        **(proxy if settings.SITE_URL.startswith("https://") else {}),
    )
    server.channel_class = Channel
    return server.run


@contextmanager
def _worker_running(name: str) -> Iterator[None]:
    # -P keeps a `pipelines` or `surveys` folder in the user's directory from shadowing ours.
    command = [sys.executable, "-P", "-m", "labelaudit", "worker", "--name", name, f"--parent={os.getpid()}"]
    stopping = threading.Event()

    def keep_running() -> None:
        while not stopping.is_set():
            with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as worker:
                while worker.poll() is None and not stopping.wait(0.2):
                    pass
                worker.terminate()
            stopping.wait(SECONDS_BEFORE_RESTART)

    keeper = threading.Thread(target=keep_running)
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        keeper.join()
