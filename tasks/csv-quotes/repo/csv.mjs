/** The rows of a CSV text, each a list of its fields. */
export function parseCsv(text) {
  return text === "" ? [] : text.split("\n").map((line) => line.split(","));
}

/** The rows after the first, as objects with the first row's names. */
export function parseRecords(text) {
  const [names = [], ...rows] = parseCsv(text);
  return rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index] ?? ""])));
}
