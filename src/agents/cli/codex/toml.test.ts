import fc from "fast-check";
import { expect, it } from "vitest";
import { inlineToml, parseToml } from "./toml.ts";

it("reads a config as people write it", () => {
  const text = `# comment
model = "a # b" # comment
notify = [
  'C:\\new', # comment
  "\\u00e9\\t",
]
note = """
[not.a.table]
say "hi"\\
   there"""
since = 2026-01-02 03:04:05Z
[projects."/home/a b"]
trust.level = true
[[hooks.Stop]]
[[hooks.Stop.hooks]]
timeout = 1_000
[[hooks.Stop]]
[model_providers . mine]
http_headers = { "x-a" = "1", b = '''2''' }
`;
  for (const saved of [text, text.replaceAll("\n", "\r\n")]) {
    expect(parseToml(saved)).toEqual({
      model: "a # b",
      notify: ["C:\\new", "é\t"],
      note: expect.stringMatching(/^\[not\.a\.table]\r?\nsay "hi"there$/),
      since: "2026-01-02 03:04:05Z",
      projects: { "/home/a b": { trust: { level: true } } },
      hooks: { Stop: [{ hooks: [{ timeout: 1_000 }] }, {}] },
      model_providers: { mine: { http_headers: { "x-a": "1", b: "2" } } },
    });
  }
});

it.each(["a = 1\nb = [1", 'a = 1\nb = "open', "a = 1\n[b", "a = 1\nb"])(
  "names the line that is wrong in %j",
  (text) => {
    expect(() => parseToml(text)).toThrow("Line 2 is not valid TOML.");
  },
);

it("reads back whatever it writes", () => {
  const text = fc.string({ unit: "binary" });
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      ...[text, fc.integer(), fc.boolean(), fc.array(tie("value")), fc.dictionary(text, tie("value"))],
    ),
  }));
  const property = fc.property(value, (written) => {
    expect(parseToml(`key = ${inlineToml(written)}`).key).toEqual(written);
  });
  fc.assert(property, { seed: 1 });
});
