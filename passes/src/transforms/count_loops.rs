//! Gives a counter to each `while` loop, or unusual `for`, that steps one variable towards a fixed limit.
//!
//! ```text
//! while (p < end)          =>    last = end - p;
//!   *p++ = 0;                    for (trip = 0; trip < last; trip++) *p++ = 0;
//! ```
//!
//! The body is left as it is, so the stepped variable becomes an induction. The new loop stays in a group under
//! the statement's own text, which is what gets printed unless the loop is divided.

use crate::analysis::Analysis;
use crate::analysis::control::{constant, leaving};
use crate::edits::Edits;
use crate::make::widened;
use crate::{Options, Pass, make};
use itertools::Itertools;
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "count-loops",
    summary: "Turns `while` loops and pointer walks whose trips are known on entry into counted loops.",
    options: &[],
    run,
};

/// How a loop's condition runs out.
struct Count {
    /// The variable that is stepped, and what each trip adds to it.
    var: Place,
    step: i64,
    trips: Expr,
    /// Whether the condition is a `!=`, which does not stop a variable that starts beyond it.
    may_wrap: bool,
    /// A step that the condition itself takes, as in `while (n--)`.
    in_condition: Option<Expr>,
}

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    let mut loops = vec![];
    for proc in program.procs.values().filter(|proc| !proc.flags.frozen) {
        proc.body.walk(&mut |stmt| match &stmt.kind {
            StmtKind::While(general) if stmt.is_sealed() => loops.push((proc, stmt, &**general)),
            _ => {}
        });
    }
    if loops.is_empty() {
        return Ok(());
    }
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    for (proc, stmt, general) in loops {
        let Some(count) = count(&an, proc, stmt, general) else { continue };
        let around = std::iter::successors(Some(stmt), |inner| an.parent(proc, inner));
        let depth = around.filter(|it| matches!(it.kind, StmtKind::While(_))).count();
        let [trip, last] =
            ["trip", "last"].map(|name| edits.variable(proc, &format!("{name}{depth}"), &Type::I64));
        let language = proc.language;
        edits.change(stmt, move |stmt| restate(stmt, count, [trip, last], language));
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

fn count<'p>(an: &Analysis<'p>, proc: &'p Proc, stmt: &'p Stmt, general: &'p While) -> Option<Count> {
    let is_straight = !general.tests_after
        && general.name.is_none()
        && leaving(proc, &general.body).is_empty()
        && !general.body.stmts.iter().any(|it| matches!(it.kind, StmtKind::Label(_)))
        && an.is_entered_at_top(proc, &general.body)
        && an.touches(stmt).hazards.is_empty();
    let condition = general.condition.as_ref().filter(|_| is_straight)?.bare();
    let ExprKind::Binary(BinaryOp::And, left, right) = &condition.kind else {
        return count_until(an, stmt, general, condition);
    };
    // The second limit is now evaluated even if the first allows no trip.
    let may_fault = Node::Expr(right).any(&mut |node| match node {
        Node::Place(place) => place.as_var().is_none_or(|var| an.program[var].flags.optional),
        Node::Expr(expr) => {
            matches!(expr.kind, ExprKind::Call(_) | ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, ..))
        }
    });
    let [left, right] = [left, right].map(|side| side.bare());
    let count_for = |condition| {
        count_until(an, stmt, general, condition).filter(|it| it.in_condition.is_none() && !it.may_wrap)
    };
    let (one, other) = count_for(left).zip(count_for(right)).filter(|_| !may_fault)?;
    // The trips to a limit that is never reached, such as `SIZE_MAX`, may not fit in 64 bits.
    let is_long = |side: &Expr| matches!(&side.kind, ExprKind::Binary(_, it, _) if matches!(it.ty, Type::Int { bytes: 8.., .. }));
    if is_long(left) || is_long(right) {
        return count_for(&with_nearer_limit(left, right)?);
    }
    Some(Count { trips: Expr::binary(BinaryOp::Min, one.trips, other.trips), ..one })
}

/// `i < min(n, most)` for `i < n` and `i < most`.
fn with_nearer_limit(one: &Expr, other: &Expr) -> Option<Expr> {
    let (ExprKind::Binary(op, moving, first), ExprKind::Binary(same_op, same, second)) =
        (&one.kind, &other.kind)
    else {
        return None;
    };
    let nearer = if matches!(op, BinaryOp::Lt | BinaryOp::Le) { BinaryOp::Min } else { BinaryOp::Max };
    let limit = Expr::binary(nearer, (**first).clone(), (**second).clone());
    (op == same_op && moving == same).then(|| make::test(*op, (**moving).clone(), limit))
}

