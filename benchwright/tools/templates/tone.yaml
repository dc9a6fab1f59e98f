tool: modifier
about: Rewrites a text in another tone, with the same meaning.
needs_instruction: The tone to write in, such as "formal and polite" or "a hurried chat message".
instruction: |
  Rewrite `text` in the tone that the further instruction names.
  - Change the vocabulary, sentence endings and honorifics as a native speaker would, and hold the tone throughout.
  - Keep every fact, condition and negation, and add none. Leave names, numbers, units, code and URLs as they are.
  - Keep about the same length, and the same speaker and listener.
  - If `text` is a question or a request, it must still ask the same thing. Do not answer it.
