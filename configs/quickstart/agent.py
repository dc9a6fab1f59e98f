"""A small agent: it turns a question about the shop into SQL, runs that, and words the answer.

Rules stand where your agent would call a model, so that the example needs no key.
"""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

DATABASE = Path(__file__).with_name("shop.sqlite")

SALES = "orders JOIN books ON books.id = orders.book_id"
MEASURES = [
    (r"revenue|earn|take in|매출", "SUM(quantity * price)", SALES),
    (r"copies|몇 권", "SUM(quantity)", SALES),
    (r"orders|주문", "COUNT(*)", SALES),
    (r"average|평균", "CAST(AVG(price) AS INTEGER)", "books"),
    (r"titles|몇 종", "COUNT(*)", "books"),
]
NAMES = {
    "city": {"Seoul": "Seoul|서울", "Busan": "Busan|부산", "Daegu": "Daegu|대구"},
    "genre": {"novel": "novel|소설", "science": "science|과학", "travel": "travel|여행"},
    "month": {"01": "January|1월", "02": "February|2월", "03": "March|3월"},
}


def filters(question: str) -> list[str]:
    return [
        f"{column} = '{value}'"
        for column, values in NAMES.items()
        for value, words in values.items()
        if re.search(words, question, re.IGNORECASE)
    ]


def reply(measure: str, tables: str, conditions: list[str]) -> dict[str, str]:
    sql = f"SELECT {measure} FROM {tables}" + (f" WHERE {' AND '.join(conditions)}" if conditions else "")
    with closing(sqlite3.connect(DATABASE)) as database:
        (figure,) = database.execute(sql).fetchone()
    return {"sql": sql, "response": f"The answer is {figure or 0:,}."}


def answer(inputs: dict[str, str]) -> dict[str, str]:
    question = inputs["query"]
    for words, measure, tables in MEASURES:
        if re.search(words, question, re.IGNORECASE):
            paid = ["status = 'paid'"] if tables == SALES else []
            return reply(measure, tables, paid + filters(question))
    return {"sql": "", "response": "I cannot answer that."}
