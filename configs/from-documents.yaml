# yaml-language-server: $schema=benchwright.schema.json
#
# From a table of documents to questions, answers, paraphrases and validated rows.
# It needs an OpenAI-compatible server, such as llama.cpp or vLLM:
#
#   export WRITER_URL=http://127.0.0.1:8080/v1 WRITER_MODEL=qwen3-8b
#   benchwright sample configs/from-documents.yaml questions
#   benchwright build configs/from-documents.yaml --to set.xlsx
name: from-documents

models:
  writer:
    model: ${WRITER_MODEL:-local}
    base_url: ${WRITER_URL:-http://127.0.0.1:8080/v1}
    concurrency: 4
    params: {max_tokens: 600}

ingest:
  - from-documents/documents.csv

map:
  id: id
  input: {query: null}                    # null: starts empty, for a step to fill
  reference: {expected_response: null, document: document}

generate:
  - name: questions
    tool: generator
    template: question_from_document
    sources: {source_document: document}  # the template's name: your key
    target: query
    model: writer
  - name: answers
    tool: generator
    template: expected_response
    sources: {query: query, context: document}
    target: expected_response
    model: writer
  - {name: phrasings, tool: augmenter, template: paraphrase, columns: [query], per_case: 1, model: writer}

validate:
  expectations:
    - {type: expect_column_values_to_be_unique, column: query, on_fail: drop}
  validators:
    - name: answerable
      template: answerable
      sources: {query: query, context: document}
      scale: pass/fail
      keep: [pass]
      model: writer
