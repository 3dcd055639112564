//! `!$pcc` and `#pragma pcc`.
//!
//! ```text
//! !$pcc independent private(work) reduction(+: total)
//! !$pcc distribute u(*, block)
//! !$pcc effects bessel(read)
//! ```

use crate::Parsed;
use crate::findings::Findings;
use crate::site::Site;
use crate::words::Words;
use pcc_dialects::ir::*;

const KEYWORDS: [&str; 7] =
    ["serial", "independent", "private", "reduction", "divide", "distribute", "effects"];
const CLAUSES: &[&str] = KEYWORDS.split_at(5).0;

const OPERATORS: [(&[&str], Combiner); 11] = [
    (&["+", "-"], Combiner::Sum),
    (&["*"], Combiner::Product),
    (&["min"], Combiner::Min),
    (&["max"], Combiner::Max),
    (&[".and.", "&&"], Combiner::And),
    (&[".or.", "||"], Combiner::Or),
    (&[".eqv."], Combiner::Eqv),
    (&[".neqv."], Combiner::Neqv),
    (&["iand", "&"], Combiner::BitAnd),
    (&["ior", "|"], Combiner::BitOr),
    (&["ieor", "^"], Combiner::BitXor),
];

pub fn read(site: Site, findings: &mut Findings) -> Parsed {
    let mut words = Words::new(&site.line.text);
    match words.keyword(&KEYWORDS)? {
        "distribute" => {
            for (name, dims) in words.list(|it| Ok((it.name()?, spreads(it)?)))? {
                findings.lay_out(site, site.array(name, dims.len())?, dims)?;
            }
            words.end()
        }
        "effects" => {
            let symbol = procedure(site, words.name()?)?;
            findings.describe(site, &format!("{symbol} {}", site.normalized(words.rest())));
            Ok(())
        }
        _ => clauses(site, Words::new(&site.line.text), findings.advise(site)?),
    }
}

fn clauses(site: Site, mut words: Words, advice: &mut Advice) -> Parsed {
    let variable = |words: &mut Words| Ok(site.variable(words.name()?)?.id);
    while words.end().is_err() {
        match words.keyword(CLAUSES)? {
            "serial" => advice.serial = true,
            "divide" => (advice.divide, advice.always) = (Some(true), true),
            "private" => advice.private.extend(words.group(variable)?),
            "reduction" => advice.reductions.extend(reductions(site, &mut words)?),
            _ => {
                advice.independent =
                    Some(match (advice.independent.take(), words.optional_group(variable)?) {
                        (Some(Arrays::All), _) | (_, None) => Arrays::All,
                        (Some(Arrays::Only(earlier)), Some(more)) => Arrays::Only([earlier, more].concat()),
                        (None, Some(listed)) => Arrays::Only(listed),
                    });
            }
        }
        words.take(",");
    }
    if advice.serial && advice.divide.is_some() {
        return Err("a loop cannot be both `serial` and divided".into());
    }
    match advice.reductions.iter().find(|(var, _)| advice.private.contains(var)) {
        Some((var, _)) => {
            Err(format!("`{}` cannot be both private and a reduction", site.unit.program[*var].name))
        }
        None => Ok(()),
    }
}

/// `(+: s, t)`, or without the operator.
pub fn reductions(site: Site, words: &mut Words) -> Parsed<Vec<(VarId, Option<Combiner>)>> {
    words.expect("(")?;
    let mut operator = None;
    if let Some((sign, rest)) = words.rest().split_once(':').filter(|(sign, _)| !sign.contains(')')) {
        let sign = sign.trim().to_lowercase();
        let known = OPERATORS.iter().find(|(signs, _)| signs.contains(&sign.as_str()));
        operator =
            Some((known.ok_or_else(|| format!("`{sign}` is not the operator of a reduction"))?.1, sign));
        *words = Words::new(rest);
    }
    let all = words.list(|words| {
        let var = site.variable(words.name()?)?;
        match &operator {
            Some((op, sign)) if !combines(*op, &var.ty, site.file.language) => {
                Err(format!("`{sign}` cannot combine values of the type of `{}`", var.name))
            }
            _ => Ok((var.id, operator.as_ref().map(|(op, _)| *op))),
        }
    })?;
    words.expect(")").map(|()| all)
}

fn combines(op: Combiner, ty: &Type, language: Language) -> bool {
    let is_logical = matches!(op, Combiner::And | Combiner::Or | Combiner::Eqv | Combiner::Neqv);
    match ty {
        Type::Array { element: inner, .. } | Type::Pointer { target: inner, .. } => {
            combines(op, inner, language)
        }
        Type::Logical { .. } => is_logical,
        Type::Int { .. } => !is_logical || language == Language::C,
        Type::Real { .. } => matches!(op, Combiner::Sum | Combiner::Product | Combiner::Min | Combiner::Max),
        Type::Complex { .. } => matches!(op, Combiner::Sum | Combiner::Product),
        _ => false,
    }
}

/// `(block, *)`, or as C would write it, `[block][*]`.
pub fn spreads(words: &mut Words) -> Parsed<Vec<Spread>> {
    let mut dims = vec![];
    while words.take("[") {
        dims.push(spread(words)?);
        words.expect("]")?;
    }
    if dims.is_empty() { words.group(spread) } else { Ok(dims) }
}

fn spread(words: &mut Words) -> Parsed<Spread> {
    match words.keyword(&["*", "block", "cyclic"])? {
        "*" => Ok(Spread::Whole),
        // HPF lets a program name the size of the blocks, which here follows from the number of ranks.
        "block" => words.optional_group(Words::expression).map(|_| Spread::Block),
        _ => Ok(Spread::Cyclic(run_length(words)?.unwrap_or(1))),
    }
}

/// The `(4)` of `cyclic(4)`. A length that is not a number is left to pcc, which takes 1.
pub fn run_length(words: &mut Words) -> Parsed<Option<u64>> {
    let Some(all) = words.optional_group(Words::expression)? else { return Ok(None) };
    match all[..] {
        [only] => match only.rest().parse::<i64>() {
            Ok(..=0) => Err("the length of a run must be positive".into()),
            length => Ok(Some(length.map_or(1, i64::unsigned_abs))),
        },
        _ => Err("expected one length in the parentheses".into()),
    }
}

/// The symbol of a procedure that the unit calls or declares.
fn procedure(site: Site, name: &str) -> Parsed<String> {
    let (program, wanted, mut called) = (site.unit.program, site.normalized(name), None);
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| {
            stmt.walk_nodes(&mut |node| {
                if let Node::Expr(Expr { kind: ExprKind::Call(call), .. }) = node
                    && let Callee::Direct(id, spelling) = call.callee
                    && spelling == wanted
                {
                    called = Some(id.to_string());
                }
            })
        });
    }
    let is_declared = |file: &SourceFile| {
        let mut start = 0;
        let ends = file.directives.lines.iter().map(|it| (it.start as usize, it.end as usize));
        ends.chain([(file.bytes.len(), 0)]).any(|(end, next)| {
            let code = String::from_utf8_lossy(&file.bytes[std::mem::replace(&mut start, next)..end]);
            Words::new(&code).mentions(name)
        })
    };
    let suffix = if site.file.language.is_fortran() { "_" } else { "" };
    let declared = || program.files.values().any(is_declared).then(|| format!("{wanted}{suffix}"));
    called.or_else(declared).ok_or_else(|| format!("this file neither calls nor declares `{name}`"))
}
