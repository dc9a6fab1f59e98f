import re
from pathlib import Path

import jsonschema
import pytest
import yaml
from command_reference import reference

from benchwright.config.schema import config_schema

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_command_reference_is_current():
    written = (ROOT / "docs" / "commands.md").read_text()
    assert written == reference() + "\n", "Run: python tests/command_reference.py > docs/commands.md"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_page_has_valid_examples_and_links(page):
    text = page.read_text()
    for example in re.findall(r"```yaml\n(.*?)```", text, re.DOTALL):
        config = {"name": "demo", "ingest": [], "map": {"input": ["query"]}} | (yaml.safe_load(example) or {})
        jsonschema.validate(config, config_schema())
    links = re.findall(r"\]\((?!http)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
