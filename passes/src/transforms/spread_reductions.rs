//! Gives a sum or an extreme in an innermost loop many accumulators, so that the loop vectorizes.
//!
//! ```text
//! for i                      if (n >= 96)
//!   s += a[i]*b[i]     =>      for each 32 of i: for l in 0..31: lanes[l] += a[i+l]*b[i+l]
//!                              for l in 0..31: s += lanes[l]
//! ```
//!
//! The statements run in their old order, and only the reduction is reassociated, in a way that is the same in every run.

use super::LOCALITY;
use crate::analysis::control::constant;
use crate::analysis::symbolic::widened;
use crate::analysis::verdict::{Body, Judgement};
use crate::analysis::{Analysis, Group, Role};
use crate::edits::Edits;
use crate::locality::code::{Code, arithmetic, int, minus, plus, vectorized};
use crate::locality::copy::Renaming;
use crate::locality::holes::around_hole;
use crate::locality::nest::{is_plain, only_computes};
use crate::locality::sites::{Site, Then, last_index, search};
use crate::locality::temporaries::{declared_in, is_dead_after};
use crate::locality::{Pace, Version, pace};
use crate::{Options, Pass, make};
use itertools::Itertools;
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "spread-reductions",
    summary: "Gives the reductions of innermost loops many accumulators, so that they vectorize.",
    options: &[LOCALITY],
    run,
};

/// Enough for four vectors of any width, and too many for a compiler to unroll before it vectorizes.
const LANES: i64 = 32;
const LEAST_TRIPS: i64 = 3 * LANES;
const MOST_STATEMENTS: usize = 12;

struct Plan<'p> {
    counted: &'p For,
    /// The index that the loop skips, and what it does for the others.
    hole: Option<&'p Expr>,
    statements: Vec<&'p Stmt>,
    /// Each reduction, as the loop's statements name it.
    reductions: Vec<(Combiner, &'p Place)>,
    is_independent: bool,
}

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    let mut has_candidates = false;
    program
        .procs
        .values()
        .for_each(|proc| proc.body.walk(&mut |stmt| has_candidates |= candidate(stmt).is_some()));
    if !has_candidates {
        return Ok(());
    }
    let least_trips = if options.get(&LOCALITY) == "always" { 1 } else { LEAST_TRIPS };
    let (an, mut edits, mut with_roots) = (Analysis::new(program)?, Edits::default(), vec![]);
    for proc in program.procs.values() {
        search(proc, &mut |site| {
            if let Some(version) =
                plan(&an, site).and_then(|plan| version(&an, site, &plan, least_trips, &mut edits))
            {
                site.install(version, &mut edits);
                with_roots.extend((!calls_only(site.stmt, &["fabs"])).then_some(proc.location.file));
            }
            Then::Enter
        });
    }
    // C's `sqrt` vectorizes only if it need not set `errno`.
    with_roots.retain(|_| !may_see_errno(&an));
    drop(an);
    edits.apply(program);
    for file in program.files.values_mut().filter(|it| with_roots.contains(&it.id)) {
        file.build.flags.insert(0, "-fno-math-errno".into());
    }
    Ok(())
}

/// An innermost loop that counts up and was found to have a reduction.
fn candidate(stmt: &Stmt) -> Option<&For> {
    let StmtKind::For(counted) = &stmt.kind else { return None };
    let reduces = |role: &pcc_dialects::ir::Role| {
        [Combiner::Sum, Combiner::Min, Combiner::Max].iter().any(|it| it.to_string() == role.is)
    };
    let has_reduction = counted.facts.verdict.as_ref()?.roles.iter().any(reduces) && stmt.advice().is_none();
    let (_, body) = around_hole(counted);
    (has_reduction
        && counted.step.bare().kind == ExprKind::Int(1)
        && body.len() <= MOST_STATEMENTS
        && body.into_iter().all(is_plain))
    .then_some(counted)
}

