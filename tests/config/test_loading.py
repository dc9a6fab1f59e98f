import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from benchwright.config.load import load_config
from benchwright.config.schema import config_schema
from benchwright.environment import USER_ENVIRONMENT

CONFIGS = Path(__file__).parents[2] / "configs"
HEAD = "name: demo\ningest: [cases.csv]\nmap: {input: [query]}\n"


@pytest.fixture
def load(tmp_path):
    def load(text, *assignments, encoding="utf-8"):
        (tmp_path / "demo.yaml").write_bytes((HEAD + text).encode(encoding))
        loaded = load_config(tmp_path / "demo.yaml", assignments)
        assert not loaded.problems
        return loaded

    return load


def criterion(options):
    return f"evaluate:\n  targets: {{app: {{type: recorded, path: out.csv}}}}\n  criteria:\n    it: {options}\n"


@pytest.mark.parametrize("typed", ["00123", "3.10", "no", "TRUE", "1e5", "2027-01-02", "12:30", "금리"])
def test_text_stays_as_typed_without_quotes(load, typed):
    assert load(criterion(f"{{type: contains, value: {typed}}}")).config.evaluate.criteria["it"].value == [typed]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_a_config_as_notepad_saves_it_is_read(load, encoding):
    loaded = load(criterion("{type: contains, value: 중도 해지 금리}").replace("\n", "\r\n"), encoding=encoding)
    assert loaded.config.evaluate.criteria["it"].value == ["중도 해지 금리"]


def test_params_keep_the_types_that_were_written(load, monkeypatch):
    monkeypatch.setitem(USER_ENVIRONMENT, "LENGTH", "64")
    params = "{temperature: 0.70, seed: 7, user: '7', stop: [007, end], logprobs: false, max_tokens: *n}"
    loaded = load(f"budget:\n  calls: &n ${{LENGTH}}\nmodels: {{m: {{model: x, params: {params}}}}}")
    sent = {"temperature": 0.7, "seed": 7, "user": "7", "stop": ["007", "end"], "logprobs": False, "max_tokens": 64}
    assert json.dumps(loaded.config.models["m"].params) == json.dumps(sent)


def test_a_variable_is_a_value_and_never_yaml(load, monkeypatch):
    monkeypatch.setitem(USER_ENVIRONMENT, "WORDS", "a: [b # ${HOME}")
    loaded = load(criterion('{type: contains, value: ["${WORDS}", "$${WORDS}", "${ABSENT:-plain}"]}'))
    assert loaded.config.evaluate.criteria["it"].value == ["a: [b # ${HOME}", "${WORDS}", "plain"]
    assert loaded.written["evaluate"]["criteria"]["it"]["value"][0] == "${WORDS}"


def test_set_changes_adds_and_removes_options(load):
    config = load(
        "models: {gpt-4.1: {model: x}}\ncompare: {baseline: previous}\n" + criterion("{type: contains}"),
        "models.gpt-4.1.concurrency=3",
        "budget.calls=10",
        "evaluate.criteria.it.value=Note: {{ a }} # b",
        "ingest=[a.csv, {path: b.csv}]",
        "ingest.1.sheet=2027",
        "compare=",
    ).config
    assert (config.models["gpt-4.1"].concurrency, config.budget.calls, config.compare) == (3, 10, None)
    assert config.evaluate.criteria["it"].value == ["Note: {{ a }} # b"]
    assert [(source.path.name, source.sheet) for source in config.ingest] == [("a.csv", None), ("b.csv", "2027")]


def test_anchors_share_options(load):
    models = load("models:\n  a: &shared {model: x, concurrency: 2}\n  b: {<<: *shared, model: y}").config.models
    assert (models["b"].model, models["b"].concurrency) == ("y", 2)


def test_paths_are_relative_to_the_config(load, tmp_path):
    assert load("").config.ingest[0].path == tmp_path / "cases.csv"


def test_the_committed_schema_is_current():
    committed = json.loads((CONFIGS / "benchwright.schema.json").read_text())
    assert committed == config_schema(), "Run: benchwright schema > configs/benchwright.schema.json"


@pytest.mark.parametrize("file", sorted(CONFIGS.glob("*.yaml")), ids=lambda file: file.name)
def test_the_schema_accepts_each_example(file):
    jsonschema.validate(yaml.safe_load(file.read_text()), config_schema())


@pytest.mark.parametrize("options", ["{type: regex}", "{type: contains, valeu: x}", "{type: other}"])
def test_the_schema_knows_each_types_own_options(options):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(HEAD + criterion(options)), config_schema())
