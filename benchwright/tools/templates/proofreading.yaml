tool: modifier
about: Corrects spelling, grammar, spacing and punctuation, and nothing else.
instruction: |
  Correct the errors of spelling, grammar, word spacing and punctuation in `text`.
  - Make the smallest change that corrects each error. If there is none, return `text` unchanged.
  - Keep the meaning, the wording, the level of politeness and the layout. Informal language is not an error.
  - Leave names, numbers, units, code and URLs as they are, even if a fact looks wrong.
  - If `text` is a question or a request, correct it. Do not answer it.
