"""Commands that get SIGKILL at a chosen moment. They are forked from a process that has done the imports."""

import json
import multiprocessing
import os
import signal
import sys
from collections import Counter
from pathlib import Path

from project import Ended

_FORKING = multiprocessing.get_context("forkserver")
_FORKING.set_forkserver_preload(["benchwright.flows.pipeline", "benchwright.cli.main", "great_expectations", "dying"])


def run_until(project, moment, *arguments):
    """A moment is a task's or a function's name, and a number of calls of the product's functions under that name.

    If it never comes, `calls` holds those numbers for the whole command.
    """
    process = _FORKING.Process(target=_run, args=(moment, ["benchwright", *arguments]))
    process.start()
    try:
        process.join(120)
    finally:
        process.kill()
    ended = Ended(process.exitcode, *((project.path / name).read_text() for name in ("out", "err")))
    ended.calls = json.loads((project.path / "calls").read_text()) if process.exitcode >= 0 else None
    return ended


def _run(moment, sys_argv):
    from prefect.context import TaskRunContext

    from benchwright.cli.main import execute

    calls = Counter()

    def count(frame, event, _):
        if event == "call" and frame.f_globals.get("__name__", "").startswith("benchwright."):
            running = TaskRunContext.get()
            for name in ("anywhere", frame.f_code.co_qualname, running and running.task.name):
                calls[name] += 1
                if (name, calls[name]) == moment:
                    os.kill(os.getpid(), signal.SIGKILL)

    with Path("out").open("w") as sys.stdout, Path("err").open("w") as sys.stderr:
        sys.argv = sys_argv
        sys.setprofile(count)
        status = execute()
        sys.setprofile(None)
    Path("calls").write_text(json.dumps(calls))
    os._exit(status)
