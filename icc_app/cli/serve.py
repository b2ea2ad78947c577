"""`intraclass serve`: run the app."""

import argparse
import errno
import signal
import socket
import threading
import webbrowser
from contextlib import suppress

from icc_core.messages import InputError

DEFAULT_PORT = 8000
SHUTDOWN_SECONDS = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="the address to listen on (default: this computer only); any other requires sign-in",
    )
    parser.add_argument(
        "--port", type=int, default=DEFAULT_PORT, help=f"default: {DEFAULT_PORT}; 0 takes any free port"
    )
    parser.add_argument("--open", action="store_true", help="open the app in a browser")


def run(args: argparse.Namespace) -> int:
    # Imported here, so that the other commands do not wait for Shiny to load.
    import uvicorn

    from icc_app.hosting.access import Access
    from icc_app.hosting.config import current
    from icc_app.server import create_server
    from icc_app.ui.shiny_internals import EVENT_LOOP

    settings = current()
    with _listen(args.host, args.port) as listener:
        access = Access(settings, *listener.getsockname()[:2])
        config = uvicorn.Config(
            create_server(access),
            loop=EVENT_LOOP,
            lifespan="on",
            log_level="warning",
            access_log=False,
            server_header=False,
            ws_per_message_deflate=False,  # it would run on the one thread that serves everyone
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        if args.open:
            # The socket already listens, so the browser's request waits for the server.
            threading.Thread(target=webbrowser.open, args=[access.link], daemon=True).start()
        server = uvicorn.Server(config)
        # uvicorn passes a signal on once it has shut down. This way, Python still tidies up on exit.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            server.run([listener])
    return 0 if server.started else 1


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"--port must be between 0 and 65535, not {port}.")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is already in use, perhaps by another Intraclass. "
                "Close that program, or take any free port with: intraclass serve --open --port 0"
            ) from None
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    # Connections inherit this. Without it, each of Shiny's small messages can wait 40 ms for the last.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
