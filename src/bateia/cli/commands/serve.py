"""`bateia serve`."""

import logging
import os
import socket
from ipaddress import ip_address
from typing import Annotated

import bateia
from bateia.cli.commands.running import seekable
from bateia.cli.flags import BasicFlags, ModelFile, flag
from bateia.cli.terminal import Terminal
from bateia.runtime.first_run import compile_always
from bateia.text import Message, say


def serve(
    model: ModelFile,
    /,
    *,
    host: Annotated[str, flag("host")] = "127.0.0.1",
    port: Annotated[int, flag("port")] = 8000,
    threads: Annotated[int | None, flag("threads")] = None,
    output: BasicFlags = BasicFlags(),
) -> None:
    """Answer HTTP requests from a saved model, until interrupted."""
    try:
        import uvicorn

        from bateia.server import application
    except ModuleNotFoundError as error:
        raise bateia.InputError(Message("server.no_extra", package=error.name)) from None

    compile_always()
    terminal, limits, token = Terminal(), output.limits(), os.environ.get("BATEIA_TOKEN")
    with terminal.progress(), seekable(model, limits.model_bytes) as source:
        app = application(bateia.load(source, threads=threads, limits=limits), limits, token)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError, TypeError) as error:
        raise bateia.InputError(
            Message("server.no_port", host=host, port=port, cause=str(error))
        ) from None
    # Connections inherit this. Without it, each reply waits 40 ms for the client's delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address, port = listener.getsockname()[:2]
    if not token and not ip_address(address).is_loopback:
        terminal.aside(say("server.open"))
    terminal.aside(say("server.listening", host=f"[{host}]" if ":" in host else host, port=port))
    # Uvicorn's other parser, httptools, drops the body of a request that offers to upgrade.
    config = uvicorn.Config(app, http="h11", ws="none", log_level="warning", access_log=False)
    logging.getLogger("uvicorn.error").addFilter(_is_worth_logging)
    uvicorn.Server(config).run([listener])


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Declining to upgrade is routine: Java's client offers HTTP/2 with every request."""
    return not record.getMessage().startswith(("Unsupported upgrade", "No supported WebSocket"))
