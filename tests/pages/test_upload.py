import openpyxl
import pytest
from playwright.sync_api import expect


def upload(page, benchmark, file):
    page.goto(f"/benchmark/upload?config={benchmark.name}")
    page.locator("input[type=file]").set_input_files(file)


def test_a_sheet_is_uploaded_mapped_and_appended(page, benchmark, tmp_path):
    book = openpyxl.Workbook()
    for row in (["질문", "비고", "모범"], ["해지 금리는?", "00123", "연 1%"], ["만기는?", "NA", "1년"]):
        book.active.append(row)
    book.save(file := tmp_path / "추가 질문.xlsx")
    upload(page, benchmark, file)

    expect(page.get_by_role("table", name="The file's first rows")).to_contain_text("해지 금리는?")
    expect(page.get_by_label("Column for query").locator(":checked")).to_have_text("질문")
    unmapped = page.locator('[data-target="team"] .unmapped')
    expect(unmapped).to_be_visible()
    page.get_by_label("Column for expected_response").select_option(label="모범")
    page.get_by_label("Column for team").select_option(label="A constant…")
    page.get_by_label("Constant for team").fill("${HOME} 팀")
    expect(unmapped).to_be_hidden()
    expect(page.locator("#other-columns")).to_have_text("비고")
    page.get_by_role("button", name="Append 2 rows").click()
    expect(page.locator("#said")).to_contain_text("are appended")

    assert list(benchmark.cases.values())[19:] == [
        {"query": "질문 19", "expected_response": None, "team": "QA", "비고": None},
        {"query": "해지 금리는?", "expected_response": "연 1%", "team": "${HOME} 팀", "비고": "00123"},
        {"query": "만기는?", "expected_response": "1년", "team": "${HOME} 팀", "비고": "NA"},
    ]
    assert benchmark.lost_lines == []

    upload(page, benchmark, file)
    page.get_by_role("button", name="Append 2 rows").click()
    expect(page.get_by_role("alert")).to_contain_text("in the benchmark already")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("broken.xlsx", b"PK\x03\x04 cut short"),
        ("notes.pdf", b"%PDF"),
        ("open.csv", 'id,질문,정답,팀\nx,"a,b,c\n'.encode()),
    ],
    ids=["damaged", "unknown kind", "open quote"],
)
def test_a_bad_upload_gets_the_message_of_the_command_line(site, page, benchmark, name, content):
    (file := site.path / name).write_bytes(content)
    upload(page, benchmark, file)
    message = page.get_by_role("alert").locator("xpath=descendant-or-self::p").inner_text()
    assert benchmark.file.read_text("utf-8") == benchmark.text

    benchmark.file.write_text(benchmark.text.replace(benchmark.source.name, name), "utf-8")
    refused = site.cli("check", benchmark.name)
    assert refused.exit == 2
    assert name in message
    assert message in refused.err


def test_a_file_without_rows_is_refused(client, benchmark):
    sent = client.post("/benchmark/upload", params={"config": benchmark.name, "name": "a.csv"}, content="질문,정답\n")
    assert "a.csv has a header and no rows." in client.get(sent.json()["go"]).text


def test_a_mapping_that_would_break_the_build_changes_nothing(client, benchmark):
    config = {"config": benchmark.name}
    sent = client.post("/benchmark/upload", params=config | {"name": "../../more.csv"}, content="id,질문\nc0,또\n")
    mapping = {"columns": {"case_id": "id", "query": "질문"}}
    reply = client.post(sent.json()["go"].replace("upload", "append"), json=mapping)
    assert (reply.status_code, "c0" in reply.json()["error"]) == (400, True)
    assert benchmark.file.read_text("utf-8") == benchmark.text
    assert not benchmark.file.with_suffix("").exists()
