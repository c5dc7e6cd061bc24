/** The rows of a CSV text, each a list of its fields. */
export function parseCsv(text) {
  const body = text.replace(/^\uFEFF/, "");
  const field = /(?:"((?:[^"]|"")*)"|(?!")([^,\n]*?))(,|\r?\n|$)/y;
  const rows = [];
  let row = [];
  while (field.lastIndex < body.length || row.length > 0) {
    const match = field.exec(body);
    if (!match) throw new SyntaxError(`Row ${rows.length + 1} has a quote that does not close its field`);
    row.push(match[2] ?? match[1].replaceAll('""', '"'));
    if (match[3] === ",") continue;
    rows.push(row);
    row = [];
  }
  return rows;
}

/** The rows after the first, as objects with the first row's names. */
export function parseRecords(text) {
  const [names = [], ...rows] = parseCsv(text);
  return rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index] ?? ""])));
}
