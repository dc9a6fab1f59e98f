"""Reading runs and comparisons, served and as a file."""

import pytest
from playwright.sync_api import expect

from .bank import HOSTILE, HOSTILE_ID, REASON


def test_a_regression_leads_to_its_case_reason_and_trace_in_three_clicks(page, runs):
    page.goto("/?pipeline=faq")
    expect(page.get_by_role("group", name="correct, run by run").locator(".span")).to_have_count(2)
    row = page.get_by_role("row").filter(has_text=runs["v2"])
    expect(row).to_contain_text(f"{18 / 31:.3f}")
    row.get_by_role("link", name="Comparison").click()
    expect(page.locator("#verdict")).to_have_text("Regressed: v2 is worse than v1 on correct.")
    expect(page.get_by_role("table", name="Changes")).to_contain_text(f"{-13 / 31:.3f}")

    page.get_by_role("link", name="13 worse on correct").click()
    page.get_by_role("link", name="c03").click()
    expect(page.get_by_role("region", name="Results")).to_contain_text(REASON)
    output = page.get_by_role("region", name="Output")
    expect(output.locator("del")).to_have_text("금리는 연 3.5%입니다")
    expect(output.locator("ins")).to_have_text("확인이 어렵습니다")
    page.get_by_role("link", name="Trace").click()
    expect(page.get_by_role("region", name="Trace").get_by_text("3번 상품의 금리는?").last).to_be_visible()


def test_cases_are_filtered_by_status_and_metadata_and_opened_by_keyboard(page, runs):
    page.goto(f"/runs/{runs['v2']}")
    listed = page.get_by_role("table", name="Cases").get_by_role("link")
    expect(listed).to_have_count(25)
    page.keyboard.press("]")
    expect(listed).to_have_count(6)
    page.get_by_label("Status").select_option("Scored below 1")
    expect(listed).to_have_count(13)
    with page.expect_navigation():
        page.get_by_label("Metadata").select_option("topic: 예금")
    expect(listed).to_have_text([f"c{n:02}" for n in range(12)])
    for key in ("j", "j", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", level=1)).to_have_text("Case c01")


def test_cases_are_found_by_the_value_of_any_key(page, runs):
    page.goto(f"/runs/{runs['v2']}")
    for value, found in (("1번 상품의 금리는?", ["c01"]), (HOSTILE, [HOSTILE_ID]), ("상품의", [])):
        page.get_by_role("searchbox").fill(f"query={value}")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        expect(page.get_by_role("table", name="Cases").get_by_role("link")).to_have_text(found)


def test_two_ticked_runs_of_one_command_are_compared_baseline_first(client, runs):
    for ticked in (("v1", "v2"), ("v2", "v1")):
        reply = client.get("/compare", params={"run": [runs[target] for target in ticked]})
        assert reply.headers["location"] == f"/runs/{runs['v2']}/comparison?baseline={runs['v1']}"


def test_markup_in_cells_outputs_reasons_and_ids_stays_text(page, runs):
    def is_all_text():
        expect(page.locator("main")).to_contain_text(HOSTILE)
        assert page.locator("main :is(script, img, b)").count() == 0
        assert page.title().endswith("Benchwright")

    for address in ("/benchmark?config=faq.yaml", f"/runs/{runs['v2']}", f"/runs/{runs['v2']}/comparison"):
        page.goto(address)
        is_all_text()
    page.get_by_role("link", name=HOSTILE_ID).last.click()
    expect(page.get_by_role("region", name="Results")).to_contain_text(HOSTILE)
    is_all_text()
    page.get_by_role("link", name="Label").last.click()
    expect(page.locator("#place")).to_contain_text(HOSTILE_ID)
    is_all_text()


def test_no_page_is_wider_than_a_phone(page, runs):
    page.set_viewport_size({"width": 390, "height": 800})
    v2, wider = f"/runs/{runs['v2']}", []
    addresses = ["/", v2, f"{v2}/comparison", f"{v2}/case?id=c00&baseline={runs['v1']}", f"{v2}/review?case=c00"]
    for address in (*addresses, "/benchmark?config=faq.yaml", "/tools/new?config=faq.yaml&tool=validator"):
        assert page.goto(address).ok
        wider += [address] * page.evaluate("document.documentElement.scrollWidth > innerWidth")
    assert wider == []


def test_the_report_opens_offline_and_leads_to_the_reason(site, page, runs):
    assert site.cli("export", runs["v2"], "--to", "report.html").exit == 0
    asked, report = [], (site.path / "report.html").as_uri()
    page.on("request", lambda request: asked.append(request.url))
    page.goto(report)
    expect(page.locator("#verdict")).to_have_text("Regressed: v2 is worse than v1 on correct.")
    expect(page.get_by_role("table", name="Scores")).to_contain_text(f"{18 / 31:.3f}")
    page.get_by_role("table", name="Cases that moved").get_by_role("link", name="c03").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Case c03")
    expect(page.get_by_role("region", name="Results")).to_contain_text(REASON)
    assert page.locator("script, img").count() == 0
    assert asked == [report]


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("/runs/nothing", "no run"),
        ("/runs/{v2}/case?id=c99", "c99"),
        ("/runs/{v2}?criterion=corect", "correct"),
        ("/runs/{v2}?q=topik=x", "topic"),
        ("/runs/{v2}?page=x", "page"),
        ("/runs/{v2}/comparison?baseline={alone}", "share no unchanged case"),
        ("/benchmark?config=missing.yaml", "missing.yaml"),
        ("/benchmark?config=../outside.yaml", "inside the project"),
        ("/tools/step?config=faq.yaml&name=nothing", "nothing"),
    ],
)
def test_a_wrong_address_says_what_is_wrong(client, runs, address, said):
    reply = client.get(address.format(**runs))
    assert reply.status_code == 400
    assert said in reply.text.partition('role="alert">')[2]
