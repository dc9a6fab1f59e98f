question: Do the report's conclusions follow from the evidence that it presents?
levels:
  0: It draws no conclusion, or its conclusions go against its own evidence.
  0.3: It asserts conclusions beside the evidence, without showing how one leads to the other.
  0.6: It argues for its main conclusion, with a gap that matters, such as taking a correlation for a cause.
  0.8: Its conclusions follow from the evidence, but it passes over an obvious other explanation.
  1: Its conclusions follow step by step, and it weighs the other explanations that a careful reader would raise.
