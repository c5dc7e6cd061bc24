const COLOURS = ["#151d26", "#f3857f", "#58c98a", "#e8b24e", "#7aa7f5", "#cf9bf0", "#56bfe0", "#e3eaf0"];
const WEIGHTS = { 1: { "font-weight": 700 }, 2: { opacity: 0.6 }, 3: { "font-style": "italic" } };

/** A page that shows a captured terminal screen, with its colours. */
export function terminalPage(screen: string): string {
  let style = {};
  const [first = "", ...runs] = screen.replaceAll("&", "&amp;").replaceAll("<", "&lt;").split("\x1b[");
  const spans = runs.map((run) => {
    const end = run.indexOf("m");
    for (const code of run.slice(0, end).split(";").map(Number))
      style =
        code === 0
          ? {}
          : { ...style, ...WEIGHTS[code], ...(code >= 30 && code < 40 && { color: COLOURS[code - 30] ?? "inherit" }) };
    const css = Object.entries(style).map(([name, value]) => `${name}:${value}`);
    return `<span style="${css.join(";")}">${run.slice(end + 1)}</span>`;
  });
  const frame = `width:100ch;padding:20px 24px;border-radius:10px;background:${COLOURS[0]};color:${COLOURS[7]}`;
  return `<pre style="${frame};font:14px/1.4 'DejaVu Sans Mono',monospace">${first}${spans.join("")}</pre>`;
}
