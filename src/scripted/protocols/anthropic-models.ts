/** The shortest prefix that each model caches. The first match counts. */
const CACHE_MINIMUMS: [model: RegExp, tokens: number][] = [
  [/opus-4-[56]|haiku-4-5/, 4096],
  [/opus-4-7|3(-5)?-haiku/, 2048],
  [/opus-5|fable-5|(sonnet|haiku)-5-[5-9]/, 512],
];

const MOST_OUTPUT: [model: RegExp, tokens: number][] = [
  [/opus-4-(1|\d{8})/, 32_000],
  [/-4-(5|\d{8})/, 64_000],
];

export function traitsOf(model: string) {
  const alwaysThinks = /(sonnet|opus)-5-[5-9]|fable-5-[1-9]/.test(model);
  const adaptiveOnly = /opus-4-[78]|(sonnet|opus|fable)-5|haiku-5-[5-9]/.test(model);
  return {
    mostOutput: MOST_OUTPUT.find(([pattern]) => pattern.test(model))?.[1] ?? 128_000,
    cacheMinimum: CACHE_MINIMUMS.find(([pattern]) => pattern.test(model))?.[1] ?? 1024,
    /** Its thinking blocks are valid only while all that precedes them is unchanged. */
    bindsThinking: alwaysThinks,
    refusesForcedTools: alwaysThinks,
    refusesBudget: adaptiveOnly,
    refusesTemperature: adaptiveOnly,
    refusesNoThinking: alwaysThinks || /fable-5/.test(model),
    refusesAdaptive: /claude-3|-4(-[015]|-\d{8})/.test(model),
    refusesPrefill: adaptiveOnly || /-4-6/.test(model),
  };
}
