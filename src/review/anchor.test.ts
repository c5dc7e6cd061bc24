import { expect, it } from "vitest";
import { anchor } from "./anchor.ts";
import { parseDiff } from "./parse-diff.ts";

const [file] = parseDiff(`--- a/x.js
+++ b/x.js
@@ -10,4 +10,8 @@
 start();
-checkOwner(user);
+if (a)   retry(request);
+  return null;
+if (b)
+  return null;
+-x;
 finish();
 start();
`);

it.each([
  ["if (a) retry(request);", { line: 11 }],
  ["+if (a) retry(request);", { line: 11 }],
  ["`retry(request)`", { line: 11 }],
  ["finish();", { line: 16 }],
  ["-x;", { line: 15 }],
  ["checkOwner(user);", { oldLine: 11 }],
  ["return null;\nif (b)", { line: 12 }],
  ["return null;", {}],
  ["start();", {}],
  ["(a)", {}],
  ["a line that is not there", {}],
  ["", {}],
])("anchors %j at %j", (quote, place) => expect(anchor(file, quote)).toEqual(place));
