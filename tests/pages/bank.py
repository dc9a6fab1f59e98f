"""A bank's project, with a run of each kind that the pages show."""

import csv
import json
import sqlite3
from contextlib import closing

import writer

HOSTILE = '<script>document.title="ran"</script><img src="/ran" onerror="document.title=`ran`"> {{7*7}} ${HOME} &amp;'
HOSTILE_ID = '<b>"?&#/'
EVASION = "확인이 어렵습니다."
REASON = "기대 답변의 금리가 빠져 있습니다."


def script(seen):
    if not seen.is_judge:
        return writer.write(seen)
    if HOSTILE in seen.prompt and "again" in seen.prompt:
        return {"reason": HOSTILE, "verdict": "incorrect"}
    return {"reason": REASON, "verdict": "incorrect"} if EVASION in seen.prompt else None


def write_table(path, *rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def write_faq(folder, url):
    """Of 31 cases, v2 evades the 12 about deposits, and gets the hostile one wrong."""
    rows = [(HOSTILE_ID, HOSTILE, HOSTILE, HOSTILE, HOSTILE, f"{HOSTILE} again")]
    for n in range(30):
        answer, topic = f"금리는 연 {n}.5%입니다.", "예금" if n < 12 else "대출"
        said = f"고객님, {answer}"
        rows.append(
            (f"c{n:02}", f"{n}번 상품의 금리는?", answer, topic, said, f"고객님, {EVASION}" if n < 12 else said)
        )
    write_table(folder / "faq.csv", ("id", "query", "expected_response", "topic"), *(row[:4] for row in rows))
    write_table(folder / "answers.csv", ("id", "v1", "v2"), *((row[0], *row[4:]) for row in rows))
    (folder / "faq.yaml").write_text(f"""
name: faq
models:
  judge: {{model: judge, base_url: "{url}"}}
ingest: [faq.csv]
map: {{id: id, input: [query], reference: [expected_response]}}
evaluate:
  targets:
    v1: {{type: recorded, path: answers.csv, outputs: {{response: v1}}}}
    v2: {{type: recorded, path: answers.csv, outputs: {{response: v2}}}}
  criteria:
    correct: {{type: golden_answer, model: judge}}
compare: {{baseline: v1}}
""")


def write_rates(folder):
    """Of 10 queries, each target has the first four return other rows than expected, and other rows than the rest."""
    with closing(sqlite3.connect(folder / "bank.sqlite")) as database, database:
        database.execute("CREATE TABLE products (id INTEGER, name TEXT)")
        database.executemany("INSERT INTO products VALUES (?, ?)", [(n, f"상품 {n}") for n in range(20)])
    sql, targets = "SELECT name FROM products WHERE id <= {}".format, {"alone": 1, "together": 2}
    cases = [(f"q{n}", f"{n}번까지의 상품은?", sql(n)) for n in range(10)]
    write_table(folder / "rates.csv", ("id", "query", "expected_sql"), *cases)
    made = [(f"q{n}", *(sql(n + more * (n < 4)).lower() for more in targets.values())) for n in range(10)]
    write_table(folder / "queries.csv", ("id", *targets), *made)
    (folder / "rates.yaml").write_text("""
name: rates
ingest: [rates.csv]
map: {id: id, input: [query], reference: [expected_sql]}
evaluate:
  targets:
    alone: {type: recorded, path: queries.csv, outputs: {sql: alone}}
    together: {type: recorded, path: queries.csv, outputs: {sql: together}}
  criteria:
    rows: {type: sql_result, database: bank.sqlite}
""")


class Benchmark:
    """A config that one test may change. Its 20 cases have no answer yet."""

    def __init__(self, site, name, url):
        self._site, self.name, self.file = site, f"{name}.yaml", site.path / f"{name}.yaml"
        self.address, self.source = f"/benchmark?config={self.name}", site.path / f"{name}.csv"
        write_table(self.source, ("id", "질문", "정답", "팀"), *((f"c{n}", f"질문 {n}", "", "QA") for n in range(20)))
        self.text = f"""# 은행 FAQ
name: {name}

models:
  writer: {{model: writer, base_url: "{url}"}}   # on loopback

ingest:
  - {name}.csv    # the first sheet
  # - older.csv

map:
  id: id
  input: {{query: 질문}}                # what the app is given
  reference: {{expected_response: 정답}}
  metadata: {{team: 팀}}
# The end.
"""
        self.file.write_text(self.text, "utf-8")

    @property
    def cases(self):
        """By id, as the command line builds them."""
        built = self.file.with_suffix(".built.jsonl")
        ended = self._site.cli("build", self.name, "--frozen", "--to", built)
        assert ended.exit == 0, ended.err + ended.out
        return {row.pop("case_id"): row for row in map(json.loads, built.read_text("utf-8").splitlines())}

    @property
    def lost_lines(self):
        now = self.file.read_text("utf-8").splitlines()
        return [line for line in self.text.splitlines() if line not in now]
