import type { Scalar } from "yaml";
import type { Shape } from "./shape.ts";

const NUMBER = /^[+-]?(\d+(_\d+)*(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/**
 * Reads what was typed as the type that the key expects. YAML's own guess would round a Discord id, turn the
 * sprint id 1.10 into 1.1, and leave "5" as text. What does not fit stays text, for the schema to refuse.
 */
export function readScalar(node: Scalar, shape: Shape): unknown {
  const typed = node.source ?? "";
  const word = typed.trim().toLowerCase();
  if (shape.enum) return shape.enum.find((choice) => String(choice).toLowerCase() === word) ?? typed;
  switch (shape.type) {
    case "boolean":
      if (["true", "yes", "on"].includes(word)) return true;
      return ["false", "no", "off"].includes(word) ? false : typed;
    case "integer":
    case "number": {
      const digits = shape.usd ? word.replace(/^\$ ?/, "") : word;
      return NUMBER.test(digits) ? Number(digits.replaceAll("_", "")) : typed;
    }
    case undefined:
      return Number.isInteger(node.value) && !Number.isSafeInteger(node.value) ? typed : node.value;
    default:
      return typed;
  }
}
