import { Box, renderToString, Text } from "ink";
import { Fragment } from "react";
import type { FeedEntry } from "../live/feed.ts";
import type { LiveView } from "../live/live.ts";
import { Row, Who } from "./marks.tsx";
import { type Drawing, type Line, workLines } from "./work-rows.tsx";

/** Steps and notices are printed above the frame, so its feed leaves them out. */
const IN_FEED: FeedEntry["kind"][] = ["file", "tool", "message"];
const FEED_RANK = 6;
const MARK_COLOURS: Record<string, string> = { "✓ ": "green", "✗ ": "red", "! ": "yellow" };

/** The live part of the terminal view, within `rows` lines. `idle` is shown while nothing runs. */
export function frameOf(view: LiveView, drawing: Drawing & { rows: number; idle?: string }): string {
  const { rows, idle, settings } = drawing;
  // Some terminals wrap as soon as the last column is written.
  const columns = Math.max(drawing.columns - 1, 10);
  const rule = (rank: number): Line => ({ rank, element: <Text dimColor>{"─".repeat(columns)}</Text> });
  const entries = view.feed.filter(({ kind }) => IN_FEED.includes(kind)).slice(-Math.max(Math.floor(rows / 4), 1));
  const feed = entries.map((entry, index) => ({
    rank: FEED_RANK + 1 - (index + 1) / entries.length,
    element: feedRow(entry, settings.highlight_file_operations),
  }));
  const lines = view.works.flatMap((work) => [rule(3), ...workLines(work, drawing)]);
  if (lines.length > 0 && feed.length > 0) lines.push(rule(FEED_RANK), ...feed);
  if (lines.length === 0 && idle)
    lines.push({
      rank: 0,
      element: (
        <Text dimColor wrap="truncate">
          {idle}
        </Text>
      ),
    });
  const kept = new Set(lines.toSorted((a, b) => a.rank - b.rank).slice(0, Math.max(rows, 0)));
  if (kept.size === 0) return "";
  const shown = lines.map((line, key) => ({ ...line, key, fits: kept.has(line) })).filter(({ fits }) => fits);
  return renderToString(
    <Box flexDirection="column" width={columns}>
      {shown.map(({ key, element }) => (
        <Fragment key={key}>{element}</Fragment>
      ))}
    </Box>,
    { columns },
  );
}

/** A line for the scrollback. One that starts with a mark has it in colour, and is wrapped between words. */
export function markedLine(text: string, columns: number): string {
  const colour = MARK_COLOURS[text.slice(0, 2)];
  if (!colour) return text;
  return renderToString(
    <Box>
      <Box width={2} flexShrink={0}>
        <Text color={colour}>{text[0]}</Text>
      </Box>
      <Text>{text.slice(2)}</Text>
    </Box>,
    { columns },
  );
}

function feedRow({ who, kind, verb, text }: FeedEntry, highlight: boolean) {
  const marked = kind === "file" && highlight;
  return (
    <Row label={<Who name={who} dim />}>
      <Text color={marked ? "yellow" : undefined} dimColor={!marked} italic={kind === "message"}>
        {`${verb} ${text}`.trim()}
      </Text>
    </Row>
  );
}
