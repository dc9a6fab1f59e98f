tool: generator
about: A question that a real user might ask and the document answers.
sources: {source_document: The passage to ask about.}
instruction: |
  Write one question that a real user might ask and that `source_document` answers.
  - Ask about one concrete fact, condition or procedure that it states, so that there is one correct answer.
  - The user has not seen the document. Name the product or subject, and never refer to "the document" or "the text".
  - Use the user's everyday words rather than copying a sentence.
  - Do not give the answer away, and avoid a question that a bare yes or no would answer.
  - Write only the question, as one sentence.
