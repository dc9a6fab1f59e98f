"""The rules of `serve`, as they bear on the pages."""

CHANGES = (
    "/benchmark/save",
    "/benchmark/sql",
    "/benchmark/upload",
    "/benchmark/append",
    "/tools/step",
    "/runs/0/review",
)
NEW_CASE = {"added": [{"query": "새 질문"}]}


def test_nothing_is_read_or_changed_without_the_password(client, benchmark):
    for login in (None, ("tester", "wrong")):
        replies = [client.get(address, auth=login) for address in ("/", benchmark.address)]
        replies += [client.post(f"{path}?config={benchmark.name}", json=NEW_CASE, auth=login) for path in CHANGES]
        assert {reply.status_code for reply in replies} == {401}
    assert not benchmark.file.with_suffix(".edits.jsonl").exists()


def test_only_its_own_pages_may_change_anything(site, client, benchmark):
    def post(path, origin):
        return client.post(f"{path}?config={benchmark.name}", json=NEW_CASE, headers={"Origin": origin}).status_code

    edits = benchmark.file.with_suffix(".edits.jsonl")
    assert {post(path, origin) for path in CHANGES for origin in (site.prefect, "null")} == {403}
    assert not edits.exists()
    assert post("/benchmark/save", site.pages) == 200
    assert "새 질문" in edits.read_text("utf-8")


def test_a_page_asks_only_its_own_server_and_runs_no_inline_script(site, page, benchmark):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(benchmark.address)
    page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))")
    assert page.evaluate("window.ran") is None
    assert {address.startswith(f"{site.pages}/") for address in asked} == {True}
