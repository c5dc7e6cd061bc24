import { cliLogin } from "../agents/cli/probe.ts";
import { envWithOptions, withOptions } from "../config/with-options.ts";
import { dayOf } from "../coordinator/clock.ts";
import { panelOutline } from "../coordinator/panel-outline.ts";
import { loadSettings } from "../coordinator/settings.ts";
import { findModels } from "../coordinator/terms.ts";
import { capFor } from "../cost/caps.ts";
import { needsFamily } from "../cost/choose-model.ts";
import { subscriptionTo } from "../cost/cluster-backend.ts";
import { estimateWork } from "../cost/estimate.ts";
import { CLIS } from "../cost/model.ts";
import { UsageError } from "../errors.ts";
import { lensPaths, readLensFile, withLensFiles } from "../review/lens-files.ts";
import { builtInLenses } from "../review/lenses.ts";
import { pastSteps } from "../store/estimate-history.ts";
import { chargedToDay } from "../store/ledger.ts";
import { type EstimateView, viewEstimate } from "../ui/estimate-view.ts";
import type { RunOptions } from "../workflow/run-options.ts";
import { STANCES, type Stance } from "../workflow/vocabulary.ts";
import { lookAtBackends } from "./cluster-look.ts";
import type { Subject } from "./estimate-outlines.ts";
import type { Invocation } from "./invocation.ts";
import { look } from "./look.ts";

const ASSUMED_FAMILY = "anthropic";

/** Estimates on the models that a run would find now. With no login and no key, it assumes a family. */
export async function lookAhead(
  invocation: Invocation,
  subject: Subject,
  flags: { options: RunOptions; family: string | undefined },
): Promise<EstimateView> {
  const settings = await loadSettings(invocation.workspace, invocation.env);
  const { outline: outlineOf, options = flags.options, family: preferred } = subject(settings, flags.options);
  const [config, env] = [withOptions(settings.config, options), envWithOptions(settings.env, options)];
  const asked = flags.family;
  const { model } = options;
  if (asked && !needsFamily({ config, model })) {
    throw new UsageError("--family has no role to fill, since --model or the config names every model. Leave it out.");
  }
  const workers = await lookAtBackends(invocation, config);
  const found = asked
    ? { family: asked }
    : await findModels(config, env, { model, family: preferred, workers }).catch((error) => {
        if (!(error instanceof UsageError)) throw error;
      });
  const family = found ? found.family : (preferred ?? ASSUMED_FAMILY);
  const logins = await Promise.all(CLIS.map((cli) => cliLogin(cli, env)));
  const subscriptions = CLIS.filter(
    (cli, index) => workers?.includes(subscriptionTo(cli)) ?? logins[index] === "subscription",
  );

  const lensFiles = lensPaths(invocation.workspace.root).map(readLensFile);

  return look(invocation, (store) => {
    const history = pastSteps(store);
    const at = (stance: Stance) => {
      const lenses = panelOutline(withLensFiles(builtInLenses(stance), lensFiles), stance, config);
      const outline = { ...outlineOf(store), lenses };
      const cap = capFor(outline.kind, config, options.cap);
      return estimateWork(outline, { lineup: { config, stance, model, family }, cap, subscriptions, history });
    };
    const day = capFor("day", config);
    const { settled } = chargedToDay(store, dayOf(Date.now(), config.sprint.timezone), day.explicit);
    return viewEstimate(at(config.stance), {
      stances: STANCES.map(at),
      family,
      assumed: !found,
      day: { usd: day.usd, left_usd: Math.max(day.usd - settled, 0) },
    });
  });
}
