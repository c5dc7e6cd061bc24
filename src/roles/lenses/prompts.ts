export { default as arbiter } from "./arbiter.md";
export { default as correctness } from "./correctness.md";
export { default as coverage } from "./coverage.md";
export { default as description } from "./description.md";
export { default as panel } from "./panel.md";
export { default as security } from "./security.md";
