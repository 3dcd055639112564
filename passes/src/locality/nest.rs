//! A loop nest as a set of statement instances: each statement runs once for each integer point of a polyhedron.

use super::references::Reference;
use super::sites::is_undone;
use super::temporaries::Temporary;
use crate::analysis::Analysis;
use crate::analysis::constraints::extremes;
use crate::analysis::effects::{Access, Within};
use crate::analysis::symbolic::{Atom, Monomial, Poly};
use indexmap::IndexSet;
use itertools::Itertools;
use pcc_dialects::ir::*;
use std::cell::RefCell;

/// Larger nests are left alone, which bounds the time to compile and the size of the result.
const MOST_STATEMENTS: usize = 20;
const MOST_LOOPS_DEEP: usize = 4;

pub struct Nest<'a, 'p> {
    pub an: &'a Analysis<'p>,
    pub proc: &'p Proc,
    /// The outermost loop is the first.
    pub loops: Vec<Loop<'p>>,
    /// In source order.
    pub statements: Vec<Statement<'p>>,
    /// The index of whichever loop is at each depth.
    pub indices: Vec<Atom>,
    /// The values that the nest leaves alone and that a formula has used.
    pub parameters: RefCell<IndexSet<Monomial>>,
    pub temporaries: Vec<Temporary>,
    /// The formulas for the instances that would make the references untrue. A test must rule them out.
    pub exceptions: Vec<(usize, String)>,
    /// Whether a sum of reals may be added up in another order.
    pub may_reassociate: bool,
}

pub struct Loop<'p> {
    pub stmt: &'p Stmt,
    pub counted: &'p For,
    pub depth: usize,
    /// The first and the last index.
    pub range: [Poly; 2],
    /// 1 or -1.
    pub step: i64,
    pub is_innermost: bool,
}

/// An assignment, a declaration, or a branch with all that it holds.
pub struct Statement<'p> {
    pub stmt: &'p Stmt,
    /// The loops around it, outermost first.
    pub loops: Vec<usize>,
    /// For each of those, the position in its body of this statement or of the loop that holds it.
    pub positions: Vec<usize>,
    /// It runs where none of these is negative.
    pub domain: Vec<Poly>,
    pub accesses: Vec<Access>,
    pub references: Vec<Reference>,
}

/// Whether a loop holds another, and nothing but what a nest may hold. It needs no analysis.
pub fn has_plain_shape(root: &Stmt) -> bool {
    fn size(stmt: &Stmt, depth: usize) -> Option<usize> {
        let StmtKind::For(counted) = &stmt.kind else { return is_plain(stmt).then_some(1) };
        let is_free = counted.facts.advice.is_none() && counted.facts.fused.is_none() && is_undone(stmt);
        let sizes = parts(&counted.body).into_iter().map(|it| size(it, depth + 1));
        (is_free && depth < MOST_LOOPS_DEEP).then(|| sizes.sum())?
    }
    let StmtKind::For(counted) = &root.kind else { return false };
    parts(&counted.body).iter().any(|it| matches!(it.kind, StmtKind::For(_)))
        && size(root, 0).is_some_and(|size| (1..=MOST_STATEMENTS).contains(&size))
}

/// The statements of a block, with those of mere braces in their place, and without those that do nothing.
pub fn parts(block: &Block) -> Vec<&Stmt> {
    let parts_of = |stmt| match stmt {
        &Stmt { kind: StmtKind::Group(ref body), .. } => parts(body),
        Stmt { kind: StmtKind::Scope(it), .. }
            if it.open.is_empty() && it.bindings.is_empty() && it.locals.is_empty() =>
        {
            parts(&it.body)
        }
        _ if is_idle(stmt) => vec![],
        _ => vec![stmt],
    };
    block.stmts.iter().flat_map(parts_of).collect()
}

pub fn is_idle(stmt: &Stmt) -> bool {
    // Inert text of more than a word may declare a name that the statements after it need.
    matches!(&stmt.kind, StmtKind::Inert(text) if text.iter().all(|it| it.is_ascii_alphabetic() || *it == b';'))
}

/// Whether a statement can be copied with other names for its variables, and always runs to its end.
pub fn is_plain(stmt: &Stmt) -> bool {
    let has_opaque =
        stmt.any_node(&mut |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Opaque(_), .. })));
    match &stmt.kind {
        _ if has_opaque => false,
        StmtKind::Assign(_) | StmtKind::Declare(_) | StmtKind::Eval(_) => true,
        StmtKind::If { then, otherwise, .. } => [then, otherwise].into_iter().flat_map(parts).all(is_plain),
        _ => false,
    }
}

/// Whether all calls in a loop are of library functions that only see their arguments' values.
pub fn only_computes<'p>(an: &Analysis<'p>, proc: &'p Proc, root: &'p Stmt) -> bool {
    let mut computes = an.hazards(proc, root).is_empty();
    root.walk(&mut |stmt| {
        let is_header = matches!(stmt.kind, StmtKind::For(_));
        stmt.walk_nodes(&mut |node| match node {
            Node::Expr(expr @ Expr { kind: ExprKind::Call(call), .. }) => {
                let is_number = |arg: &Arg| matches!(&arg.value, Operand::Value(it) if it.ty.is_arithmetic());
                computes &=
                    an.routine(expr).is_some() && expr.ty.is_arithmetic() && call.args.iter().all(is_number)
            }
            Node::Expr(Expr { kind: ExprKind::Assign { .. }, .. }) => computes &= !is_header,
            _ => {}
        })
    });
    computes
}

