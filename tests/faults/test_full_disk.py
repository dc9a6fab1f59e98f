"""A limit on the size of files stands in for a full disk, which a test could make only as root."""

import resource

import pytest
from writer import words


def with_files_of_at_most(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


def test_a_run_stops_calling_says_why_and_goes_on_when_there_is_room(project, server, judged):
    judged([{"query": words(n) * 30, "expected_response": "x"} for n in range(600)])
    full = project.process("run", "demo.yaml", **with_files_of_at_most(1_000_000))
    assert (full.exit, "Traceback" in full.err) == (3, False), full.err
    assert "disk" in full.err
    assert "--resume" in full.err
    paid, kept = len(server.seen), project.cli("show", "latest", "--json").json["criteria"]["correct"]["scored"]
    assert 0 < kept < 600
    assert paid - 2 * kept <= 200
    assert project.run("--resume").counts("correct") == (600, 0, 0, 0)
    assert len(server.seen) <= 1200 + 200


@pytest.mark.parametrize("name", ["results.jsonl", "results.xlsx", "run.parquet"])
def test_an_export_leaves_the_older_file_alone(project, name):
    project.cases([{"query": words(n), "expected_response": words(n, n)} for n in range(3000)])
    project.config({"app": project.recorded("app", map(words, range(3000)))})
    project.run()
    project.write(name, "older")
    before = set(project.path.iterdir())
    full = project.process("export", "latest", "--to", name, **with_files_of_at_most(100_000))
    assert (full.exit, name in full.err, "Traceback" in full.err) == (2, True, False), full.err
    assert ((project.path / name).read_text(), set(project.path.iterdir())) == ("older", before)
