// Colours C and Fortran, a line at a time.

import { h } from "./dom.js";

const words = (text) => new Set(text.split(/\s+/));

const NUMBER = /(?<number>\b0x[\da-f]+\w*|(?:\b\d+(?:\.(?![a-z]+\.)\d*)?|\.\d+)(?:[ed][+-]?\d+)?\w*)/;
const WORD = /(?<word>[a-z_]\w*)/;
const tokens = (...patterns) =>
  new RegExp([...patterns, NUMBER, WORD].map((it) => it.source).join("|"), "gi");

const C = {
  tokens: tokens(
    /(?<directive>^\s*#\s*pragma.*)/,
    /(?<comment>\/\/.*|\/\*.*?(?:\*\/|$))/,
    /(?<string>"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|(?<=#\s*include\s*)<[^>]*>)/,
    /(?<keyword>^\s*#\s*\w+)/,
  ),
  keywords: words(`break case continue default do else for goto if return sizeof switch while typedef`),
  types: words(`_Bool _Complex auto bool char const double enum extern float inline int long register restrict
    short signed size_t static struct union unsigned void volatile`),
};

const FORTRAN = {
  tokens: tokens(
    /(?<directive>^\s*!(?:\$\w+|\w+\$).*)/,
    /(?<comment>!.*)/,
    /(?<string>"[^"]*"?|'[^']*'?)/,
    /(?<keyword>^#\s*\w+|\.[a-z]+\.)/,
  ),
  keywords:
    words(`allocate associate block call case close concurrent contains continue cycle deallocate do else
    elseif elsewhere end enddo endif entry exit forall format function go goto if implicit include interface module
    none only open print procedure program read return select stop subroutine then to use where while write`),
  types:
    words(`allocatable character class common complex data dimension double elemental equivalence external
    integer intent intrinsic logical optional parameter pointer precision private public pure real recursive save
    target type`),
};

const TAB_WIDTH = 8;

export function expandTabs(line) {
  return line
    .split("\t")
    .reduce((done, next) => done + " ".repeat(TAB_WIDTH - (done.length % TAB_WIDTH)) + next);
}

function classOf(match, grammar) {
  const kind = Object.keys(match.groups).find((name) => match.groups[name]);
  if (kind !== "word") return kind;
  const word = grammar === C ? match[0] : match[0].toLowerCase();
  if (/^(pcc|mpi|omp)_/i.test(word)) return "runtime";
  return (grammar.keywords.has(word) && "keyword") || (grammar.types.has(word) && "type");
}

function coloured(line, grammar) {
  const parts = [];
  let done = 0;
  for (const match of line.matchAll(grammar.tokens)) {
    const kind = classOf(match, grammar);
    if (!kind) continue;
    parts.push(line.slice(done, match.index), h(`span.${kind}`, match[0]));
    done = match.index + match[0].length;
  }
  return [parts, line.slice(done)];
}

/** For each line of C, where the comment that it starts in ends; 0 if it starts in none. */
function commentEnds(lines) {
  let isOpen = false;
  return lines.map((line) => {
    if (isOpen && !line.includes("*/")) return Infinity;
    const end = isOpen ? expandTabs(line).indexOf("*/") + 2 : 0;
    const last = line.includes("/*") && [...expandTabs(line).slice(end).matchAll(C.tokens)].at(-1);
    isOpen = Boolean(last) && last[0].startsWith("/*") && !last[0].slice(2).endsWith("*/");
    return end;
  });
}

/** A function from a line's index to its coloured text. */
export function highlighter(lines, language) {
  const ends = language === "c" ? commentEnds(lines) : [];
  return (index) => {
    const line = expandTabs(lines[index]);
    if (language === "fixed_fortran" && /^[c*]/i.test(line)) {
      return h(/^.(\$\w+|\w+\$)/.test(line) ? "span.directive" : "span.comment", line);
    }
    const end = ends[index] ?? 0;
    return [
      end > 0 && h("span.comment", line.slice(0, end)),
      coloured(line.slice(end), language === "c" ? C : FORTRAN),
    ];
  };
}