fn plan<'p>(an: &Analysis<'p>, Site { proc, stmt, .. }: Site<'p>) -> Option<Plan<'p>> {
    let counted = candidate(stmt)
        .filter(|it| it.first.ty.is_integer() && only_computes(an, proc, stmt) && calls_only(stmt, &["fabs", "sqrt"]))?;
    let (hole, statements) = around_hole(counted);
    let Judgement { verdict, body } = an.judge(proc, stmt);
    let Body { iterations, groups, .. } = body.filter(|_| verdict.class == LoopClass::Parallel)?;
    let is_renamable =
        |var: &VarId| an.program[*var].storage == Storage::Automatic && an.program[*var].ty.is_arithmetic();
    let is_usable = declared_in(stmt).iter().all(is_renamable)
        && (counted.declares || is_dead_after(an, proc, stmt, counted.index))
        && hole.is_none_or(|it| an.is_steady(it, &an.touches(stmt)))
        && (divides(stmt) || iterations.each.accesses.iter().all(|it| pace(&an.symbols, it, iterations.index) != Pace::Leaps));
    is_usable.then_some(())?;

    let mut reductions = vec![];
    for group in &groups {
        match (&group.role, group.cell().map(|it| &it.ty)) {
            // Single precision has too few digits to spare for another order of summation.
            (Role::Reduction(op @ Combiner::Sum), Some(Type::Real { bytes: 8 }))
            | (Role::Reduction(op @ (Combiner::Min | Combiner::Max)), Some(Type::Real { bytes: 4 | 8 })) => {
                reductions.push((*op, target_of(an, proc, stmt, group)?))
            }
            (Role::Reduction(_), _) => return None,
            _ => {}
        }
    }
    let is_harmless = |group: &Group| match group.role {
        Role::ReadOnly | Role::Independent { proved: true } | Role::Reduction(_) => true,
        _ => group.cell().and_then(Place::as_var).is_some_and(|var| is_renamable(&var)),
    };
    let is_independent = verdict.conditions.is_empty() && groups.iter().all(is_harmless);
    (!reductions.is_empty()).then_some(Plan { counted, hole, statements, reductions, is_independent })
}

fn has_expr(stmt: &Stmt, test: &dyn Fn(&Expr) -> bool) -> bool {
    let mut found = false;
    stmt.walk(&mut |inner| inner.walk_nodes(&mut |node| found |= matches!(node, Node::Expr(it) if test(it))));
    found
}

/// Whether a loop calls nothing but these functions, in any precision.
fn calls_only(stmt: &Stmt, names: &[&str]) -> bool {
    let is_listed = |callee: ProcId| names.contains(&callee.0.trim_start_matches("__builtin_").trim_end_matches('f'));
    !has_expr(stmt, &|it| matches!(&it.kind, ExprKind::Call(call) if !matches!(call.callee, Callee::Direct(callee, _) if is_listed(callee))))
}

/// A vector's division saves more time than gathering its operands takes.
fn divides(stmt: &Stmt) -> bool {
    has_expr(stmt, &|it| it.ty.is_floating() && matches!(it.kind, ExprKind::Binary(BinaryOp::Div, ..)))
}

/// Whether anything could tell that the mathematical functions no longer set `errno`.
fn may_see_errno(an: &Analysis) -> bool {
    let reports = |callee: &ProcId| ["perror", "err", "verr", "warn", "vwarn", "__errno_location"].contains(&callee.0.as_str());
    an.program.vars.contains_key(&VarId::new("errno"))
        || an.calls.external.iter().any(|(callee, _)| reports(callee) || an.library.get(*callee).is_none())
        || an.program.files.values().any(|file| file.bytes.windows(2).any(|pair| pair == b"%m"))
}

/// The one way in which a loop's assignments name a reduction. It must mean the same after the loop.
fn target_of<'p>(an: &Analysis<'p>, proc: &'p Proc, stmt: &'p Stmt, group: &Group) -> Option<&'p Place> {
    let (touches, mut targets) = (an.touches(stmt), vec![]);
    stmt.walk(&mut |inner| {
        let StmtKind::Assign(Assign { target, .. }) = &inner.kind else { return };
        let address = Expr::new(ExprKind::AddressOf(Box::new(target.clone())), Type::Void);
        let read = an.reads_of(proc, &[&target.clone().load()], inner.location).accesses.pop();
        let is_same = read.is_some_and(|it| it.address == group.accesses[0].address);
        targets.extend((is_same && an.is_steady(&address, &touches)).then_some(target));
    });
    // An element that is only updated under a condition need not exist.
    let is_sure = |target: &&Place| {
        target.as_var().is_some_and(|it| !an.program[it].flags.optional)
            || group.accesses.iter().any(|it| it.context.len() == 1)
    };
    targets.into_iter().all_equal_value().ok().filter(is_sure)
}