/// The count that one comparison in a loop's condition allows.
fn count_until<'p>(an: &Analysis<'p>, stmt: &'p Stmt, general: &'p While, condition: &Expr) -> Option<Count> {
    let zero = Expr::new(ExprKind::Int(0), condition.ty.clone());
    let (op, left, right) = match &condition.kind {
        ExprKind::Binary(op, left, right) => (*op, &**left, &**right),
        _ => (BinaryOp::Ne, condition, &zero),
    };
    // The sign of the step that leads to the limit from the left, and whether the limit itself is included.
    let (heading, is_inclusive) = match op {
        BinaryOp::Lt | BinaryOp::Le => (1, op == BinaryOp::Le),
        BinaryOp::Gt | BinaryOp::Ge => (-1, op == BinaryOp::Ge),
        BinaryOp::Ne => (0, false),
        _ => return None,
    };
    let touches = an.block_touches(&general.body);
    [(left, right, heading), (right, left, -heading)].into_iter().find_map(|(moving, limit, heading)| {
        let (var, start, in_condition) = moving_side(moving)?;
        let step = only_step(an, general, var)?;
        let mut changes = (*touches).clone();
        for part in general.step.iter().chain(&general.condition) {
            Node::Expr(part).walk(&mut |node| an.add_node(node, stmt.location, &mut changes));
        }
        // An unsigned value that passes its limit wraps round, and any value can step over a `!=`.
        let must_land = heading == 0 || matches!(start.ty, Type::Int { signed: false, .. });
        let arrives = heading * step >= 0 && (!must_land || (step.abs() == 1 && !is_inclusive));
        let is_comparable = match start.ty {
            Type::Pointer { .. } => start.ty.target() == limit.ty.target(),
            _ => start.ty == limit.ty,
        };
        (arrives && is_comparable && an.is_steady(limit, &changes)).then(|| {
            let ends = if step > 0 { [start, limit.clone()] } else { [limit.clone(), start] };
            Count {
                var: var.clone(),
                step,
                trips: trips(ends, step.abs(), heading == 0, is_inclusive),
                may_wrap: heading == 0,
                in_condition,
            }
        })
    })
}

/// The variable that one side of a comparison moves with, the side's value on entry, and the step that it takes.
fn moving_side(side: &Expr) -> Option<(&Place, Expr, Option<Expr>)> {
    match &side.bare().kind {
        ExprKind::Load(var) if matches!(var.ty, Type::Int { bytes: 4..=8, .. } | Type::Pointer { .. }) => {
            var.as_var().map(|_| (&**var, side.clone(), None))
        }
        ExprKind::Assign { assign, postfix: true } if matches!(side.ty, Type::Int { bytes: 4..=8, .. }) => {
            assign
                .target
                .as_var()
                .map(|_| (&assign.target, assign.target.clone().load(), Some(side.bare().clone())))
        }
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, inner, by) if constant(by).is_some() => {
            moving_side(inner).filter(|it| it.2.is_none()).map(|(var, ..)| (var, side.clone(), None))
        }
        ExprKind::Convert { value, .. } => match (&value.ty, &side.ty) {
            (Type::Int { bytes: from, signed: true }, Type::Int { bytes: to @ ..=8, .. }) if from <= to => {
                moving_side(value).filter(|it| it.2.is_none()).map(|(var, ..)| (var, side.clone(), None))
            }
            (from @ Type::Pointer { .. }, to) if from.target() == to.target() => moving_side(value),
            _ => None,
        },
        _ => None,
    }
}

/// What each trip adds to a variable, if one assignment that always runs is all that can change it.
fn only_step<'p>(an: &Analysis<'p>, general: &'p While, var: &Place) -> Option<i64> {
    let (objects, tag) = (an.points_to.place(var), an.tag(var));
    let mut pending =
        general.condition.iter().chain(&general.step).map(|it| (Node::Expr(it), true)).collect_vec();
    let mut assigns = vec![];
    for stmt in general.body.stmts.iter().filter(|it| an.touches(it).clobbers(&objects, tag)) {
        match &stmt.kind {
            StmtKind::Assign(assign) => assigns.push((assign, true)),
            StmtKind::Declare(_) | StmtKind::Eval(_) => {}
            _ => return None,
        }
        stmt.parts(&mut |part| pending.push((part, true)));
    }
    while let Some((node, mut always_runs)) = pending.pop() {
        match node {
            Node::Expr(Expr { kind: ExprKind::Assign { assign, .. }, .. }) => {
                assigns.push((assign, always_runs))
            }
            Node::Expr(Expr {
                kind: ExprKind::Select(_) | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..),
                ..
            }) => always_runs = false,
            Node::Expr(Expr { kind: ExprKind::Opaque(_), .. }) => return None,
            _ => {
                let mut touches = Default::default();
                an.add_node(node, an.program[var.as_var()?].location, &mut touches);
                (!touches.clobbers(&objects, tag)).then_some(())?;
            }
        }
        node.parts(&mut |part| pending.push((part, always_runs)));
    }
    let changing = assigns.into_iter().filter(|(it, _)| an.points_to.place(&it.target).meets(&objects));
    let (assign, always_runs) = changing.exactly_one().ok()?;
    let (op, amount) = match (assign.op, &assign.value.bare().kind) {
        (Some(op), _) => (op, &assign.value),
        (None, ExprKind::Binary(op, old, amount)) if old.as_load() == Some(var) => (*op, &**amount),
        _ => return None,
    };
    let amount =
        constant(amount).filter(|it| (1..=1 << 20).contains(it) && always_runs && assign.target == *var)?;
    match op {
        BinaryOp::Add => Some(amount),
        BinaryOp::Sub => Some(-amount),
        _ => None,
    }
}

