tool: augmenter
about: The same case with keyboard slips, in Hangul too. It needs no model.
per_case: true
instruction: |
  No model is asked. Each version has one or a few slips of the keyboard, the same on every machine.
  Numbers, addresses and codes are left alone.
