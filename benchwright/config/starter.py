"""The files that a new project starts with."""

import json
import os
import re
import textwrap
from pathlib import Path

import yaml

from benchwright.config.schema import config_schema
from benchwright.errors import Problem, UserError
from benchwright.tables.files import check_place, replacing
from benchwright.text import map_texts, nfc

EXAMPLES = Path(__file__).parent.parent / "examples"
SCHEMA_FILE = "benchwright.schema.json"


Written = tuple[Path, list[Path], list[str]]
"""The config's path, the files that were not there before, and notes for the user."""

_NEXT_STEPS = """
evaluate:
  targets:
    app: {type: http, url: "http://127.0.0.1:9000/ask", outputs: {response: answer}}   # name your own app here
  criteria:
    correct: {type: token_f1}      # needs no model; `golden_answer` has a judge compare the meaning

compare:
  gates:
    max_drop: {correct: 0.05}      # a small benchmark seldom shows a significant fall
"""


def write_quickstart(project: Path) -> Written:
    configs = project / "configs"
    examples = [EXAMPLES / "quickstart.yaml", *sorted((EXAMPLES / "quickstart").glob("*.*"))]
    files = {configs / example.relative_to(EXAMPLES): example.read_bytes() for example in examples}
    return configs / "quickstart.yaml", _write_new(files | _schema(configs)), []


def write_first_config(project: Path, source: Path, sheet: str | None, header_row: int | None) -> Written:
    from benchwright.benchmark.propose import propose

    try:
        proposal = propose(source, sheet=sheet, header_row=header_row)
    except UserError as error:
        raise UserError(*map(_of_a_flag, error.problems)) from None
    name = "-".join(re.findall(r"\w+", nfc(source.stem)))[:64] or "benchmark"
    config = project / "configs" / f"{name}.yaml"
    entry = proposal.source | {"path": os.path.relpath(source.absolute(), config.parent.resolve())}
    sections = map_texts(
        {"name": name, "ingest": [entry], "map": proposal.key_map}, lambda text: text.replace("${", "$${")
    )
    written = "\n".join(
        yaml.safe_dump({key: value}, allow_unicode=True, sort_keys=False) for key, value in sections.items()
    )
    can_be_scored = "expected_response" in proposal.key_map.get("reference", ())
    steps = _NEXT_STEPS if can_be_scored else textwrap.indent(_NEXT_STEPS, "# ")
    text = f"# yaml-language-server: $schema={SCHEMA_FILE}\n{written}{steps}"
    proposed = "Proposed, for you to check:\n" + yaml.safe_dump(proposal.key_map, allow_unicode=True, sort_keys=False)
    return config, _write_new({config: text.encode()} | _schema(config.parent)), [proposed, *proposal.notes]


def _of_a_flag(problem: Problem) -> Problem:
    """There is no config yet, so what would be its option is given on the command line."""
    if problem.option not in (("sheet",), ("header_row",)):
        return problem
    flag = "--" + problem.option_name.replace("_", "-")
    return Problem(problem.message.replace(f"`{problem.option_name}`", flag), (flag,))


def _schema(folder: Path) -> dict[Path, bytes]:
    if (folder / SCHEMA_FILE).exists():
        return {}
    return {folder / SCHEMA_FILE: (json.dumps(config_schema(), ensure_ascii=False, indent=2) + "\n").encode()}


def _write_new(files: dict[Path, bytes]) -> list[Path]:
    if taken := [path for path, content in files.items() if path.is_file() and path.read_bytes() != content]:
        raise UserError(f"{', '.join(map(str, taken))} would be overwritten. Name another folder, or move that away.")
    new = [path for path in files if not path.is_file()]
    for path in new:
        check_place(path)
    for path in new:
        with replacing(path) as temporary:
            temporary.write_bytes(files[path])
    return new
