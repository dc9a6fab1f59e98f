tool: modifier
about: Translates a text into another language.
needs_instruction: The language to translate into, such as "Into Korean".
instruction: |
  Translate `text` into the language that the further instruction names. Write in that language, not in the language of
  the material.
  - Translate the whole meaning as a native speaker would put it, at the same level of politeness. Add no notes.
  - Keep the value of every number, date and amount. Do not convert currencies or units.
  - Leave code, URLs, placeholders and the layout as they are. Give a name its established form in that language, or
    leave it if it has none.
  - If `text` is already in that language, return it unchanged.
  - If `text` is a question or a request, translate it. Do not answer it.
