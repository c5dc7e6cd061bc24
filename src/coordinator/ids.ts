import { randomInt } from "node:crypto";
import { findItem } from "../store/backlog.ts";
import type { Store } from "../store/database.ts";
import { findWork } from "../store/work.ts";

/** No letter that can be mistaken for a digit, since people read these out and type them on phones. */
const ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz";

/** Random, not counted, because branch names hold it and two workspaces may serve one repository. */
export function newId(store: Store, prefix: string): string {
  const id = `${prefix}-${Array.from({ length: 6 }, () => ALPHABET[randomInt(ALPHABET.length)]).join("")}`;
  return findWork(store, id) || findItem(store, id) ? newId(store, prefix) : id;
}
