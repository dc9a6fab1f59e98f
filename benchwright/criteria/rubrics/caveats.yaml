question: >-
  Does the report tell the reader how far its findings can be relied on?
  A caveat counts only if it is particular to this data and these findings.
levels:
  0: It presents estimates or guesses as certain.
  0.3: It has only a general disclaimer, or hedges everything alike.
  0.7: It names the main limits of its data or method, but not what they mean for its conclusions.
  1: It names the limits that matter, and says which conclusions they weaken and how much.
