from playwright.sync_api import expect


def give(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_mismatches_are_reviewed_by_keyboard_until_the_accuracy_shows(site, visit, runs):
    page = visit("")
    page.goto("/reviews")
    page.get_by_role("link", name="alone").click()
    expect(page.locator("#left")).to_have_text("4 left")
    expect(page.locator(".code :is(del, ins)")).to_have_text(["0", "1"])
    expect(page.get_by_role("group", name="Expected").locator("tbody tr")).to_have_text(["상품 0"])
    expect(page.get_by_role("group", name="Returned").locator(".differs td")).to_have_text(["+ extra", "상품 1"])

    page.keyboard.press("n")
    page.keyboard.type("good enough, 괜찮음\n")
    page.keyboard.press("r")
    page.keyboard.press("g")
    page.get_by_label("Your name").fill("검토자 1")
    give(page, "Enter")
    for left, key in ((3, "b"), (2, "b"), (1, "b")):
        expect(page.locator("#left")).to_have_text(f"{left} left")
        expect(page.locator(".figures")).to_have_count(0)
        give(page, key)
    expect(page.locator(".figures strong")).to_have_text("70.0%")

    page.goto("/reviews")
    expect(page.get_by_role("link", name="alone")).to_have_count(0)

    shown = site.cli("show", runs["alone"], "--json").json
    assert (shown["status"], shown["criteria"]["rows"]["mean"]) == ("completed", 0.7)
    case = site.cli("show", runs["alone"], "--case", "q0", "--json").json
    review = case["repetitions"][0]["results"]["rows"]["review"]
    assert (review["by"], review["note"]) == ("검토자 1", "good enough, 괜찮음")
    assert "select name from products where id <= 1" in (site.path / "rates.edits.jsonl").read_text("utf-8")


def test_two_reviewers_get_different_cases_and_neither_overwrites_the_other_unasked(visit, runs):
    first, second, address = visit("first"), visit("second"), f"/runs/{runs['together']}/review"
    for page, case in ((first, "q0"), (second, "q1")):
        page.goto(address)
        expect(page.locator("#place")).to_contain_text(case)
    give(first, "g")
    give(second, "g")
    expect(first.locator("#place")).to_contain_text("q2")
    expect(second.locator("#place")).to_contain_text("q3")

    second.goto(f"{address}?case=q2")
    expect(second.get_by_text("first has this one open too.")).to_be_visible()
    give(first, "g")
    second.keyboard.press("b")
    expect(second.get_by_role("dialog")).to_contain_text("first has just labelled this")
    with second.expect_navigation():
        second.get_by_role("button", name="Keep theirs").click()
    give(second, "g")

    first.keyboard.press("b")
    first.get_by_role("button", name="Use mine").click()
    expect(first.locator(".figures strong")).to_have_text("90.0%")


def test_two_people_under_one_name_are_told_of_each_other_too(client, runs):
    address, place = f"/runs/{runs['v1']}/review", {"case": "c20", "criterion": "correct", "repetition": 1}
    assert [client.post(address, json=place | {"label": label}).status_code for label in ("good", "bad")] == [200, 409]
