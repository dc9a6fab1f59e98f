import pytest

from benchwright.config.document import parse
from benchwright.errors import UserError


@pytest.mark.parametrize(
    "text",
    [
        "map:\n__input: [q]\n",
        "map:\n _input: [q]\n  id: n\n",
        "ingest:\n__- a.csv\nname: x\n",
        "ingest:\n  -_a.csv\n  - b.csv\n",
        "map: {}\nname:_x\ningest: []\n",
        "map:\n _\n  id: n\n",
    ],
)
@pytest.mark.parametrize(("space", "name"), [("\xa0", "no-break space"), ("\u3000", "ideographic space")])
def test_a_space_that_yaml_does_not_know_is_named(text, space, name):
    with pytest.raises(UserError, match=f"c.yaml:2 .* {name}"):
        parse(text.replace("_", space), "c.yaml")


def test_such_a_space_may_be_part_of_a_text():
    assert parse("a: |\n  \xa0x\nb: y\xa0z\n", "c.yaml").data == {"a": "\xa0x\n", "b": "y\xa0z"}
