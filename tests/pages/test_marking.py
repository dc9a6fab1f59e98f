import pytest

from benchwright.web.marking import mark, mark_sql


def marked(sides):
    return [[piece.text for piece in side if piece.differs] for side in sides]


def test_a_number_is_marked_whole_even_deep_in_a_long_report():
    report = "".join(f"{n}분기의 예금 잔액은 꾸준히 늘었습니다. " for n in range(500))
    assert marked(mark(f"{report}금리는 3.5%입니다.", f"{report}금리는 3.25%입니다.")) == [["3.5"], ["3.25"]]


def test_case_and_spacing_in_sql_count_only_between_quotes():
    sides = mark_sql("SELECT  name FROM pets WHERE kind = 'dog'", "select Name\nfrom pets where kind='Dog'")
    assert marked(sides) == [["'dog'"], ["'Dog'"]]


@pytest.mark.parametrize("marker", [mark, mark_sql])
@pytest.mark.parametrize("texts", [("", "a"), (" a  b\n", "\ta c "), ("'open", "?! . x"), ("a " * 4000, "b " * 4000)])
def test_marking_loses_no_character(marker, texts):
    assert tuple("".join(piece.text for piece in side) for side in marker(*texts)) == texts
