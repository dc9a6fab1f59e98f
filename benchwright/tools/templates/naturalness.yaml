tool: validator
about: Whether a native speaker would really write it this way.
instruction: |
  Judge whether a native speaker would really write the material this way in its situation.
  - A good case has idiomatic wording and a steady level of politeness. Casual or terse writing can be wholly natural.
  - A poor case reads like a literal translation or a filled-in form, mixes languages or levels of politeness for no
    reason, repeats itself, or holds traces of a prompt, such as a placeholder or "according to the document".
  - Do not judge whether the content is true, and do not reward length or formality.
  - In the reason, quote any wording that sounds unnatural.
