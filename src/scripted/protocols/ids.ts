import { createHash, randomBytes } from "node:crypto";

export function newId(prefix: string): string {
  return prefix + randomBytes(12).toString("hex");
}

/** Stands in for a provider's signature. It is valid base64, as theirs are, and needs no state to be checked. */
export function sign(text: string): string {
  return createHash("sha256").update(text).digest("base64url").replace(/[-_]/g, "A").slice(0, 40);
}

/** A signature that carries its own proof, for providers whose signatures cover nothing that the client can see. */
export function newSeal(): string {
  const nonce = newId("");
  return nonce + sign(nonce);
}

export function isSeal(seal: string): boolean {
  return seal.slice(24) === sign(seal.slice(0, 24));
}
