"""Two versions of an agent that writes market reports. Its figures and its sources are made up.

`named` cites few sources, by name and date. `broad` draws on more of them, and does not name those that it adds.
"""

SOURCES = ["Shop Traffic Panel", "Retail Search Index", "Parcel Volume Survey", "Card Spending Monitor"]
ALLUSIONS = ["industry reports", "analysts", "market observers", "recent surveys"]


def findings(inputs: dict) -> list[str]:
    market = inputs["market"]
    size = len(market)
    return [
        f"visits to {market} shops grew {size + 4}% last year",
        f"{30 + 2 * size}% of those visits came from search",
        f"{market} parcels rose {size + 1}%",
        f"spending on each order fell {size % 4 + 1}%",
    ]


def report(inputs: dict, sentences: list[str]) -> dict:
    closing = "The market is growing, though panel figures are estimates and miss small shops."
    context = [f"{source} (2026): {fact}." for source, fact in zip(SOURCES, findings(inputs), strict=True)]
    return {"response": " ".join([*sentences, closing]), "retrieved_context": context}


def named(inputs: dict) -> dict:
    facts = findings(inputs)[: 2 + len(inputs["market"]) % 2]
    return report(inputs, [f"According to {SOURCES[at]} (2026), {fact}." for at, fact in enumerate(facts)])


def broad(inputs: dict) -> dict:
    cited = [f"{SOURCES[at]} (2026)" if at < 2 + len(inputs["market"]) % 2 else ALLUSIONS[at] for at in range(4)]
    return report(inputs, [f"According to {who}, {fact}." for who, fact in zip(cited, findings(inputs), strict=True)])
