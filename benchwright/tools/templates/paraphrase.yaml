tool: augmenter
about: Each case in other words, with the same correct answer.
per_case: true
instruction: |
  Say the same thing in other words, as different real users would. The original's correct answer must be the correct
  answer to every paraphrase.
  - Keep every name, number, condition and negation. Add no detail, and make it neither broader nor narrower.
  - Change the sentence structure and the vocabulary. Changing only an ending, a particle, the punctuation or a filler
    word is not a paraphrase.
  - Make the paraphrases differ from each other too: formal or casual, terse or full, a question or a request.
  - Each one is natural and makes sense without the original.
  - If the original is a question or a request, reword it. Do not answer it.
