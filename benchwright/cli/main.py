"""The `benchwright` command, and how it ends."""

import gc
import logging
import os
import sys
import threading
import warnings
from contextlib import suppress
from typing import NoReturn

import click

from benchwright.cli import benchmark, history, pipeline, project, review, service, steps
from benchwright.cli.common import print_json, say
from benchwright.errors import Exit, Problem, Stopped, UserError
from benchwright.text import harmless

FAREWELL_SECONDS = 10


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="benchwright")
def benchwright() -> None:
    """Did this change make your LLM app better, and can you trust the answer?

    Start with `benchwright init`.
    """


for command in (
    *project.COMMANDS,
    *pipeline.COMMANDS,
    *benchmark.COMMANDS,
    *steps.COMMANDS,
    *history.COMMANDS,
    *review.COMMANDS,
):
    benchwright.add_command(command)
for command in service.COMMANDS:
    benchwright.add_command(command)


def main() -> NoReturn:
    # Imports and long runs make many objects and few cycles. The default would walk them all again and again.
    gc.set_threshold(100_000, 20, 100)
    if not os.environ.get("BENCHWRIGHT_DEBUG"):
        _silence_libraries()
    status = execute()
    with suppress(OSError):
        sys.stdout.flush()
    # On the way out Prefect sends its last events. If its server has gone, it would try for over a minute.
    deadline = threading.Timer(FAREWELL_SECONDS, os._exit, [status])
    deadline.daemon = True
    deadline.start()
    gc.freeze()  # Spares the interpreter a last walk over everything that was imported.
    sys.exit(status)


def _silence_libraries() -> None:
    warnings.showwarning = lambda *_, **__: None  # A filter would not last: libraries put their own before it.
    logging.lastResort = None
    logging.raiseExceptions = False


def execute() -> Exit:
    try:
        status = benchwright.main(standalone_mode=False) or Exit.DONE
    except click.Abort:
        status = _fail(Exit.INTERRUPTED, [Problem("Interrupted. What was finished is kept: `run --resume` goes on.")])
    except click.UsageError as error:
        error.show()
        status = _fail(Exit.BAD_INPUT, [Problem(error.format_message())], shown=True)
    except UserError as error:
        status = _fail(
            Exit.BAD_INPUT,
            error.problems,
            "What was made is kept." if error.too_late else "Nothing was stored or spent.",
        )
    except Exception as error:
        status = _fail(Exit.INCOMPLETE, [Problem(_explain(error))])
    return Exit(status)


def _explain(error: BaseException) -> str:
    """Python's own status for a crash is 1, which CI would take for a failed gate."""
    if os.environ.get("BENCHWRIGHT_DEBUG"):
        import traceback

        traceback.print_exception(error)
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    cause = str(error) if isinstance(error, Stopped | UserError) else f"{type(error).__name__}: {error}"
    return f"{cause}\nWhat was finished is kept: `run --resume` goes on. BENCHWRIGHT_DEBUG=1 shows a traceback."


def _fail(status: Exit, problems: list[Problem], state: str = "", *, shown: bool = False) -> Exit:
    message = "\n".join(map(str, problems))
    if not shown:
        say(harmless(f"{message}\n{state}".rstrip()))
    if "--json" in sys.argv:
        listed = [
            {
                "file": problem.file,
                "line": problem.line,
                "option": problem.option_name or None,
                "message": problem.message,
            }
            for problem in problems
        ]
        print_json({"exit": status, "error": message, "problems": listed})
    return status
