tool: augmenter
about: New cases of the same kind and difficulty as the examples.
instruction: |
  Write new test cases that could belong to the same benchmark as the examples, if there are any: the same field, kind
  of user, format and difficulty.
  - Each row asks something that no example and no other row asks. Rewording one, or changing only a name or a number,
    does not make a new case.
  - Vary the user's situation, the length and the way the sentence opens.
  - Each row makes sense on its own, and its values agree: an answer is the correct answer to that row's question.
  - Take facts from the examples or from well-established knowledge. Never invent a price, a date or a policy as an
    answer, and use no real person's details.
