tool: validator
about: Whether the context holds all that is needed to answer the question.
sources: {query: The question., context: The text that should answer it.}
instruction: |
  Judge whether `query` can be answered from `context` alone. Set aside what you know of the subject.
  - In a good case, `context` states the whole answer, or the answer follows from it by simple reasoning or arithmetic.
  - A case is weaker if `context` answers only a part of the question.
  - In a poor case, `context` is about something else, or mentions the subject without the fact asked for, or the
    question is too vague to have one answer.
  - In the reason, quote the words that give the answer, or name the fact that is missing.
