import { requireWork } from "../store/work.ts";
import { viewWork, type WorkView } from "../ui/work-view.ts";
import type { Invocation } from "./invocation.ts";
import { look } from "./look.ts";

export function lookAtWork(invocation: Invocation, id: string): Promise<WorkView> {
  return look(invocation, (store, writer) => viewWork(store, requireWork(store, id), writer?.active ?? []));
}
