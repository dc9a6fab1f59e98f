import itertools
import json

import pytest
from scripted_server import refusal
from writer import asks_for, material, rows, words, write

MORE = {"name": "more", "tool": "augmenter", "instruction": "Deposits.", "columns": ["query", "expected_response"]}
PHRASINGS = {"name": "p", "tool": "augmenter", "template": "paraphrase", "per_case": 2}
TYPOS = {"name": "t", "tool": "augmenter", "template": "typos", "per_case": 1}


@pytest.fixture(autouse=True)
def cases(project):
    project.cases([{"query": words("old", n), "expected_response": f"answer {n}"} for n in range(8)])


def writing(server):
    return [seen for seen in server.seen if asks_for(seen) == "rows"]


def test_it_adds_exactly_so_many_rows_at_the_end_steered_for_variety(project, steps, server):
    steps(MORE | {"rows": 23})
    built = project.build()
    assert list(built.rows)[7:] == ["c7", *(f"more-{n}" for n in range(1, 24))]
    assert built.column("made_by_step") == [None] * 8 + ["more"] * 23
    shown = [material(seen) for seen in writing(server)]
    assert (len(server.seen), len({one["topic"] for one in shown})) == (1 + 5, 5)
    assert len({one["examples"] for one in shown}) > 1


def test_it_alone_works_on_an_empty_benchmark_and_later_steps_get_its_rows(project, steps):
    answers = {"name": "answers", "tool": "generator", "template": "expected_response", "target": "expected_response"}
    steps(MORE | {"rows": 3, "columns": ["query"]}, answers, ingest=[])
    assert [step["calls"] for step in project.cli("check", "demo.yaml", "--json").json["estimate"]["steps"]] == [2, 3]
    assert all(project.build().column("expected_response"))


def test_a_model_that_miscounts_and_repeats_itself_still_gives_200_distinct_rows(project, steps, server):
    counter = itertools.count()

    def unreliable(seen):
        if asks_for(seen) != "rows":
            return write(seen)
        fresh = [words(next(counter)) for _ in range(seen.number % 7)]
        return rows(seen, [words("old", 1), words(0).upper() + "?", words(1)[:-1], "", *fresh, *fresh[:1]])

    server.script = unreliable
    steps(MORE | {"rows": 200})
    built = project.build()
    assert len({query.lower()[:30] for query in built.column("query")}) == len(built.rows) == 208
    assert {"duplicates", "near duplicates"} <= built.steps["more"]["rejected"].keys()


@pytest.mark.parametrize(
    ("reply", "made", "reason"),
    [
        (lambda seen: rows(seen, [words(n) for n in range(4)]), 4, "duplicates"),
        (lambda seen: rows(seen, []), 0, "asked for and not given"),
        (lambda seen: refusal(400, "context length"), 0, "lost to failed calls"),
    ],
)
def test_a_shortfall_is_explained_and_never_a_loop(project, steps, server, reply, made, reason):
    server.script = lambda seen: reply(seen) if asks_for(seen) == "rows" else write(seen)
    steps(MORE | {"rows": 200})
    report = project.build(exit=3).steps["more"]
    assert (report["made"], report["missing"], reason in report["rejected"]) == (made, 200 - made, True)
    assert len(server.seen) < 60
    server.script = write
    assert len(project.build().rows) == 208


def test_raising_rows_keeps_those_already_made(project, steps):
    steps(MORE | {"rows": 7})
    first = project.build().rows
    steps(MORE | {"rows": 18})
    second = project.build()
    assert (second.rows.items() >= first.items(), second.steps["more"]["made"]) == (True, 11)
    steps(MORE | {"rows": 7})
    assert (project.build("--frozen").rows, len(second.rows)) == (first, 26)


def test_total_replaces_the_rows_that_validation_removes(project, steps, server):
    def a_third_is_poor(seen):
        if asks_for(seen) != "rows":
            return write(seen)
        return rows(seen, [words(seen.number, n) + " poor" * (n % 3 == 0) for n in range(5)])

    server.script = a_third_is_poor
    steps(MORE | {"total": 30}, validators=[{"name": "ok", "template": "grammar", "sources": ["query"], "keep": [5]}])
    built = project.build()
    assert (len(built.rows), len(built.json["build"]["left_out"]) > 5) == (30, True)
    assert project.build("--frozen").version == built.version


def test_total_makes_room_for_source_rows_but_never_with_a_row_that_a_person_worked_on(project, steps):
    steps(MORE | {"total": 13})
    project.build()
    project.edit("--set", "more-5", "expected_response", "mine", "--delete", "more-4", "--yes")
    project.cases(10)
    assert list(project.build("--frozen").rows)[10:] == ["more-1", "more-2", "more-5"]


def test_total_gives_up_when_validation_removes_every_new_row(project, steps, server):
    server.script = lambda seen: (
        rows(seen, [words(seen.number, n) + " poor" for n in range(5)]) if asks_for(seen) == "rows" else write(seen)
    )
    steps(MORE | {"total": 20}, validators=[{"name": "ok", "template": "grammar", "sources": ["query"], "keep": [5]}])
    report = project.build(exit=3).steps["more"]
    assert (report["missing"], "removed by validation" in report["rejected"]) == (12, True)


