import { describe } from "vitest";
import { supervisionTests } from "../../test/support/supervision.ts";

describe("with the sandbox on", () => supervisionTests({ enabled: true }));
