import { Box, Text } from "ink";
import type { ReactNode } from "react";

const SPINNER = [..."⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"];
const [INDENT, LABEL_WIDTH] = [2, 14];
export const MIDDLE_STARTS = INDENT + LABEL_WIDTH;
const ROLE_COLOURS: Record<string, string> = {
  research: "blue",
  planner: "magenta",
  pm: "magenta",
  designer: "yellow",
  architect: "blue",
  developer: "cyan",
  qa: "green",
  runtime: "white",
};

export function Spinner({ tick }: { tick: number }) {
  return <Text color="cyan">{SPINNER[tick % SPINNER.length]}</Text>;
}

export function Who({ name, dim = false }: { name: string; dim?: boolean }) {
  return (
    <Text color={ROLE_COLOURS[name] ?? "cyan"} bold={!dim} dimColor={dim}>
      {name}
    </Text>
  );
}

/** The filled part differs in shape as well as in colour, and anything above zero shows. */
export function Bar({ share, width, colour }: { share: number; width: number; colour: string }) {
  const filled = Math.min(Math.max(Math.round(share * width), share > 0 ? 1 : 0), width);
  return (
    <Text>
      <Text color={colour}>{"━".repeat(filled)}</Text>
      <Text dimColor>{"─".repeat(width - filled)}</Text>
    </Text>
  );
}

/** Exactly one line: a fixed label, a middle that is cut to fit, and an end. */
export function Row({ label, end, children }: { label?: ReactNode; end?: ReactNode; children?: ReactNode }) {
  return (
    <Box height={1} overflow="hidden" paddingLeft={INDENT}>
      {label !== undefined && (
        <Box width={LABEL_WIDTH} flexShrink={0} paddingRight={1}>
          <Text wrap="truncate">{label}</Text>
        </Box>
      )}
      <Box flexGrow={1} flexBasis={0} minWidth={1}>
        <Text wrap="truncate">{children}</Text>
      </Box>
      {end && (
        <Box flexShrink={0} paddingLeft={2}>
          <Text dimColor>{end}</Text>
        </Box>
      )}
    </Box>
  );
}
