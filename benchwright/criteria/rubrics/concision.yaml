question: >-
  Does every passage serve the request? Being short earns nothing:
  a long report with no waste is at the highest level, and what a report leaves out is not judged here.
levels:
  0: Most of it is repetition, filler or beside the request.
  0.3: The findings are there, but the reader must dig them out of passages that add nothing.
  0.7: A few passages repeat or stray, and the findings are easy to find.
  1: No passage could be cut without losing something that the request calls for.
