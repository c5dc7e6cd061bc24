import { fileURLToPath } from "node:url";
import type { Task, TaskFile } from "./tasks.ts";

/** The built-in task: two changes that each cut across a service, so that a developer's step is long. */

const RESOURCES = `address basket brand carrier coupon customer discount invoice order parcel payment product refund
  review shipment supplier voucher warehouse`.split(/\s+/);

const route = (name: string, limit: string) => `import { pageSize, problem } from "../http.mjs";
import * as store from "../stores/${name}.mjs";

/** GET /${name}?offset=&limit= */
export function list({ query }) {
  const offset = Number(query.offset ?? 0);
  if (!Number.isInteger(offset) || offset < 0) return problem(400, "offset must be a whole number");
  const limit = ${limit};
  const rows = store.all();
  return { status: 200, body: { items: rows.slice(offset, offset + limit), total: rows.length, most: pageSize() } };
}

/** GET /${name}/:id */
export function show({ params }) {
  const ${name} = store.find(Number(params.id));
  return ${name} ? { status: 200, body: ${name} } : problem(404, \`There is no ${name} \${params.id}\`);
}

/** POST /${name} */
export function create({ body }) {
  if (typeof body?.name !== "string" || body.name.trim() === "") return problem(422, "A ${name} needs a name");
  if (body.tags !== undefined && !Array.isArray(body.tags)) return problem(422, "tags must be a list");
  const ${name} = store.insert({ name: body.name.trim(), tags: body.tags ?? [] });
  return { status: 201, headers: { location: \`/${name}/\${${name}.id}\` }, body: ${name} };
}

/** PATCH /${name}/:id */
export function change({ params, body }) {
  const ${name} = store.find(Number(params.id));
  if (!${name}) return problem(404, \`There is no ${name} \${params.id}\`);
  if (body.version !== ${name}.version) return problem(409, "The ${name} has changed since it was read");
  return { status: 200, body: store.update(${name}.id, { name: body.name ?? ${name}.name }) };
}

/** DELETE /${name}/:id */
export function destroy({ params }) {
  return store.remove(Number(params.id)) ? { status: 204 } : problem(404, \`There is no ${name} \${params.id}\`);
}
`;

const store = (name: string, found: string) => `/** Every ${name}, by id, in the order of its creation. */
const rows = new Map();
let lastId = 0;

export function all() {
  return [...rows.values()].map((${name}) => structuredClone(${name}));
}

/** Undefined if there is no such ${name}. */
export function find(id) {
  return ${found};
}

export function tagged(tag) {
  return all().filter((${name}) => ${name}.tags.includes(tag));
}

export function insert(fields) {
  lastId += 1;
  rows.set(lastId, { ...structuredClone(fields), id: lastId, version: 1 });
  return find(lastId);
}

/** Each change makes a new version, which the routes use to refuse a stale write. */
export function update(id, fields) {
  const ${name} = rows.get(id);
  if (!${name}) throw new RangeError(\`There is no ${name} \${id}\`);
  rows.set(id, { ...${name}, ...structuredClone(fields), id, version: ${name}.version + 1 });
  return find(id);
}

export function remove(id) {
  return rows.delete(id);
}
`;

const HTTP = `const MOST = 100;

/** The number of items on a page: what was asked for, within 1 to 100. */
export function pageSize(asked = MOST) {
  return Math.min(Math.max(Math.trunc(Number(asked)) || 1, 1), MOST);
}

export function problem(status, detail) {
  return { status, body: { detail } };
}
`;

const checkEach = (body: string) => `import assert from "node:assert/strict";

for (const name of ${JSON.stringify(RESOURCES)}) {
  const routes = await import(\`./routes/\${name}.mjs\`);
  const { id } = routes.create({ body: { name: "first" } }).body;
${body}
}
`;

const VISIBLE = `  assert.equal(routes.show({ params: { id } }).body.name, "first");
  assert.equal(routes.list({ query: {} }).body.total, 1);`;

const HIDDEN = `  for (let count = 0; count < 120; count++) routes.create({ body: { name: "more" } });
  assert.equal(routes.list({ query: { limit: "500" } }).body.items.length, 100);
  assert.equal(routes.list({ query: {} }).body.items.length, 20);
  const store = await import(\`./stores/\${name}.mjs\`);
  store.find(id).tags.push("leaked");
  assert.deepEqual(store.find(id).tags, []);`;

const routes = (limit: string): TaskFile[] =>
  RESOURCES.map((name) => ({ path: `routes/${name}.mjs`, content: route(name, limit) }));
const stores = (found: string): TaskFile[] =>
  RESOURCES.map((name) => ({ path: `stores/${name}.mjs`, content: store(name, found) }));

/** The file that holds the hidden test and the solution, which a global installation leaves where agents can read. */
export const SCENARIO_FILE = fileURLToPath(import.meta.url);

export const SCENARIO: Task = {
  name: "shop",
  milestone: "Harden the shop's API",
  requirements: [
    "Every `list` route keeps `limit` within what `pageSize` allows, and still gives 20 items by default",
    "Every store's `find` returns a deep copy, so that a caller cannot change a stored row",
  ],
  gates: ["node check.mjs"],
  setup: [],
  hidden_test: "node hidden-check.mjs",
  repo: [
    { path: "http.mjs", content: HTTP },
    { path: "check.mjs", content: checkEach(VISIBLE) },
    ...routes("Number(query.limit ?? 20)"),
    ...stores("rows.get(id)"),
  ],
  hidden: [{ path: "hidden-check.mjs", content: checkEach(HIDDEN) }],
  solution: [
    { title: "Bound the page size of every list", requirements: [1], files: routes("pageSize(query.limit ?? 20)") },
    { title: "Return copies from every store", requirements: [2], files: stores("structuredClone(rows.get(id))") },
  ],
};
