import yaml
from playwright.sync_api import expect
from project import wait_for

A_FLOW_RUN = 180_000


def test_a_tool_is_sampled_twice_and_then_run_in_full(site, page, models, benchmark):
    def sample(instruction, draft):
        page.get_by_role("textbox", name="Instruction").fill(instruction)
        page.get_by_role("button", name="Sample 15 rows").click()
        expect(samples).to_contain_text(f"Draft {draft}", timeout=A_FLOW_RUN)
        page.wait_for_url(lambda address: "flow=" not in address, timeout=A_FLOW_RUN)

    samples, earlier = page.get_by_role("table", name="Samples"), len(models.asked)
    page.goto(f"/tools?config={benchmark.name}")
    page.get_by_role("region", name="Generator").get_by_role("link", name="Expected response").first.click()
    page.get_by_label("Reads context from").select_option("team")
    wait_for(lambda: site.deployment(benchmark.file.stem))
    sample("짧게 답하세요.", 1)
    sample("존댓말로 답하세요.\n${HOME} # stays", 2)
    expect(samples.locator("tbody tr")).to_have_count(15)
    expect(samples.locator("thead th")).to_contain_text(["짧게 답하세요.", "존댓말로 답하세요."])
    assert "${HOME} # stays" in str(models.asked[-1].body["messages"])
    assert len(models.asked) - earlier == 30

    page.get_by_label("Fills").fill("all")
    page.get_by_role("button", name="Run in full").click()
    expect(page.get_by_role("alert")).to_contain_text("Sample it first.")
    page.get_by_label("Fills").fill("")
    page.get_by_role("button", name="Run in full").click()
    page.get_by_role("dialog").get_by_role("button", name="Run").click()
    expect(page.locator("#progress")).to_be_visible()
    expect(page.locator("[data-state=done] progress").last).to_have_attribute("value", "100.0", timeout=A_FLOW_RUN)

    assert len(models.asked) - earlier == 35
    for case in benchmark.cases.values():
        assert case["expected_response"].startswith(f"{case['query']}/QA #")
    (step,) = yaml.safe_load(benchmark.file.read_text("utf-8"))["generate"]
    assert (step["template"], step["sources"]) == ("expected_response", {"query": "query", "context": "team"})
    assert benchmark.lost_lines == []


def test_a_step_that_someone_has_changed_is_not_overwritten(page, benchmark):
    step = "generate:\n  - {name: tidy, tool: modifier, target: query, instruction: %s, model: writer}\n"
    benchmark.file.write_text(benchmark.text + step % "First.", "utf-8")
    page.goto(f"/tools/step?config={benchmark.name}&name=tidy")
    benchmark.file.write_text(theirs := benchmark.text + step % "Theirs.", "utf-8")
    page.get_by_role("textbox", name="Instruction").fill("Mine.")
    page.get_by_role("button", name="Sample 15 rows").click()
    expect(page.get_by_role("alert")).to_contain_text("someone has changed the step tidy")
    expect(page.get_by_role("textbox", name="Instruction")).to_have_value("Mine.")
    assert benchmark.file.read_text("utf-8") == theirs


def test_a_page_cannot_name_a_file_as_its_template(client, benchmark):
    options = {"name": "read", "template": benchmark.source.name, "target": "query", "model": "writer"}
    change = {"action": "sample", "tool": "modifier", "options": options}
    reply = client.post(f"/tools/step?config={benchmark.name}", json=change)
    assert "no template is named" in reply.json()["error"]
    assert benchmark.file.read_text("utf-8") == benchmark.text
