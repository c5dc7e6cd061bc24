interface Rule {
  needs: string[];
  recipe: string[];
}

/** A Makefile's rules by target, as written: variables and patterns are not expanded. */
export function makeRules(makefile: string): Map<string, Rule> {
  const rules = new Map<string, Rule>();
  let current: Rule[] = [];
  for (const line of makefile.replace(/\\\r?\n/g, " ").split("\n")) {
    if (line.startsWith("\t")) for (const rule of current) rule.recipe.push(line);
    const [, targets, needs = "", recipe = ""] = /^([^\s#:=][^#:=]*):+(?![:=])([^;#]*);?(.*)/.exec(line) ?? [];
    if (!targets) continue;
    current = (targets.match(/\S+/g) ?? []).map((target) => {
      const rule = rules.getOrInsert(target, { needs: [], recipe: [] });
      rule.needs.push(...(needs.match(/\S+/g) ?? []));
      rule.recipe.push(recipe);
      return rule;
    });
  }
  return rules;
}

/** The commands that making these targets can run. With none that is known, those of the first target. */
export function recipesFor(makefile: string, targets: readonly string[]): string[] {
  const rules = makeRules(makefile);
  const known = targets.filter((target) => rules.has(target));
  const wanted = new Set(known.length > 0 ? known : [...rules.keys()].filter((name) => name[0] !== ".").slice(0, 1));
  for (const target of wanted) for (const need of rules.get(target)?.needs ?? []) wanted.add(need);
  const recipes = [...wanted].flatMap((target) => rules.get(target)?.recipe ?? []);
  return recipes.map((recipe) => recipe.replaceAll("$(MAKE)", "make"));
}