/// The steps of this size from `low` to `high`, or something that is not positive.
fn trips([low, high]: [Expr; 2], size: i64, may_wrap: bool, is_inclusive: bool) -> Expr {
    let minus = |high, low| Expr::binary(BinaryOp::Sub, high, low);
    let parenthesized = |it: Expr| Expr::new(ExprKind::Paren(Box::new(it.clone())), it.ty);
    let has_trips =
        make::test(if is_inclusive { BinaryOp::Le } else { BinaryOp::Lt }, low.clone(), high.clone());
    // Only these ends are sure to have a negative difference when they are in the wrong order.
    let (gap, shows_sign) = match low.ty {
        Type::Pointer { .. } => (Expr { ty: Type::I64, ..minus(high, low) }, true),
        Type::Int { signed: true, bytes } => (minus(widened(high), widened(low)), bytes < 8),
        _ => (widened(parenthesized(minus(high, low))), false),
    };
    let trips = match size - 1 + i64::from(is_inclusive) {
        0 => gap,
        more => {
            let rounded = Expr::binary(BinaryOp::Add, gap, Expr::int(more));
            if size == 1 { rounded } else { Expr::binary(BinaryOp::Div, rounded, Expr::int(size)) }
        }
    };
    match shows_sign || may_wrap {
        true => trips,
        false => Expr::new(ExprKind::Select(Box::new([has_trips, trips, widened(Expr::int(0))])), Type::I64),
    }
}

fn restate(stmt: &mut Stmt, count: Count, [trip, last]: [Place; 2], language: Language) {
    let (StmtKind::While(general), Some(index)) = (&mut stmt.kind, trip.as_var()) else { return };
    let at = stmt.location;
    // A counter that starts where an integer does gives the loop the subscripts that its neighbours have.
    let first = match count.var.ty.is_integer() && count.step == 1 {
        true => widened(count.var.load()),
        false => widened(Expr::int(0)),
    };
    let end = match count.trips.kind {
        ExprKind::Binary(BinaryOp::Sub, high, low) if *low == first => *high,
        _ if first.kind == ExprKind::Int(0) => count.trips,
        _ => Expr::binary(BinaryOp::Add, first.clone(), count.trips),
    };
    let end = Expr::binary(BinaryOp::Sub, end, Expr::int(1));
    let evaluated = |expr: Expr| Stmt::new(StmtKind::Eval(expr), at);
    let (test, step) = (count.in_condition.map(evaluated), general.step.take().map(evaluated));
    let mut body = std::mem::take(&mut general.body);
    if test.is_some() || step.is_some() {
        let own = Stmt::new(StmtKind::Scope(Scope { body, ..Scope::default() }), at);
        body = Block::of(test.clone().into_iter().chain([own]).chain(step).collect());
    }
    let counted = For {
        index,
        declares: false,
        first,
        test: if language.is_fortran() { LoopTest::Counted } else { LoopTest::Le },
        limit: last.clone().load(),
        step: Expr::int(1),
        body,
        facts: std::mem::take(&mut general.facts),
        name: None,
    };
    let mut all = std::mem::take(&mut general.start);
    let declares = all.stmts.iter().any(|it| matches!(it.kind, StmtKind::Declare(_)));
    all.stmts.extend([make::assign(last, end, at), Stmt::new(StmtKind::For(Box::new(counted)), at)]);
    all.stmts.extend(test);
    if declares {
        all = Block::of(vec![Stmt::new(StmtKind::Scope(Scope { body: all, ..Scope::default() }), at)]);
    }
    stmt.kind = StmtKind::Group(all);
    stmt.reseal();
}
