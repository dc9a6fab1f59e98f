"""A scripted model that answers the tools' requests, and says what it was shown."""

import hashlib
import re


def material(seen):
    return {name: text for name, _, text in re.findall(r"<(\w+)-(\w{12})>\n(.*?)\n</\1-\2>", seen.prompt, re.DOTALL)}


def schema(seen):
    return seen.body["response_format"]["json_schema"]["schema"]


def words(*seed):
    """Made-up words, alike for no two seeds."""
    letters = hashlib.sha256(repr(seed).encode()).hexdigest().translate(str.maketrans("0123456789", "ghijklmnop"))
    return " ".join(letters[start : start + 6] for start in range(0, 36, 6))


def asks_for(seen):
    return next(name for name in ("value", "score", "topics", "rows") if name in schema(seen)["properties"])


def rows(seen, texts):
    return {"rows": [dict.fromkeys(schema(seen)["$defs"]["Row"]["properties"], text) for text in texts]}


def write(seen):
    """Like a model at a high temperature, it never gives the same reply twice."""
    wanted = asks_for(seen)
    if wanted == "value":
        return {"value": f"{'/'.join(material(seen).values())} #{seen.number}"}
    if wanted == "score":
        labels = schema(seen)["properties"]["score"]["enum"]
        return {"reason": "Because.", "score": labels[-1 if "poor" in str(material(seen)) else 0]}
    if wanted == "topics":
        return {"topics": [words(seen.number, n) for n in range(12)]}
    return rows(seen, [words(seen.number, n) for n in range(schema(seen)["properties"]["rows"]["maxItems"])])
