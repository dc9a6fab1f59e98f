"""A run is written as one letter a case: Good, Bad, an Error, or p or q for one of two outputs that await review."""

import sqlite3

import pytest

SQL = {"G": "SELECT {n}", "B": "SELECT -1", "p": "SELECT -1", "q": "SELECT -2"}


@pytest.fixture
def compare(project):
    sqlite3.connect(project.path / "empty.sqlite").close()

    def compare(before, after, exit, group_size=1, **gates):
        project.cases([{"query": f"q{n}", "expected_sql": f"SELECT {n // group_size}"} for n in range(len(before))])
        for name, letters in (("before", before), ("after", after)):
            rows = [(n, letter) for n, letter in enumerate(letters) if letter != "E"]
            project.table(
                f"{name}.csv", [{"id": f"c{n}", "sql": SQL[one].format(n=n // group_size)} for n, one in rows]
            )
        mismatch = "bad" if "B" in before + after else "review"
        project.config(
            {
                name: {"type": "recorded", "path": f"{name}.csv", "outputs": {"sql": "sql"}}
                for name in ("before", "after")
            },
            {"rows": {"type": "sql_result", "database": "empty.sqlite", "mismatch": mismatch}},
            reference="expected_sql",
            evaluate={"max_errors": 1},
            compare={"baseline": "before", "gates": gates},
        )
        return project.run(exit=exit)

    return compare


def test_a_significant_fall_fails_and_shows_its_cases(compare):
    comparison = compare("GGGGGGGGGB", "BBBBBBBBGB", exit=1).comparison
    rows = comparison["criteria"]["rows"]
    assert (comparison["verdict"], comparison["provisional"]) == ("regressed", False)
    assert (rows["difference"], rows["better"], rows["worse"], rows["p"]) == (-0.8, 0, 8, pytest.approx(2 / 2**8))
    assert rows["worst_cases"][0]["candidate"]["outputs"] == {"sql": "SELECT -1"}


def test_a_significant_rise_passes(compare):
    assert compare("B" * 8, "G" * 8, exit=0).comparison["verdict"] == "improved"


def test_eight_phrasings_of_two_questions_are_two_pieces_of_evidence(compare):
    rows = compare("G" * 12, "B" * 8 + "G" * 4, exit=0, group_size=4).comparison["criteria"]["rows"]
    assert (rows["verdict"], rows["groups"], rows["p"]) == ("no_clear_change", 3, 0.5)


def test_a_benchmark_too_small_to_fail_the_gate_says_so(compare):
    assert "none could be" in compare("GGGGG", "BBBBB", exit=0).json["gates"][0]["message"]
    assert "none could be" not in compare("GGGGGG", "GGGGGG", exit=0).json["gates"][0]["message"]


@pytest.mark.parametrize(
    ("before", "after", "gates", "exit"),
    [
        ("GGGGGGGG", "pppppppp", {}, 4),
        ("GGGGGGGG", "GGGGGGpp", {}, 0),
        ("pppppppp", "pppppppp", {}, 0),
        ("pppppppp", "qqqqqqqq", {}, 4),
        ("pppppppp", "GGGGGGGG", {}, 0),
        ("GGGGGGGG", "GEEEEEEE", {}, 3),
        ("GEEEEEEE", "GEEEEEEE", {}, 3),
        ("GGGGGGGG", "BBBBBBEE", {}, 1),
        ("GGGG", "GGGB", {"min_score": {"rows": 0.75}}, 0),
        ("GGGG", "GGBB", {"min_score": {"rows": 0.75}}, 1),
        ("GGGG", "GGGp", {"min_score": {"rows": 0.75}}, 0),
        ("GGGG", "GGpp", {"min_score": {"rows": 0.75}}, 4),
        ("GGGG", "GGBE", {"min_score": {"rows": 0.75}}, 3),
        ("GGGG", "GBBE", {"min_score": {"rows": 0.75}}, 1),
        ("BBBB", "GGGG", {"min_score": {"rows": 0.75}}, 0),
        ("GGGG", "GGGB", {"max_drop": {"rows": 0.25}}, 0),
        ("GGGG", "GGBB", {"max_drop": {"rows": 0.25}}, 1),
        ("GGGG", "GGpp", {"max_drop": {"rows": 0.25}}, 4),
        ("GGpp", "GGpp", {"max_drop": {"rows": 0}}, 0),
        ("GGGGGGGG", "BBBBBBBB", {"regression": False}, 0),
    ],
)
def test_a_gate_decides_only_what_no_outcome_could_change(compare, before, after, gates, exit):
    ended = compare(before, after, exit, **gates)
    assert ended.comparison["provisional"] == bool(set(before + after) & set("pqE"))


@pytest.mark.parametrize("gates", [{}, {"regression": False, "min_score": {"exact": 0}}])
def test_a_gate_with_nothing_scored_fails(project, gates):
    project.cases([{"query": "q", "expected_response": ""}])
    targets = {name: project.recorded(name, ["x"]) for name in ("before", "after")}
    project.config(targets, compare={"baseline": "before", "gates": gates})
    assert project.run(exit=1).json["gates"][0]["message"] == "Nothing was scored."


def test_criteria_that_move_apart_are_mixed_and_fail_the_gate(project):
    project.cases(8)
    criteria = {word: {"type": "contains", "value": word} for word in ("old", "new")}
    targets = {word: project.recorded(word, [word] * 8) for word in ("old", "new")}
    project.config(targets, criteria, compare={"baseline": "old"})
    assert project.run(exit=1).comparison["verdict"] == "mixed"


def test_a_version_that_a_criterion_can_no_longer_score_regresses(project, monkeypatch):
    from benchwright.criteria.exact_match import ExactMatch
    from benchwright.results import passed, skipped

    async def score(self, subject):
        return skipped("No claims.") if subject.outputs["response"] == "I don't know" else passed(True, "Fine.")

    monkeypatch.setattr(ExactMatch, "score", score)
    project.cases(10)
    targets = {"old": project.recorded("old", ["a"] * 10), "new": project.recorded("new", ["a"] + ["I don't know"] * 9)}
    project.config(targets, compare={"baseline": "old"})
    comparison = project.run(exit=1).comparison
    assert (comparison["verdict"], comparison["findings"][0]["kind"]) == ("regressed", "fewer_scored")