fn version<'p>(
    an: &Analysis<'p>,
    site: Site<'p>,
    plan: &Plan<'p>,
    least_trips: i64,
    edits: &mut Edits,
) -> Option<Version> {
    let [first, last] = match site.block(edits).pop() {
        Some((_, ends)) => ends.map(Place::load),
        None => [widened(plan.counted.first.clone()), last_index(plan.counted)?],
    };
    let gap = constant(&plan.counted.limit)
        .zip(constant(&plan.counted.first))
        .map(|(limit, first)| limit.saturating_sub(first));
    gap.is_none_or(|gap| gap >= least_trips - 1).then_some(())?;
    let condition = make::test(BinaryOp::Ge, minus(last.clone(), first.clone()), int(least_trips - 1));
    let mut code = Code::new(edits, site.proc, site.stmt.location);
    let [start, rest, end, strip, lane] =
        ["start", "rest", "end", "strip", "lane"].map(|name| code.counter(name));
    let load = |place: &Place| place.clone().load();
    let (mut places, mut starts, mut ends) = (vec![], vec![], vec![]);
    for (number, &(op, target)) in plan.reductions.iter().enumerate() {
        let lanes = code.array(&format!("lanes.{number}"), &target.ty, &[LANES]);
        let own = code.element(&lanes, vec![load(&lane)]);
        starts.push(if op == Combiner::Sum { code.zero(&own) } else { code.set(&own, load(target)) });
        // A lane that has replaced a NaN must replace it here too.
        let holds = make::test(
            if op == Combiner::Max { BinaryOp::Le } else { BinaryOp::Ge },
            load(&own),
            load(target),
        );
        let is_beaten = Expr::new(ExprKind::Unary(UnaryOp::Not, Box::new(holds)), Type::LOGICAL);
        ends.extend(match op {
            Combiner::Sum => vec![code.set(target, Expr::binary(BinaryOp::Add, load(target), load(&own)))],
            _ => code.when(Some(is_beaten), vec![code.set(target, load(&own))]),
        });
        places.push((target.clone(), own));
    }
    for (number, var) in declared_in(site.stmt).into_iter().enumerate() {
        places.push((Place::var(&an.program[var]), code.stand_in(&an.program[var], number, &[])));
    }
    let over_lanes = |origin: &Place, last| {
        let values = vec![(plan.counted.index, plus(load(origin), load(&lane)))];
        let renaming = Renaming { an, values, places: places.clone() };
        let body = plan.statements.iter().flat_map(|it| renaming.statement(it)).collect();
        let stmt = code.count(&lane, [int(0), last], 1, body);
        if plan.is_independent { vectorized(stmt) } else { stmt }
    };
    let after = plus(load(&end), int(1));
    let left_over = arithmetic(BinaryOp::Rem, minus(after.clone(), load(&start)), int(LANES));
    let stretch = vec![
        code.set(&rest, minus(after, left_over)),
        code.count(&strip, [load(&start), minus(load(&rest), int(1))], LANES, vec![over_lanes(&strip, int(LANES - 1))]),
        over_lanes(&rest, minus(load(&end), load(&rest))),
    ];
    let mut body = vec![code.count(&lane, [int(0), int(LANES - 1)], 1, starts)];
    let mut whole = vec![code.set(&start, first), code.set(&end, last)];
    match plan.hole {
        None => body.extend(whole.into_iter().chain(stretch)),
        Some(hole) => {
            let (side, beside) = (code.counter("side"), |by| plus(widened(hole.clone()), int(by)));
            let before = code.set(&end, arithmetic(BinaryOp::Min, load(&end), beside(-1)));
            let beyond = code.set(&start, arithmetic(BinaryOp::Max, load(&start), beside(1)));
            whole.push(make::branch(make::test(BinaryOp::Eq, load(&side), int(0)), vec![before], vec![beyond], code.at));
            whole.extend(code.when(Some(make::test(BinaryOp::Le, load(&start), load(&end))), stretch));
            body.push(code.count(&side, [int(0), int(1)], 1, whole));
        }
    }
    body.push(code.count(&lane, [int(0), int(LANES - 1)], 1, ends));
    Some(Version {
        summary: "given many accumulators, so that it vectorizes",
        condition,
        code: code.close(vec![], body),
    })
}
