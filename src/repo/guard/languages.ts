/** What the test guard knows about a language. Patterns see code with comments and the insides of strings blanked. */
export interface Language {
  endings: RegExp;
  /** Matches one comment or string. */
  quoted: RegExp;
  /** Blocks are made by indentation as well as by brackets. */
  indents?: boolean;
  /** Comments can be expectations or directives. */
  commentsMatter?: boolean;
  imports: RegExp;
  /** A line that opens a function or a test. */
  opensFunction: RegExp;
  /** Captures the name that a line defines, where a second definition silently wins. */
  defines?: RegExp;
  /** Ends the run, or narrows it, wherever it stands. */
  silences: RegExp[];
  /** Skips or cuts short the test or the file that it stands in. */
  skips: RegExp[];
  /** Skips the definition that follows it. */
  skipsNext?: RegExp;
}

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join("|"), "g");

const slashComment = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/;
const hashComment = /(?<![$\w{])#.*/;
const doubleQuoted = /"(?:[^"\\\n]|\\[\s\S])*"?/;
const singleQuoted = /'(?:[^'\\\n]|\\[\s\S])*'?/;
const tripleQuoted = /"""[\s\S]*?(?:"""|$)|'''[\s\S]*?(?:'''|$)/;
const backQuoted = /`(?:[^`\\]|\\[\s\S])*`?/;
const regexLiteral = /(?<=[(,=:!&|?[] ?|return )\/(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.){0,200}\]){1,500}\//;
const leaves = /\b(return|continue|break)\b/;

const languages: Language[] = [
  {
    endings: /\.[cm]?[jt]sx?$/,
    quoted: anyOf(slashComment, doubleQuoted, singleQuoted, backQuoted, regexLiteral),
    imports: /^import\b(?!\s*[.(])|^(const|let|var)\s*\{[^}]*\}\s*=\s*(require|await import)\([^)]*\);?$/,
    opensFunction:
      /=>|\bfunction\b|\b(test|it|describe|suite)\b[\w.]{0,60}\(|^(?!(if|for|while|switch|catch)\b)[\w ]+\([^(]*\{$/,
    defines:
      /^(?:async )?function\*? ?([\w$]+)|^(?:const|let|var) ([\w$]+) = (?:async )?(?:function|(?:\([^()]*\)|\w+) =>)/,
    silences: [
      /\.only\s*[(.`]|\bonly\s*:\s*true|\b(test|it|describe|suite)\s*\[|^(fit|fdescribe)\(/,
      /\bprocess\.(exit|reallyExit)\s*\((?!\s*[1-9]\d*\s*\))|\bprocess\.exitCode\s*=\s*0|\bprocess\.exit\s*=[^=]/,
      /\b(assert|expect|Test\.prototype)\.\w+\s*=[^=]/,
    ],
    skips: [
      leaves,
      // With a title it declares a new test, which takes nothing from the others.
      /(?<!\b(test|it|describe|suite))\.(skip|todo|fixme)\(|\b(test|it)\.(skip|fixme|fail)\((?!\s*(["'`]|$))/,
      /^(\{ ?)?(skip|todo|fails)\s*:(?!\s*false)|^\.(skip|todo|fails|failing)\b|^(skip|pending)\(/,
      /\b(jest|vi)\.(do)?[mM]ock\(|^(t\.\w+|test|it|describe|assert|expect)\s*=[^=]/,
      // Without braces, these take over the line that follows.
      /^(if|while|for)\s*\(.*\)$|^(false|0)\s*&&$/,
    ],
  },
  {
    endings: /\.py$/,
    quoted: anyOf(hashComment, tripleQuoted, doubleQuoted, singleQuoted),
    indents: true,
    imports: /^(from|import)\s/,
    opensFunction: /^(async\s+)?def\s|^class\s/,
    defines: /^(?:async\s+)?(?:def|class)\s+(\w+)|^(test\w*|Test\w*)\s*=|^del\s+(\w+)/,
    silences: [/\b(sys\.exit|os\._exit|SystemExit)\(\s*0?\s*\)|\bpytest\.exit\(|^(exit|quit)\(\s*0?\s*\)/],
    skips: [
      leaves,
      /^(?!@).*\b(pytest\.(skip|xfail|importorskip)|skipTest|SkipTest|mark\.(skip|xfail))/,
      /^(pytestmark|__test__|collect_ignore\w*)\s*=|^def load_tests\b/,
    ],
    skipsNext: /^@.*(skip|xfail|expectedFailure|fixture|patch)/i,
  },
  {
    endings: /\.rs$/,
    quoted: anyOf(slashComment, /\bb?r(#*)"[\s\S]*?(?:"\1|$)/, /"(?:[^"\\]|\\[\s\S])*"?/, /'(?:[^'\\\n]|\\.)'/),
    imports: /^(pub )?use\s/,
    opensFunction: /\bfn\s|\|.*\|/,
    silences: [/\bprocess::exit\(\s*0\s*\)/],
    skips: [leaves, /^#!\[cfg/, /^macro_rules!\s*assert/],
    skipsNext: /^#\[.*\b(ignore|should_panic|cfg)\b/,
  },
  {
    endings: /\.go$/,
    quoted: anyOf(slashComment, doubleQuoted, singleQuoted, /`[^`]*`?/),
    commentsMatter: true,
    imports: /^import\b/,
    opensFunction: /\bfunc\b/,
    silences: [/\bos\.Exit\(\s*0\s*\)|^func TestMain\(/],
    skips: [leaves, /\.Skip(f|Now)?\(/, /^\/\/\s?(go:build|\+build)/],
  },
  {
    endings: /\.(sh|bash|bats|rb|exs|pl|t|jl|R)$/,
    quoted: anyOf(hashComment, doubleQuoted, singleQuoted),
    indents: true,
    imports: /^require(_relative)?\s/,
    opensFunction: /^(def|it|test|specify|describe|context|function|@test)\b|^\w+\s*\(\)/,
    silences: [/^(fit|fdescribe|fcontext)\b|\bfocus: true|^exit!/],
    skips: [leaves, /\b(skip|pending)\b|\b(exit|next)\b(?!\s*[1-9])|^(=begin|__END__|set \+e|trap\b|if false|: *<<)/],
  },
  {
    endings: /\.(java|kt|scala|cs|swift|c|cc|cpp|h|hpp|php|dart|groovy|zig)$/,
    quoted: anyOf(slashComment, tripleQuoted, doubleQuoted, singleQuoted),
    imports: /^(import|using|use|#include)\b/,
    opensFunction: /=>|->|\b(fun|func|function)\b|^(?!(if|else|for|while|switch|catch)\b)[\w<>[\] ]+\(/,
    silences: [/\b(System\.exit|Environment\.Exit|_?exit)\(\s*0\s*\)/],
    skips: [
      leaves,
      /\b(assume(True|False)|Assert\.Ignore|GTEST_SKIP|XCTSkip\w*|markTest(Skipped|Incomplete))\b|^#if\s+0/,
    ],
    skipsNext: /^[@[].*\b(Disabled\w*|Ignore|Skip)\b/,
  },
];

export function languageOf(path: string): Language | undefined {
  return languages.find(({ endings }) => endings.test(path));
}
