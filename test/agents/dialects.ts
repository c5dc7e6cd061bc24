import { FAMILIES } from "../../src/cost/families.ts";
import { tool } from "../../src/scripted/by-step.ts";

const result = (fields) => ({ summary: "Done.", outcome: "advance", ...fields });
const asText = (fields = {}) => ({ text: JSON.stringify(result(fields)) });
const marked = (mark, text) => text.replace(/^/gm, mark);

/** codex's current models reach their tools through a script. */
const patch = (body) =>
  tool("exec", `text(await tools.apply_patch(${JSON.stringify(`*** Begin Patch\n${body}\n*** End Patch`)}))`);
const exec = (cmd) =>
  tool("exec", `text((await tools.exec_command(${JSON.stringify({ cmd, yield_time_ms: 30_000 })})).output)`);

/** The default model on each CLI, and the answers with which it uses that CLI's own tools. */
export const DIALECTS = {
  codex: {
    model: FAMILIES.codex.mid,
    shell: exec,
    read: (path) => exec(`cat ${path}`),
    write: (path, text) => patch(`*** Add File: ${path}\n${marked("+", text)}`),
    edit: (path, old, text) => patch(`*** Update File: ${path}\n@@\n${marked("-", old)}\n${marked("+", text)}`),
    submit: asText,
  },
  claude: {
    model: FAMILIES.claude.mid,
    shell: (command) => tool("Bash", { command }),
    read: (file_path) => tool("Read", { file_path }),
    write: (file_path, text) => tool("Write", { file_path, content: `${text}\n` }),
    edit: (file_path, old_string, new_string) => tool("Edit", { file_path, old_string, new_string }),
    submit: (fields = {}) => tool("StructuredOutput", result(fields)),
  },
  gemini: {
    model: FAMILIES.gemini.mid,
    shell: (command) => tool("run_shell_command", { command }),
    read: (file_path) => tool("read_file", { file_path }),
    write: (file_path, text) => tool("write_file", { file_path, content: `${text}\n` }),
    edit: (file_path, old_string, new_string) =>
      tool("replace", { file_path, instruction: "Edit it.", old_string, new_string }),
    submit: asText,
  },
};
