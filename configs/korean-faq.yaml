# yaml-language-server: $schema=benchwright.schema.json
#
# 상품 안내문에서 질문과 정답을 만들고, 다른 표현과 오타를 더한 뒤 검증합니다.
# OpenAI 호환 서버(llama.cpp, vLLM 등)가 필요합니다.
#
#   export WRITER_URL=http://127.0.0.1:8080/v1 WRITER_MODEL=qwen3-8b
#   benchwright sample configs/korean-faq.yaml 질문
#   benchwright build configs/korean-faq.yaml --to 벤치마크.xlsx
name: korean-faq

models:
  writer:
    model: ${WRITER_MODEL:-local}
    base_url: ${WRITER_URL:-http://127.0.0.1:8080/v1}
    concurrency: 4
    params: {max_tokens: 600}

ingest:
  - korean-faq/documents.csv

map:
  id: id
  input: {query: null}                    # null: 비워 두고 아래 단계에서 채웁니다
  reference: {expected_response: null, document: 본문}

generate:
  - name: 질문
    tool: generator
    template: question_from_document
    instruction: 고객이 상담 창에 입력할 법한 존댓말 한 문장으로 씁니다.
    sources: {source_document: document}  # 템플릿이 쓰는 이름: 내 키
    target: query
    model: writer
  - name: 정답
    tool: generator
    template: expected_response
    sources: {query: query, context: document}
    target: expected_response
    model: writer
  - {name: 표현, tool: augmenter, template: paraphrase, columns: [query], per_case: 1, model: writer}
  - {name: 오타, tool: augmenter, template: typos, columns: [query], per_case: 1}

validate:
  validators:
    - name: 관련성
      template: relevance
      scale: {상: 질문에 정확히 답한다, 중: 일부만 답한다, 하: 질문과 어긋난다}
      keep: [상, 중]
      model: writer
