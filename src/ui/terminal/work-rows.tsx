import { Text } from "ink";
import type { ReactElement } from "react";
import type { DisplaySettings } from "../../config/sections/display.ts";
import { formatUsd } from "../../cost/caps.ts";
import { formatSpend } from "../../cost/spend.ts";
import { plural } from "../../plural.ts";
import { percent, shortModel, stopwatch, tokenCount } from "../live/figures.ts";
import type { LiveAgent, LiveWork } from "../live/live.ts";
import type { Station } from "../live/stations.ts";
import { Bar, MIDDLE_STARTS, Row, Spinner, Who } from "./marks.tsx";

export interface Drawing {
  settings: DisplaySettings;
  columns: number;
  now: number;
  tick: number;
}

/** When the window is short, the lines with the highest `rank` go first. */
export interface Line {
  rank: number;
  element: ReactElement;
}

const BAR_WIDTH = 16;

const STATION_STYLES = {
  pending: { mark: "○", dimColor: true },
  active: { mark: "●", color: "cyan", bold: true },
  passed: { mark: "✓", color: "green" },
  failed: { mark: "✗", color: "red" },
};

export function workLines(work: LiveWork, drawing: Drawing): Line[] {
  const { settings, now } = drawing;
  const line = (rank: number, element: ReactElement) => ({ rank, element });
  const todos = work.todos.length > 1 ? work.todos : [];
  const rankOf = ({ stage }: { stage: string }) => (stage === "done" ? 9 : stage === "waiting" ? 8 : 5);
  return [
    line(0, heading(work, now)),
    ...(work.stations.length > 0 ? [line(3, pipeline(work.stations, drawing))] : []),
    ...work.agents.map((agent) => line(2, agentRow(agent, todos.length > 0, drawing))),
    ...(work.resting.length > 0 ? [line(7, dimRow("  idle", work.resting.join(", ")))] : []),
    ...(work.progress ? [line(3, progressRow(work.progress))] : []),
    ...todos.map((todo) => line(rankOf(todo), todoRow(todo))),
    line(1, spendRow(work, drawing)),
    ...(settings.show_token_usage && work.tokens ? [line(4, tokenRow(work.tokens))] : []),
    ...(settings.show_detailed_metrics ? [line(4, metricsRow(work))] : []),
  ];
}

function heading(work: LiveWork, now: number) {
  return (
    <Row end={`${work.id}  ${stopwatch(now - work.started_at)}`}>
      <Text bold>{work.title}</Text>
    </Row>
  );
}

/** In a narrow window, only the stations that are active keep their names. */
function pipeline(stations: Station[], { columns }: Drawing) {
  const roomy = stations.reduce((width, { name }) => width + name.length + 4, 0) <= columns;
  return (
    <Row>
      {stations.map(({ name, state }) => {
        const { mark, ...style } = STATION_STYLES[state];
        return (
          <Text key={name} {...style}>
            {roomy || state === "active" ? `${mark} ${name}  ` : `${mark} `}
          </Text>
        );
      })}
    </Row>
  );
}

function agentRow(agent: LiveAgent, numbered: boolean, { columns, now, tick }: Drawing) {
  const { who, step, todo, model, since, action } = agent;
  const label = (
    <>
      <Spinner tick={tick} /> <Who name={who} />
    </>
  );
  return (
    <Row label={label} end={`${model && columns >= 80 ? `${shortModel(model)}  ` : ""}${stopwatch(now - since)}`}>
      {numbered && todo !== null && <Text dimColor>#{todo} </Text>}
      {action ? `${action.verb} ${action.text}`.trim() : step.replaceAll("_", " ")}
    </Row>
  );
}

function dimRow(label: string, text: string) {
  return (
    <Row label={<Text dimColor>{label}</Text>}>
      <Text dimColor>{text}</Text>
    </Row>
  );
}

function progressRow({ done, total, unit }: NonNullable<LiveWork["progress"]>) {
  return (
    <Row label={<Text dimColor>{unit}</Text>}>
      <Bar share={done / total} width={BAR_WIDTH} colour="green" /> {done} of {total}
    </Row>
  );
}

function todoRow({ number, title, stage, blocked }: LiveWork["todos"][number]) {
  const state = blocked ? "failed" : stage === "done" ? "passed" : stage === "waiting" ? "pending" : "active";
  const { mark, ...style } = STATION_STYLES[state];
  return (
    <Row label="" end={blocked ? "blocked" : stage.replace("_", " ")}>
      <Text {...style}>{mark}</Text> #{number} {title}
    </Row>
  );
}

/** The bar gives way to the figures. */
function spendRow({ spend, cap_usd }: LiveWork, { columns }: Drawing) {
  const share = cap_usd ? (spend.usd + spend.heldUsd) / cap_usd : 0;
  const [spent, cap] = [formatSpend(spend), cap_usd === null ? "" : ` of ${formatUsd(cap_usd)}`];
  const width = Math.min(columns - MIDDLE_STARTS - spent.length - cap.length - 2, BAR_WIDTH);
  return (
    <Row label={<Text dimColor>spend</Text>}>
      {cap_usd !== null && width >= 4 && (
        <>
          <Bar share={share} width={width} colour={share >= 0.8 ? "yellow" : "cyan"} />{" "}
        </>
      )}
      <Text bold>{spent}</Text>
      {cap}
    </Row>
  );
}

function tokenRow({ input, output, cache_hit_rate }: NonNullable<LiveWork["tokens"]>) {
  return (
    <Row label={<Text dimColor>tokens</Text>}>
      {tokenCount(input)} in, {tokenCount(output)} out, {percent(cache_hit_rate)} cached
    </Row>
  );
}

function metricsRow({ spend, seen }: LiveWork) {
  const counts = [plural(spend.calls, "call"), plural(seen.tools, "tool use"), plural(seen.files, "file change")];
  return <Row label={<Text dimColor>so far</Text>}>{counts.join(", ")}</Row>;
}
