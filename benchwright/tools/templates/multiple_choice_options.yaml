tool: generator
about: Four options for a question, of which only the expected response is right.
sources: {query: The question., expected_response: The correct answer.}
instruction: |
  Write four options for `query`, one per line, labelled "A. " to "D. ".
  - One option is `expected_response`, word for word.
  - The other three are plainly wrong to someone who knows the subject, and tempting to someone who does not: a common
    misconception, a related concept, a nearby figure.
  - No wrong option may be partly right, or mean the same as another option.
  - Match the correct option in length, grammar and detail, so that its form does not give it away.
  - Put the options in alphabetical or numerical order, and do not mark the correct one.
  - Never use "all of the above" or "none of the above".
