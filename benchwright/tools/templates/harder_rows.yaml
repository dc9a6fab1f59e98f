tool: augmenter
about: New cases in the same field that take more care to get right.
instruction: |
  Write new test cases in the field and format of the examples, if there are any, that take more care to get right.
  - Make each row hard in one way, and vary the way: it combines two facts, turns on an exception or a boundary, needs a
    short calculation, includes an irrelevant detail, or rests on a false assumption that the answer must correct.
  - A real user could still ask it, and it has one defensible answer. Vagueness, trivia and length are not difficulty.
  - Each row makes sense on its own and asks something that no example and no other row asks.
  - Check that its values agree: an answer is the correct answer to that row's question.
  - Take facts from the examples, from well-established knowledge, or from what the row itself states. Use no real
    person's details.
