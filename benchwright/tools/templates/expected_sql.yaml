tool: generator
about: The SQL query that answers a question on a given schema.
sources: {query: The question., schema: The tables and their columns.}
instruction: |
  Write one read-only SQL statement that answers `query` on the database that `schema` describes. The results of other
  statements will be compared with its result.
  - Use only the tables and columns in `schema`, spelt as they are there. Never translate a name or a stored value.
  - Select just the columns asked for, in the order asked.
  - Apply every condition in the question and add none. Use ORDER BY and LIMIT only where it asks for an order or for
    the first few.
  - Join on the declared keys. Take care that a join does not count a row twice, and that NULLs and integer division do
    not distort the result.
  - Write the dialect of `schema`, or SQLite where it shows none.
  - Write only the statement, with no comment or code fence.
