"""The agent after a change that looked harmless: it has learned to answer questions about cancelled orders."""

import re

from agent import MEASURES, SALES, filters, reply


def answer(inputs: dict[str, str]) -> dict[str, str]:
    question = inputs["query"]
    for words, measure, tables in MEASURES:
        if re.search(words, question, re.IGNORECASE):
            status = []
            if re.search(r"cancel|취소", question, re.IGNORECASE):
                status = ["status = 'cancelled'"]
            elif tables == SALES:
                # The regression: an order that is not cancelled may still have been refunded.
                status = ["status != 'cancelled'"]
            return reply(measure, tables, status + filters(question))
    return {"sql": "", "response": "I cannot answer that."}
