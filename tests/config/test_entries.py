"""Adding to a config's lists, however they are written."""

import pytest
import yaml

from benchwright.config.entries import with_entry, without_entry
from benchwright.errors import UserError

STEP = {"name": "새", "instruction": "no: one\n# two"}


@pytest.mark.parametrize(
    "steps",
    [
        "",
        "generate:   # none yet\n",
        "generate: []   # none yet\n",
        "generate: [{name: a}]   # one\n",
        "generate:\n- name: a   # one\n  instruction: |\n    text\n\n# after\n",
        "generate:\n    # before\n    -   {name: a}\n",
    ],
)
def test_a_step_is_added_and_removed_with_every_comment_kept(steps):
    text = f"# top\nname: x   # 이름\nmap: {{input: [q]}}\n{steps}# gates\ncompare: {{}}"
    earlier, comments = (
        yaml.safe_load(text).get("generate") or [],
        [line.partition("#")[2] for line in text.split("\n")],
    )
    added = with_entry(text, ("generate",), STEP)
    removed = without_entry(added, ("generate", len(earlier)))
    for written, expected in ((added, [*earlier, STEP]), (removed, earlier)):
        assert yaml.safe_load(written) == yaml.safe_load(text) | {"generate": expected}
        assert [comment for comment in comments if comment not in written] == []


def test_a_list_that_an_alias_shares_is_left_alone():
    with pytest.raises(UserError, match="alias"):
        with_entry("name: x\nother: &steps [{name: a}]\ngenerate: *steps\n", ("generate",), STEP)
