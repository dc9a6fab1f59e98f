question: >-
  Could a reader check where the report's outside facts come from? The number of sources earns nothing:
  one that is named and tied to a claim is worth more than many that are only alluded to.
levels:
  0: It gives no source for any fact.
  0.3: It alludes to sources, as in "industry reports" or "experts say", but a reader could not find most of them.
  0.6: It names its sources, but mostly leaves open which claim rests on which, or when they are from.
  0.8: Most claims that need a source are tied to one that is named and dated.
  1: Every claim that needs a source is tied to one that is named and dated, closely enough to look it up.
