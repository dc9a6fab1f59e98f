"""A run and its comparison as one HTML file. It has no script, and asks nothing of any server."""

import base64
import hashlib
from pathlib import Path

from markupsafe import Markup

from benchwright.analysis.gates import check_gates
from benchwright.analysis.listing import Selection
from benchwright.analysis.outcome import baseline_of
from benchwright.analysis.slices import find_slices
from benchwright.analysis.summary import with_summary
from benchwright.errors import UserError
from benchwright.results import Attempt
from benchwright.store.run import Run
from benchwright.store.store import Store
from benchwright.store.stored_run import StoredRun
from benchwright.tables.files import replacing
from benchwright.web import views
from benchwright.web.drawing import STATIC, draw

MOST_CASES = 100
"""In each of the two lists."""


def write_report(stored: StoredRun, path: Path, store: Store) -> None:
    run, baseline, asked = with_summary(stored), baseline_of(stored.run, store), Selection()
    weighed = fault = None
    try:
        weighed = views.weigh(baseline, stored, store) if baseline else None
    except UserError as error:
        fault = str(error)
    listed = views.run_cases(stored, asked, 1, MOST_CASES)
    moved = views.moved_cases(weighed, asked, 1, MOST_CASES) if weighed else None

    # By case id, the repetitions that the lists show: the baseline's, and the run's own.
    shown = {case.attempts[0].case.id: (case.telling[0].repetition,) * 2 for case in listed[1]}
    shown |= {
        one.case_id: (one.baseline.repetition, one.candidate.repetition) for _, one, _ in (moved[1] if moved else ())
    }
    sides: dict[str, list[tuple[Run, Attempt]]] = {case_id: [] for case_id in shown}
    for at, side in enumerate((baseline, stored)):
        for attempt in side.attempts(shown) if side else ():
            if side and attempt.repetition == min(shown[attempt.case.id][at], side.run.repetitions):
                for result in attempt.results.values():
                    result.rows = None  # Rows of a database are live data, and may have to expire.
                sides[attempt.case.id].append((side.run, attempt))
    anchors = {case_id: f"#case-{number}" for number, case_id in enumerate(shown, 1)}

    style = "".join((STATIC / name).read_text("utf-8") for name in ("base.css", "results.css"))
    report = draw(
        "report.html",
        offline=True,
        style=Markup(style),
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        run=run,
        gates=check_gates(run.gates, run, None) if run.gates and not run.baseline else [],
        slices=find_slices(stored),
        weighed=weighed,
        fault=fault,
        asked=asked,
        listed=listed,
        moved=moved,
        whole_cases=list(sides.values()),
        link=lambda case_id, **_: anchors.get(case_id),
    )
    with replacing(path) as temporary:
        temporary.write_bytes(report)
