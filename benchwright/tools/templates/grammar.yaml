tool: validator
about: Whether the spelling, grammar, spacing and punctuation are correct.
instruction: |
  Judge the spelling, grammar, word spacing and punctuation of the material, by the rules of its own language.
  - A good case has no errors. A slip or two that a reader would pass over is a small fault. A poor case has many errors,
    or one that obscures the meaning.
  - Informal language, a short answer that is not a full sentence, names, technical terms and code are not errors.
  - Do not judge the style, or whether the content is true.
  - In the reason, quote the worst errors and correct them.
