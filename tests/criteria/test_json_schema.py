import pytest
from scoring import criterion, decomposed, outcome, results

from benchwright.errors import UserError

SCHEMA = {
    "type": "object",
    "required": ["도시"],
    "properties": {"도시": {"enum": ["서울"]}, "price": {"$ref": "#/$defs/price"}, "day": {"format": "date"}},
    "$defs": {"price": {"type": "number", "multipleOf": 0.01}},
}
GOOD = '{"도시": "서울"}'


def check(responses, **options):
    return results(criterion("json_schema", **options), [({"response": response}, {}) for response in responses])


def test_what_is_read_as_json_and_what_fits():
    fitting = [
        GOOD,
        decomposed(GOOD),
        {"도시": "서울", "price": 19.99, "day": "soon", "note": "```"},
        f"Here it is:\n```json\n{GOOD}\n```\nAnything else?",
        f"```{GOOD}```",
        f"<think>Hm.</think>\n{GOOD}",
    ]
    others = [
        "",
        "{}",
        f"It is {GOOD}",
        f"```\n{GOOD}\n```\n```\n[]\n```",
        '{"도시": "서울", "price": NaN}',
        '{"도시": "서울", "price": 0.001}',
        "[" * 100_000,
    ]
    assert list(map(outcome, check(fitting + others, schema=SCHEMA))) == [1] * len(fitting) + [0] * len(others)


def test_the_reason_says_where_and_formats_are_checked_on_request():
    (found,) = check(['{"도시": "서울", "day": "soon"}'], schema=SCHEMA, check_formats=True)
    assert found.reason == "The response does not fit the schema: at $.day, 'soon' is not a 'date'."


def test_without_a_schema_any_json_fits_and_a_fence_can_be_refused():
    assert list(map(outcome, check(["[1]", "one", "```\n[1]\n```"], code_fence=False))) == [1, 0, 0]


def test_thousands_of_objects_are_checked_for_repeats_in_time():
    items = [{"n": n} for n in range(8000)]
    assert list(map(outcome, check([items, [*items, {"n": 1.0}]], schema={"uniqueItems": True}))) == [1, 0]


def test_a_pattern_that_backtracks_for_ever_costs_one_case():
    found = check([{"a" * 60 + "!": 1}, {"aa": 1}], schema={"patternProperties": {"^(a+)+$": True}}, timeout=0.5)
    assert list(map(outcome, found)) == ["error", 1]


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ({"type": "text"}, r"at \$.type"),
        ({"pattern": "("}, "regex"),
        ({"items": {"$ref": "#/$defs/absent"}}, "is not in it"),
        ({"$schema": "draft-99"}, "not a known draft"),
        ("absent.json", "cannot read"),
    ],
)
def test_a_broken_schema_is_refused_before_the_run(schema, message):
    with pytest.raises(UserError, match=message):
        check([], schema=schema)


def test_nothing_is_fetched(server):
    for schema in (f"{server.url}/schema.json", {"items": {"$ref": f"{server.url}/schema.json"}}):
        with pytest.raises(UserError, match="nothing is fetched"):
            check(["[1]"], schema=schema)
    assert not server.seen


def test_a_changed_schema_file_scores_the_baseline_again(project):
    project.cases(2)
    criteria = {"it": {"type": "json_schema", "schema": "shape.yaml"}}
    project.config({"app": project.recorded("app", ["1", "[]"])}, criteria, compare={"baseline": "previous"})
    project.write("shape.yaml", "type: array")
    assert project.run(exit=4).run["criteria"]["it"]["mean"] == 0.5
    project.write("shape.yaml", "type: [array, integer]")
    ended = project.run()
    assert (ended.run["criteria"]["it"]["mean"], ended.comparison["criteria"]["it"]["difference"]) == (1, 0)
