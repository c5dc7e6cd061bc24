/** Which files the test guard protects. Patterns see the path from the root. */

export const testFile = [
  /(^|\/)(tests?|specs?|__tests__|__mocks__|e2e|integration[-_]tests?)\//i,
  /[._-](test|spec|cy|test-d)s?\.\w+$/,
  /(^|\/)(tests?|test[-_.][^/]*)\.\w+$/,
  /[a-z](Tests?|Spec)\.(java|kt|scala|cs|swift|php)$/,
];

/** Data that tests read or compare with. Whatever its ending, it is not run as a test. */
export const testData = /(^|\/)(_*(fixtures?|snapshots)_*|testdata|test[-_]data|goldens?)\/|\.(snap|snapshot|golden)$/i;

/** Prose, specifications and CI workflows, which only look like tests by their place or name. */
export const prose =
  /(^|\/)(README|CHANGELOG)[^/]*$|^docs?\/.*\.(md|rst)$|^\.github\/|(^specs?\/.*|spec)\.(md|rst|ya?ml|json)$/i;

/** Any change to one of these counts, and so does a new one. */
export const runnerConfig = [
  /(^|\/)(jest|vitest|vite|ava|playwright|cypress|karma|wdio|babel|nyc|web-test-runner)\.(config|conf|workspace|setup)\b[^/]*$/,
  /(^|\/)(\.(mocharc|taprc|nycrc|c8rc|babelrc|swcrc)[^/]*|mocha\.opts|jasmine\.json|node\.config\.json|(turbo|nx|lerna)\.json)$/,
  /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|bunfig\.toml|node_modules\/.*)$|^patches\//,
  /(^|\/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|\.coveragerc|(site|user)customize\.py)$/,
  // `python -m` would run these in place of the real runner.
  /^(src\/)?(pytest|unittest)(\.py$|\/)/,
  /(^|\/)(\.cargo\/config(\.toml)?|nextest\.toml|go\.work|\.rspec|phpunit\.xml(\.dist)?)$/,
  /(^|\/)((GNUm|M|m)akefile|[Jj]ustfile|Taskfile\.ya?ml|[^/]*\.mk)$/,
];

/** The config of a checker, which counts only if a gate runs that checker. */
export const checkerConfig: Record<string, RegExp> = {
  tsc: /(^|\/)tsconfig[^/]*\.json$/,
  eslint: /(^|\/)(\.eslintrc[^/]*|\.eslintignore|eslint\.config\.\w+)$/,
  biome: /(^|\/)biome\.jsonc?$/,
  prettier: /(^|\/)\.prettierignore$/,
  ruff: /(^|\/)\.?ruff\.toml$/,
  mypy: /(^|\/)\.?mypy\.ini$/,
  flake8: /(^|\/)\.flake8$/,
  clippy: /(^|\/)\.?clippy\.toml$/,
  "golangci-lint": /(^|\/)\.golangci\.\w+$/,
};

/** Keys of package.json that configure a runner. */
export const runnerKeys = /^(jest|vitest|mocha|ava|tap|nyc|c8|jasmine|babel|wireit|config)$/;

/** A dependency that comes from somewhere other than the registry's package of that name. */
export const redirected = /^(file:|link:|portal:|patch:|npm:|git|https?:|\.{0,2}\/)/;

/** Files that hold dependencies as well as runner config, and the lines in them that are the latter. */
export const mixedConfig: { file: RegExp; isGuarded(section: string, line: string): boolean }[] = [
  {
    file: /(^|\/)(pyproject\.toml|setup\.cfg)$/,
    isGuarded: (section, line) =>
      /^\[+(tool[.:])?(pytest|coverage|tox|poe|hatch\.envs\..*scripts|pdm\.scripts)\b|pytest11/.test(section) ||
      /^(tool\.)?pytest\.\w/.test(line),
  },
  {
    file: /(^|\/)Cargo\.toml$/,
    isGuarded: (section, line) =>
      /^((auto|doc)?tests?|harness|required-features|default-members|debug-assertions|overflow-checks)\s*=/.test(
        line,
      ) ||
      (section === "[workspace]" && /^exclude\s*=/.test(line)),
  },
];
