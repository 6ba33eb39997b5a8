"""Logs of servers and workers: JSON lines, or plain ones on a terminal."""

import logging
import sys

import structlog

# Going through `logging` means that a log which cannot be written never fails a request.
log = structlog.wrap_logger(
    logging.getLogger("cladesite"),
    [structlog.stdlib.render_to_log_kwargs],
    structlog.stdlib.BoundLogger,
    cache_logger_on_first_use=True,
)


def configure_logs() -> None:
    """Libraries' logs take the same form as ours, and carry the request or job id too."""
    steps: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.ExtraAdder(),
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
    ]
    render = (
        structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback, pad_event_to=0)
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer()
    )
    handler = logging.StreamHandler()
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(render, foreign_pre_chain=steps))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("cladesite").setLevel(logging.INFO)
    # DBOS adds a handler of its own to a logger that has none.
    logging.getLogger("dbos").addHandler(logging.NullHandler())
