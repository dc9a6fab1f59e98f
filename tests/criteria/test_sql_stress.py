import sqlite3
from contextlib import closing

import pytest

from benchwright.criteria.sql.sqlite import Sqlite
from benchwright.criteria.sql.variations import Original

SCHOOL = """
CREATE TABLE "학과" (code TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE, campus TEXT) WITHOUT ROWID;
CREATE TABLE student (
    id INTEGER PRIMARY KEY, name TEXT, age INTEGER CHECK (age > 0), year INTEGER, city TEXT,
    major TEXT REFERENCES "학과", mentor INTEGER REFERENCES student (id), born AS (2027 - age)
);
CREATE TABLE took (student INTEGER REFERENCES Student (ID), term INTEGER, grade REAL, PRIMARY KEY (student, term));
CREATE VIEW adults AS SELECT * FROM student WHERE age >= 20;
CREATE VIRTUAL TABLE notes USING fts5(text);
CREATE TRIGGER never BEFORE INSERT ON took WHEN new.term > 5 BEGIN SELECT raise(ABORT, 'no'); END;
CREATE TABLE notes_read (page INTEGER);
CREATE TABLE android (word TEXT COLLATE localized);
INSERT INTO notes_read VALUES (1), (2), (3), (4);
INSERT INTO "학과" VALUES ('m', '수학', '서울'), ('p', '물리', '서울'), ('h', '역사', '부산'), ('a', '미술', '부산');
INSERT INTO student VALUES (1, 'A', 19, 1, '서울', 'm', NULL), (2, 'B', 19, 1, '부산', 'm', 1),
    (3, 'C', 22, 3, '대구', 'p', 1),
    (4, 'D', 23, 3, '서울', 'h', 2), (5, 'E', 25, 4, '부산', 'p', 3), (6, 'F', 22, 3, '서울', 'm', 5);
INSERT INTO took VALUES (1, 1, 4.0), (1, 2, 3.5), (2, 1, 3.0), (3, 1, 3.5), (5, 2, 2.0), (5, 1, 4.0);
INSERT INTO notes VALUES ('one'), ('two');
"""
NAMES = "SELECT name FROM student"
LUCKY = {
    "the wrong column": (f"{NAMES} WHERE age < 20", f"{NAMES} WHERE year = 1"),
    "a boundary that the data lacks": (f"{NAMES} WHERE age > 20", f"{NAMES} WHERE age >= 20"),
    "no DISTINCT": ("SELECT DISTINCT city FROM student WHERE age > 22", "SELECT city FROM student WHERE age > 22"),
    "a constant": ("SELECT count(*) FROM student", "SELECT 6"),
    "a table named like a virtual one": ("SELECT count(*) FROM notes_read", "SELECT 4"),
    "two empty results": (f"{NAMES} WHERE city = '제주'", f"{NAMES} WHERE city = '인천'"),
    "the wrong order": (f"{NAMES} ORDER BY age DESC LIMIT 1", f"{NAMES} ORDER BY year DESC LIMIT 1"),
}
SOUND = {
    "a subquery for a join": (
        "SELECT DISTINCT s.name FROM student s JOIN took ON student = id",
        f"{NAMES} WHERE id IN (SELECT student FROM took)",
    ),
    "a join that a declared key makes idle": (
        "SELECT grade FROM took JOIN student ON student = id",
        "SELECT grade FROM took",
    ),
    "ties under LIMIT": (f"{NAMES} ORDER BY age DESC LIMIT 1", f"{NAMES} WHERE age = (SELECT max(age) FROM student)"),
    "whole numbers": (f"{NAMES} WHERE age > 19", "SELECT name FROM adults"),
    "a name for an id": ("SELECT count(*) FROM student GROUP BY id", "SELECT count(*) FROM student GROUP BY name"),
    "max for LIMIT": (
        "SELECT max(age) FROM student WHERE city = '대구'",
        "SELECT age FROM student WHERE city = '대구' ORDER BY age DESC LIMIT 1",
    ),
}


@pytest.fixture
def school(tmp_path):
    with closing(sqlite3.connect(tmp_path / "school.sqlite")) as database:
        database.create_collation("localized", lambda one, other: 0)
        database.executescript(SCHOOL)
    return tmp_path / "school.sqlite"


def test_lucky_matches_go_to_review_with_the_differing_rows_and_sound_ones_stay_good(project, school):
    pairs, before = LUCKY | SOUND, school.read_bytes()
    project.cases([{"query": name, "expected_sql": pair[0]} for name, pair in pairs.items()])
    target = project.recorded("app", [pair[1] for pair in pairs.values()], "sql")
    criterion = {"type": "sql_result", "database": school.name, "mismatch": "bad"}
    project.config(
        {"app": target}, {"plain": criterion, "stress": criterion | {"stress": True}}, reference="expected_sql"
    )
    assert project.run().counts("plain") == (len(pairs), 0, 0, 0)
    assert {row["label"] for row in project.results() if row["criterion"] == "plain"} == {"good"}
    rows = {row["input"]: row for row in project.results() if row["criterion"] == "stress"}
    labels = dict.fromkeys(LUCKY, "needs_review") | dict.fromkeys(SOUND, "good")
    assert {name: row["label"] for name, row in rows.items()} == labels
    assert all("Missing: (" in rows[name]["reason"] or "Unexpected: (" in rows[name]["reason"] for name in LUCKY)
    assert rows["two empty results"]["reason"].startswith("Both results are empty")
    assert school.read_bytes() == before
    project.run()
    assert [row["reason"] for row in project.results()[1::2]] == [row["reason"] for row in rows.values()]


def test_variations_differ_and_keep_the_declared_keys(school):
    with Sqlite(school).connect() as connection:
        variations = list(map(Original(connection).vary, range(30)))
    assert len(set(variations)) == 30
    for variation in variations:
        with closing(sqlite3.connect(":memory:")) as varied:
            varied.deserialize(variation)
            assert varied.execute("PRAGMA foreign_key_check").fetchall() == []
            assert varied.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert varied.execute("SELECT count(*) FROM student").fetchone()[0] >= 2
