tool: generator
about: The reference answer to a question, from its context if there is one.
sources: {query: The question.}
optional_sources: {context: Text to answer from.}
instruction: |
  Write the correct answer to `query`. Other answers will be graded against it.
  - Give the answer first, then any condition or exception without which it would mislead.
  - Answer every part of the question and nothing more, usually in one to three sentences.
  - If there is a `context`, use only its facts, and copy names, numbers and units exactly. If it does not hold the
    answer, say that the information is not available.
  - Without a `context`, use well-established knowledge. Never invent a price, a date or a policy.
  - Do not greet, repeat the question or mention the context.