def test_named_examples_are_pinned_and_editing_one_leaves_the_rows_alone(project, steps, server):
    steps(MORE | {"rows": 5, "examples": ["c2", "c5"]})
    built = project.build()
    assert {row["expected_response"] for row in json.loads(material(writing(server)[0])["examples"])} == {
        "answer 2",
        "answer 5",
    }
    assert "Three or more" in built.json["warnings"][0]
    project.edit("--set", "c2", "query", "edited", "--delete", "c5", "--yes")
    again = project.build()
    assert (again.json["usage"]["calls"], again.column("query")[-5:]) == (0, built.column("query")[-5:])


def test_a_row_that_a_person_edited_or_deleted_outlasts_a_change_of_its_step(project, steps):
    steps(MORE | {"rows": 4})
    first = project.build().rows
    project.edit("--set", "more-1", "expected_response", "mine", "--delete", "more-2", "--yes")
    steps(MORE | {"rows": 4, "instruction": "Cards."})
    for arguments, stale in (((), ["more-1", "more-2"]), (("--refresh", "more"), [])):
        built = project.build(*arguments)
        assert built.rows["more-1"] == first["more-1"] | {"expected_response": "mine"}
        assert ("more-2" in built.rows, built.rows["more-3"] == first["more-3"]) == (False, False)
        assert built.steps["more"]["stale"] == stale


def test_paraphrases_and_typos_keep_their_origins_references_and_group(project, steps):
    project.cases(
        [{"query": f"적금 {n}00만 원의 이자는 얼마인가요?", "expected_response": f"answer {n}"} for n in (1, 2)]
    )
    project.write("app.py", "def answer(inputs): return 'answer 1'")
    targets = {name: {"type": "python", "function": "app.py:answer"} for name in "ab"}
    steps(
        PHRASINGS,
        TYPOS,
        evaluate={"targets": targets, "criteria": {"c": {"type": "contains"}}},
        compare={"baseline": "a"},
    )
    project.build()
    project.edit("--set", "c0", "expected_response", "mine")
    built = project.build("--frozen")
    assert len(set(built.column("query"))) == len(built.rows) == 12
    assert {row["expected_response"] for name, row in built.rows.items() if name.startswith("c0")} == {"mine"}
    assert (built.rows["c1-p-2"]["made_from_case"], "200만" in built.rows["c1-t-1"]["query"]) == ("c1", True)
    assert project.run().comparison["criteria"]["c"]["groups"] == 2


def test_a_paraphrase_that_only_repeats_its_origin_is_not_taken(project, steps, server):
    server.script = lambda seen: rows(seen, [material(seen)["query"].upper(), words(material(seen)["query"])])
    steps(PHRASINGS)
    report = project.build(exit=3).steps["p"]
    assert (report["made"], report["missing"], len(server.seen)) == (8, 8, 8 * 3)
    server.script = write
    assert project.build().steps["p"]["made"] == 8


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (MORE, "exactly one of rows, total and per_case"),
        (MORE | {"rows": 1, "examples": 51}, "50 at most"),
        (MORE | {"rows": 1, "examples": ["c99"]}, 'no case "c99"'),
        (MORE | {"rows": 1, "columns": ["other"]}, 'no key is named "other"'),
        (PHRASINGS | {"columns": ["expected_response"]}, "takes only inputs"),
    ],
)
def test_a_wrong_step_is_named(project, steps, step, cause):
    steps(step)
    assert cause in project.build(exit=2).err


def test_topics_that_could_not_be_planned_are_planned_by_the_next_build(project, steps, server):
    server.script = lambda seen: refusal(400, "context length")
    steps(MORE | {"rows": 5})
    project.build(exit=3)
    server.script = write
    project.build()
    assert "topic" in material(server.seen[-1])


def test_a_spare_row_is_not_taken_once_a_source_file_has_its_like(project, steps, server):
    steps(MORE | {"rows": 4})
    project.build()
    project.cases([{"query": words(server.seen[-1].number, 4), "expected_response": "a"}])
    steps(MORE | {"rows": 5})
    assert len(set(project.build().column("query"))) == 6


def test_a_case_can_be_deleted_together_with_its_versions(project, steps):
    steps(PHRASINGS, TYPOS)
    project.build()
    project.edit("--delete", "c0", "--delete", "c0-p-1", "--delete", "c0-p-2-t-1", "--yes")
    assert not [case_id for case_id in project.build("--frozen").rows if case_id.startswith("c0")]


def test_an_edited_typo_row_stays_and_is_stale_when_its_origin_changes(project, steps):
    steps(TYPOS)
    project.edit("--set", "c0-t-1", "expected_response", "mine")
    before = project.build().rows["c0-t-1"]
    project.cases([{"query": "another question", "expected_response": "a"}])
    built = project.build()
    assert (built.rows["c0-t-1"], built.steps["t"]["stale"]) == (before, ["c0-t-1"])
