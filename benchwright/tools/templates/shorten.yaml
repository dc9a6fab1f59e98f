tool: modifier
about: Says the same in fewer words.
instruction: |
  Say what `text` says in fewer words.
  - Cut greetings, repetition, filler and asides first.
  - Keep every name, number, condition and negation that the meaning depends on, and add nothing.
  - Write natural, complete sentences at the same level of politeness, with no new abbreviations.
  - If nothing can go without loss, return `text` unchanged.
  - If `text` is a question or a request, it must still have the same answer. Do not answer it.