impl<'a, 'p> Nest<'a, 'p> {
    /// The loops and statements of a nest with a plain shape, if its bounds are affine. The loops in `block` only
    /// run from the first of their variables to the second.
    pub fn new(
        an: &'a Analysis<'p>,
        proc: &'p Proc,
        root: &'p Stmt,
        block: &[(&Stmt, [Place; 2])],
    ) -> Option<Self> {
        let mut nest = Self {
            an,
            proc,
            loops: vec![],
            statements: vec![],
            indices: (0..MOST_LOOPS_DEEP).map(|_| an.symbols.local(None, None)).collect(),
            parameters: RefCell::default(),
            temporaries: vec![],
            exceptions: vec![],
            may_reassociate: false,
        };
        let outside = Statement {
            stmt: root,
            loops: vec![],
            positions: vec![],
            domain: vec![],
            accesses: vec![],
            references: vec![],
        };
        only_computes(an, proc, root).then_some(())?;
        nest.add(root, &outside, block)?;
        Some(nest)
    }

    fn add(&mut self, stmt: &'p Stmt, around: &Statement<'p>, block: &[(&Stmt, [Place; 2])]) -> Option<()> {
        let indices = around
            .loops
            .iter()
            .map(|it| self.loops[*it].counted.index)
            .zip(self.indices.clone())
            .collect_vec();
        let root = self.loops.first().map_or(stmt, |it| it.stmt);
        let within = Within { proc: self.proc, nest: root, indices: &indices };
        let Statement { loops, positions, domain, .. } = around;
        let (loops, positions, domain) = (loops.clone(), positions.clone(), domain.clone());
        let mut inside = Statement { stmt, loops, positions, domain, accesses: vec![], references: vec![] };
        let StmtKind::For(counted) = &stmt.kind else {
            self.statements.push(Statement { accesses: self.an.accesses_within(within, stmt), ..inside });
            return Some(());
        };
        let (range, step) = self.an.range_within(within, stmt).filter(|(_, step)| step.abs() == 1)?;
        let narrowed = block.iter().find(|(narrowed, _)| std::ptr::eq(*narrowed, stmt));
        let range =
            narrowed.map_or(range, |(_, ends)| ends.clone().map(|it| self.an.symbols.input(it.load())));
        let (depth, body) = (around.loops.len(), parts(&counted.body));
        let [low, high] = if step > 0 { [&range[0], &range[1]] } else { [&range[1], &range[0]] };
        let (index, symbols) = (Poly::from(self.indices[depth]), &self.an.symbols);
        inside.domain.extend(extremes(low, BinaryOp::Max, symbols).iter().map(|low| &index - low));
        inside.domain.extend(extremes(high, BinaryOp::Min, symbols).iter().map(|high| high - &index));
        (counted.first.ty.is_integer() && inside.domain.iter().all(|it| self.formula(it).is_some()))
            .then_some(())?;

        inside.loops.push(self.loops.len());
        let is_innermost = !body.iter().any(|it| matches!(it.kind, StmtKind::For(_)));
        self.loops.push(Loop { stmt, counted, depth, range, step, is_innermost });
        for (position, part) in body.into_iter().enumerate() {
            inside.positions.push(position);
            self.add(part, &inside, block)?;
            inside.positions.pop();
        }
        Some(())
    }

    pub fn root(&self) -> &'p Stmt {
        self.loops[0].stmt
    }

    pub fn depth(&self) -> usize {
        self.statements.iter().map(|it| it.loops.len()).max().unwrap_or(0)
    }

    /// A statement's loop at some depth.
    pub fn loop_of(&self, statement: &Statement, depth: usize) -> &Loop<'p> {
        &self.loops[statement.loops[depth]]
    }

    /// The index of a statement's loop at some depth, negated if it counts down.
    pub fn progress(&self, statement: &Statement, depth: usize) -> Poly {
        &Poly::from(self.indices[depth]) * self.loop_of(statement, depth).step
    }

    /// The vector that orders the instances as the source does. All statements' have the same length.
    pub fn source_time(&self, statement: &Statement) -> Vec<Poly> {
        let level =
            |(depth, position): (usize, &usize)| [self.progress(statement, depth), (*position as i64).into()];
        let levels = statement.positions.iter().enumerate().flat_map(level);
        levels.pad_using(2 * self.depth(), |_| Poly::default()).collect()
    }

    /// How many loops, from the outside, are around all statements.
    pub fn shared_depth(&self) -> usize {
        self.statements.iter().map(|it| it.shared_depth(&self.statements[0])).min().unwrap_or(0)
    }
}

impl Statement<'_> {
    /// How many loops are around both.
    pub fn shared_depth(&self, other: &Self) -> usize {
        self.loops.iter().zip(&other.loops).take_while(|(own, theirs)| own == theirs).count()
    }
}

impl Loop<'_> {
    /// Whether dependence analysis found its iterations to be independent, reductions aside.
    pub fn is_parallel(&self) -> bool {
        self.counted.facts.verdict.as_ref().is_some_and(|it| it.class == LoopClass::Parallel)
    }
}
