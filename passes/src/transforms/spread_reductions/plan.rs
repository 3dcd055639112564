//! Finds the loops whose reductions can have lanes, and would then vectorize.

use crate::analysis::effects::zero_ties;
use crate::analysis::streams::{Pace, pace};
use crate::analysis::verdict::{Body, Judgement};
use crate::analysis::{Analysis, Group, Role};
use crate::locality::copy::is_lazy;
use crate::locality::holes::around_hole;
use crate::locality::nest::{is_plain, only_computes};
use crate::locality::sites::Site;
use crate::locality::temporaries::is_dead_after;
use crate::renaming::declared_in;
use itertools::Itertools;
use pcc_dialects::ir::*;

const MOST_STATEMENTS: usize = 12;

pub struct Plan<'p> {
    pub counted: &'p For,
    /// The index that the loop skips, and what it does for the others.
    pub hole: Option<&'p Expr>,
    pub statements: Vec<&'p Stmt>,
    /// Each reduction, as the loop's statements name it.
    pub reductions: Vec<(Combiner, &'p Place)>,
    /// The extremes that only the serial order gives the right sign, should they come to be zero.
    pub tied: Vec<&'p Place>,
    /// The elements that are copied side by side first, because they lie far apart.
    pub gathered: Vec<&'p Place>,
    pub is_independent: bool,
}

/// An innermost loop that counts up and was found to have a reduction.
pub fn candidate(stmt: &Stmt) -> Option<&For> {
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

pub fn plan<'p>(an: &Analysis<'p>, Site { proc, stmt, .. }: Site<'p>) -> Option<Plan<'p>> {
    let counted = candidate(stmt).filter(|it| {
        it.first.ty.is_integer() && only_computes(an, proc, stmt) && calls_only(stmt, &["fabs", "sqrt"])
    })?;
    let (hole, statements) = around_hole(counted);
    let Judgement { verdict, body } = an.judge(proc, stmt);
    let Body { iterations, groups, .. } = body.filter(|_| verdict.class == LoopClass::Parallel)?;
    let is_renamable =
        |var: &VarId| an.program[*var].storage == Storage::Automatic && an.program[*var].ty.is_arithmetic();
    let leaps =
        iterations.each.accesses.iter().any(|it| pace(&an.symbols, it, iterations.index) == Pace::Leaps);
    let is_usable = declared_in(stmt).iter().all(is_renamable)
        && (counted.declares || is_dead_after(an, proc, stmt, counted.index))
        && hole.is_none_or(|it| an.is_steady(it, &an.touches(stmt)))
        && (divides(stmt) || !leaps);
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
    let ties = zero_ties(stmt).into_iter().filter(|tie| reductions.iter().any(|it| it.1 == tie.best));
    let tied = ties.map(|tie| (!tie.is_inclusive).then_some(tie.best)).collect::<Option<_>>()?;
    let is_harmless = |group: &Group| match group.role {
        Role::ReadOnly | Role::Independent { proved: true } | Role::Reduction(_) => true,
        _ => group.cell().and_then(Place::as_var).is_some_and(|var| is_renamable(&var)),
    };
    let is_independent = verdict.conditions.is_empty() && groups.iter().all(is_harmless);
    let gathered = if leaps { fixed_elements(an, stmt, counted.index, &statements) } else { vec![] };
    (!reductions.is_empty()).then_some(Plan {
        counted,
        hole,
        statements,
        reductions,
        tied,
        gathered,
        is_independent,
    })
}

/// The numbers that every iteration reads, at places that depend on its index alone and that the loop does not write.
fn fixed_elements<'p>(
    an: &Analysis<'p>,
    stmt: &'p Stmt,
    index: VarId,
    statements: &[&'p Stmt],
) -> Vec<&'p Place> {
    let (touches, mut found) = (an.touches(stmt), vec![]);
    let is_index = |node: Node| node.as_var() == Some(index);
    let changes = |node: Node| match node {
        Node::Expr(Expr { kind: ExprKind::Load(it), .. }) => {
            it.as_var() != Some(index) && touches.clobbers(&an.points_to.place(it), an.tag(it))
        }
        _ => matches!(node, Node::Expr(Expr { kind: ExprKind::Assign { .. }, .. })),
    };
    for statement in statements.iter().filter(|it| !has_expr(it, &is_lazy)) {
        statement.walk_nodes(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Load(place), ty: Type::Real { .. } }) = node {
                let is_local = node.any(&mut |it| matches!(it, Node::Place(it) if it.as_var().is_some_and(|var| declared_in(stmt).contains(&var))));
                found.extend((!is_local && node.any(&mut |it| is_index(it)) && !node.any(&mut |it| changes(it))).then_some(&**place));
            }
        });
    }
    found.into_iter().unique().collect()
}

fn has_expr(stmt: &Stmt, test: &dyn Fn(&Expr) -> bool) -> bool {
    stmt.any(&mut |inner| inner.any_node(&mut |node| matches!(node, Node::Expr(it) if test(it))))
}

/// Whether a loop calls nothing but these functions, in any precision.
fn calls_only(stmt: &Stmt, names: &[&str]) -> bool {
    let is_listed =
        |callee: ProcId| names.contains(&callee.0.trim_start_matches("__builtin_").trim_end_matches('f'));
    !has_expr(
        stmt,
        &|it| matches!(&it.kind, ExprKind::Call(call) if !matches!(call.callee, Callee::Direct(callee, _) if is_listed(callee))),
    )
}

/// A vector's division saves more time than gathering its operands takes.
fn divides(stmt: &Stmt) -> bool {
    has_expr(stmt, &|it| it.ty.is_floating() && matches!(it.kind, ExprKind::Binary(BinaryOp::Div, ..)))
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
