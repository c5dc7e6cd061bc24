import type { ProfileSettings } from "./profiles.ts";

export const DEFAULT_PROFILE = "mvp-team";

export const BUILT_IN_PROFILES: Record<string, ProfileSettings> = {
  [DEFAULT_PROFILE]: {
    description: "The smallest version that works, tested and reviewed.",
    agents: [
      { type: "pm", config: { focus: "the smallest product that meets the prompt" } },
      { type: "engineer" },
      { type: "architect", config: { focus: ["simplicity", "maintainability"] } },
    ],
    workflow: { rounds: 3, quality_gates: ["code_review", "basic_testing"] },
  },
  "full-stack": {
    description: "A whole application, with QA's evidence for each requirement.",
    agents: [
      { type: "pm", config: { focus: "complete features, from end to end", progress_tracking: true } },
      { type: "engineer" },
      { type: "architect", config: { focus: ["clear interfaces", "error handling", "maintainability"] } },
      { type: "qa", config: { focus: ["edge cases", "the paths that users take"] } },
    ],
    workflow: { rounds: 5, quality_gates: ["code_review", "comprehensive_testing"] },
  },
  "research-team": {
    description: "A prototype that answers a question. It needs no tests.",
    agents: [
      { type: "pm", config: { focus: "the question that the prototype must answer" } },
      {
        type: "engineer",
        persona:
          "You are exploring. Try the quickest experiment that could settle the question, compare approaches where that is cheap, and write what you tried, measured and concluded in the README. Test only what the conclusion rests on.",
      },
    ],
  },
};
