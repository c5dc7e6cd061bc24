import { type Child, h } from "./dom.ts";
import { empty } from "./parts.ts";
import type { State } from "./state.ts";

const TABS = { "": "Overview", board: "Board", work: "Work", spend: "Spend" };
const WRITERS = { daemon: "Daemon running", command: "Command running" };

export function shell(state: State, section: string, address: string, content: Child): Child[] {
  const tabs = Object.entries(TABS).map(([name, label]) =>
    h("a", { href: `#/${name}`, "aria-current": name === section && "page" }, label),
  );
  const skip = () => document.querySelector("main")?.focus();
  return [
    h("button.skip", { type: "button", onclick: skip }, "Skip to the content"),
    h(
      "header.top",
      h("a.brand", { href: "#/" }, h("img", { src: "icon.svg", alt: "", width: 24, height: 24 }), "Tightship"),
      h("nav", { "aria-label": "Sections" }, tabs),
      connection(state),
      themeSwitch(state),
    ),
    state.connection === "lost" &&
      h(
        "p.banner",
        { role: "alert" },
        "Tightship no longer serves this page. For a new link, run ",
        h("code", "tightship dashboard"),
      ),
    h(
      "main",
      { tabindex: -1 },
      state.connection === "refused"
        ? empty(
            "This page needs its link",
            "Each link lasts as long as the process that serves it. Get one with:",
            "tightship dashboard",
          )
        : h("div.stack", { key: address.split("?")[0] }, content),
    ),
  ];
}

function connection({ connection, pulse: { writer } }: State) {
  const labels = { connecting: "Connecting", lost: "Offline", refused: "No access" };
  const label = connection === "live" ? (writer ? WRITERS[writer] : "No daemon") : labels[connection];
  return h(`span.connection.${connection === "live" && writer ? "on" : connection}`, { role: "status" }, label);
}

/** The system's theme applies until the reader picks one. */
function themeSwitch({ redraw }: State) {
  const theme = localStorage.getItem("theme");
  document.documentElement.style.colorScheme = theme ?? "";
  const dark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const onclick = () => {
    localStorage.setItem("theme", dark ? "light" : "dark");
    redraw();
  };
  const label = `Use the ${dark ? "light" : "dark"} theme`;
  return h("button.theme", { type: "button", onclick, "aria-label": label, title: label });
}
