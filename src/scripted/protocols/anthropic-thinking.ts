import { createHash } from "node:crypto";
import type { Block } from "../protocol.ts";
import { invalid } from "../refusal.ts";
import { traitsOf } from "./anthropic-models.ts";
import type { AnthropicRequest } from "./anthropic-request.ts";
import { sign } from "./ids.ts";

/**
 * Checks the thinking blocks of a request, and signs the next one. A signature covers the block's text, all else that
 * preceded it, and the thinking block before it, so the oldest blocks may be left out but none between others.
 */
export function checkThinking(request: AnthropicRequest, blocks: Block[]) {
  const { bindsThinking } = traitsOf(request.model);
  const history = createHash("sha256");
  const prefixSoFar = () => sign(history.copy().digest("hex"));
  const kept: Block[] = [];
  const dropped: Block[] = [];
  let previous: string | undefined;

  for (const block of blocks) {
    const { role, kind, id, text, path, signature } = block;
    if (kind !== "reasoning") {
      if (bindsThinking && path !== "tool_choice") history.update(`${role} ${kind} ${id} ${text.length} `).update(text);
      kept.push(block);
      continue;
    }
    if (signature === undefined) throw invalid(`${path}.thinking.signature: Field required`);
    const [ofText, ofPrefix, ofPrevious, check, ...rest] = signature.match(/.{1,40}/g) ?? [];
    const problem = `${path}: Invalid \`signature\` in \`thinking\` block`;
    if (ofText !== sign(text) || check !== sign(`${ofText}${ofPrefix}${ofPrevious}`) || rest.length > 0) {
      throw invalid(problem);
    }
    const isBound = ofPrefix === prefixSoFar() && (previous === undefined || ofPrevious === sign(previous));
    if (!bindsThinking || (isBound && dropped.length === 0)) {
      kept.push(block);
      previous = signature;
    } else if (request.thinking?.block_binding?.prefix_mismatch_behavior === "drop_block") {
      dropped.push(block);
    } else {
      throw invalid(
        `${problem}. The block is bound to a different conversation. Remove the block, or set \`thinking.block_binding.prefix_mismatch_behavior\` to "drop_block".`,
      );
    }
  }

  function signNext(text: string): string {
    const claims = sign(text) + prefixSoFar() + sign(previous ?? "");
    return claims + sign(claims);
  }
  return { kept, dropped, signNext };
}
