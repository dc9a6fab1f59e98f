tool: validator
about: Whether the expected response answers the question that was asked.
sources: {query: The question., expected_response: Its answer.}
instruction: |
  Judge whether `expected_response` answers what `query` asks.
  - A good case answers every part of the question directly. Correcting a false assumption in the question counts as an
    answer.
  - A case is weaker if it leaves a part unanswered or buries the answer in other matter.
  - A poor case answers another question, only repeats the question, or shares its subject without answering it.
  - Do not judge the style or check the facts, and do not reward length.
  - In the reason, say what is asked and what, if anything, is missing.
