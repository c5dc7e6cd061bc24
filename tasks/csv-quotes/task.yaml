milestone: Read CSV as spreadsheets write it
requirements:
  - "`parseCsv` reads quoted fields, which may hold commas, line breaks and doubled quotes, and keeps their text exactly"
  - "`parseCsv` takes LF and CRLF line endings and a leading byte order mark, and a final line ending adds no row"
  - "A quote that is never closed makes `parseCsv` throw a `SyntaxError`"
gates: node --test
hidden_test: node --test hidden.test.mjs
