from playwright.sync_api import expect

from .bank import HOSTILE


def cell(page, case, key):
    return page.locator(f'tr[data-case="{case}"] td[data-column="{key}"]')


def edit(page, case, key, text):
    cell(page, case, key).click()
    page.get_by_role("textbox", name=f"{key} of {case}").fill(text)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def start(page, benchmark):
    page.goto(benchmark.address)
    press(page, "Edit")


def save(page):
    press(page, "Save")
    press(page.get_by_role("dialog"), "Save")
    expect(page.locator("#said")).to_contain_text("Saved.")


def test_edits_are_cancelled_or_saved_after_a_confirmation(page, benchmark):
    edits, source = benchmark.file.with_suffix(".edits.jsonl"), benchmark.source.read_bytes()
    start(page, benchmark)
    edit(page, "c0", "query", "버릴 질문")
    press(page, "Cancel")
    press(page, "Discard")
    expect(cell(page, "c0", "query")).to_have_text("질문 0")

    press(page, "Edit")
    edit(page, "c1", "expected_response", HOSTILE)
    press(page.locator('tr[data-case="c2"]'), "Delete")
    press(page, "+ Add case")
    page.keyboard.type("00123")
    page.get_by_label("The new case's id").fill("new")
    page.get_by_role("searchbox").fill("질문 1")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_contain_text("Save 3 changes?")
    expect(page.get_by_role("dialog")).to_contain_text(HOSTILE)
    press(page, "Keep editing")
    assert not edits.exists()
    save(page)

    cell(page, "c1", "expected_response").click()
    expect(page.locator("#origin")).to_contain_text("tester")
    cell(page, "c1", "query").click()
    expect(page.locator("#origin")).to_contain_text(f"{benchmark.source.name}, row 3")
    cases = benchmark.cases
    assert (cases["c0"]["query"], cases["c1"]["expected_response"]) == ("질문 0", HOSTILE)
    assert (cases["new"]["query"], "c2" in cases, len(cases)) == ("00123", False, 20)
    assert benchmark.source.read_bytes() == source


def test_a_save_over_a_newer_change_is_refused_and_loses_nothing(visit, benchmark):
    first, second = visit("first"), visit("second")
    for page in (first, second):
        start(page, benchmark)
    for case in ("c0", "c1"):
        edit(first, case, "query", f"first's {case}")
    for case in ("c0", "c2"):
        edit(second, case, "query", f"second's {case}")
    press(second.locator('tr[data-case="c1"]'), "Delete")
    save(first)
    saved = (edits := benchmark.file.with_suffix(".edits.jsonl")).read_bytes()

    press(second, "Save")
    dialog = second.get_by_role("dialog")
    for text in ("Not saved", "first's c0", "second's c0", "first's c1"):
        expect(dialog).to_contain_text(text)
    assert edits.read_bytes() == saved
    dialog.locator('[data-case="c0"]').get_by_label("Keep yours").check()
    dialog.locator('[data-case="c1"]').get_by_label("Keep theirs").check()
    press(dialog, "Continue")
    press(dialog, "Save")
    for case, text in (("c0", "second's c0"), ("c1", "first's c1"), ("c2", "second's c2")):
        expect(cell(second, case, "query").locator(".made")).to_contain_text(text.partition("'")[0])
        expect(cell(second, case, "query").locator(".value")).to_have_text(text)


def test_a_reference_query_shows_its_rows_and_cannot_change_the_database(site, page):
    database = (site.path / "bank.sqlite").read_bytes()
    page.goto("/benchmark?config=rates.yaml")
    press(cell(page, "q1", "expected_sql"), "▶ Run SQL")
    expect(page.get_by_role("dialog").locator("tbody td")).to_have_text(["상품 0", "상품 1"])
    press(page, "Close")
    press(page, "Edit")
    edit(page, "q1", "expected_sql", "DELETE FROM products")
    press(cell(page, "q1", "expected_sql"), "▶ Run SQL")
    expect(page.get_by_role("alert")).to_contain_text("SQL")
    assert (site.path / "bank.sqlite").read_bytes() == database
