//! Finds the loops that may be given another version, and puts the versions in.

use super::Version;
use super::code::plus;
use crate::analysis::control::constant;
use crate::analysis::streams::VECTOR_SPEEDUP;
use crate::distribution::nests::loops_of;
use crate::edits::Edits;
use crate::make::{self, widened};
use crate::trips::safe_limit;
use pcc_dialects::ir::*;

/// A loop, with what is around it.
#[derive(Clone, Copy)]
pub struct Site<'p> {
    pub proc: &'p Proc,
    pub stmt: &'p Stmt,
    /// The partition that narrows this very loop to a rank's block.
    partition: Option<(&'p Stmt, &'p Partition)>,
    /// Whether a pipeline in a caller, or a partition further out, narrows it to a tile.
    is_tile: bool,
}

/// What a search does after it has seen a loop.
#[derive(PartialEq)]
pub enum Then {
    Enter,
    Skip,
}

/// Visits the loops that a test can be put around, outer ones first.
pub fn search<'p>(proc: &'p Proc, visit: &mut dyn FnMut(Site<'p>) -> Then) {
    if !proc.flags.frozen {
        search_block(proc, &proc.body, visit);
    }
}

fn search_block<'p>(proc: &'p Proc, block: &'p Block, visit: &mut dyn FnMut(Site<'p>) -> Then) {
    for stmt in &block.stmts {
        match &stmt.kind {
            StmtKind::For(counted) => {
                let site = Site { proc, stmt, partition: None, is_tile: false };
                if is_undone(stmt) && visit(site) == Then::Enter {
                    search_block(proc, &counted.body, visit);
                }
            }
            StmtKind::Dist(op) => match &**op {
                DistOp::Partition(it) if it.order == Order::Owner => search_block(proc, &it.body, visit),
                DistOp::Partition(it) => {
                    for divided in &it.body.stmts {
                        let site = Site { proc, stmt: divided, partition: Some((stmt, it)), is_tile: false };
                        if is_undone(divided) && visit(site) == Then::Enter {
                            search_below(proc, divided, site.narrowed().len() - 1, visit);
                        }
                    }
                }
                _ => {}
            },
            StmtKind::Omp(op) => match op.construct {
                Construct::For | Construct::ParallelFor | Construct::Share => {
                    let collapsed = op.clauses.iter().find_map(|it| match it {
                        Clause::Collapse(loops) => Some(*loops),
                        Clause::Pipeline { .. } => Some(2),
                        _ => None,
                    });
                    op.body
                        .stmts
                        .iter()
                        .for_each(|it| search_below(proc, it, collapsed.unwrap_or(1) as usize - 1, visit));
                }
                Construct::Simd => {}
                _ => search_block(proc, &op.body, visit),
            },
            StmtKind::Task(_)
            | StmtKind::While(_)
            | StmtKind::If { .. }
            | StmtKind::Switch(_)
            | StmtKind::Scope(_)
            | StmtKind::Group(_) => {
                stmt.blocks().into_iter().for_each(|inner| search_block(proc, inner, visit))
            }
            _ => {}
        }
    }
}

/// Whether each thread that runs a procedure gets its own of the variables that a version declares.
pub fn has_own_locals(program: &Program, proc: &Proc) -> bool {
    !program.flags_of(proc).iter().any(|it| it == "-fno-automatic" || it.starts_with("-fmax-stack-var-size"))
}

/// Whether a statement is a loop that no pass has given its final form.
pub fn is_undone(stmt: &Stmt) -> bool {
    stmt.loop_facts().is_some_and(|it| !it.settled && it.restructured.is_none() && !it.runs_by_block())
}

/// Searches inside a loop and the `more` loops below it, all of which must stay as they are.
fn search_below<'p>(proc: &'p Proc, stmt: &'p Stmt, more: usize, visit: &mut dyn FnMut(Site<'p>) -> Then) {
    match &stmt.kind {
        StmtKind::For(counted) if is_undone(stmt) && more == 0 => search_block(proc, &counted.body, visit),
        StmtKind::For(counted) if is_undone(stmt) => {
            counted.body.stmts.iter().for_each(|it| search_below(proc, it, more - 1, visit))
        }
        _ => {}
    }
}

impl<'p> Site<'p> {
    /// Notes whether the loop is among those that [`CalledLoop::all_tiled`](crate::distribution::CalledLoop) gives.
    #[must_use]
    pub fn among(self, called_tiles: &[&Stmt]) -> Self {
        Self { is_tile: called_tiles.iter().any(|it| std::ptr::eq(*it, self.stmt)), ..self }
    }

    /// The loops that the runtime narrows to a rank's block or tile.
    fn narrowed(&self) -> Vec<&'p Stmt> {
        let count = self
            .partition
            .map_or(self.is_tile.into(), |(_, it)| 1 + it.tiling.as_ref().map_or(0, |it| it.inner.len()));
        loops_of(self.stmt).take(count).collect()
    }

    /// Those loops, each with the variables that will hold its first and its last index.
    pub fn block(&self, edits: &mut Edits) -> Vec<(&'p Stmt, [Place; 2])> {
        let mut ends = |level| {
            ["first", "last"].map(|end| edits.variable(self.proc, &format!("block_{end}{level}"), &Type::I64))
        };
        self.narrowed().into_iter().enumerate().map(|(level, stmt)| (stmt, ends(level))).collect()
    }

    /// The first and the last index of the loop, or of a rank's block of it, unless inner loops are narrowed too.
    pub fn ends(&self, edits: &mut Edits) -> Option<[Expr; 2]> {
        let StmtKind::For(counted) = &self.stmt.kind else { return None };
        match &self.block(edits)[..] {
            [] => Some([widened(counted.first.clone()), last_index(counted)?]),
            [(_, ends)] => Some(ends.clone().map(Place::load)),
            _ => None,
        }
    }

    /// The innermost of the loops that are narrowed together, as one that is narrowed by itself.
    #[must_use]
    pub fn innermost(self) -> Self {
        match self.narrowed()[..] {
            [_, .., stmt] => Self { stmt, partition: None, is_tile: true, ..self },
            _ => self,
        }
    }

    /// Makes the version run in the loop's place whenever its condition holds.
    pub fn install(&self, Version { summary, condition, code }: Version, edits: &mut Edits) {
        let at = self.stmt.location;
        edits.note(self.stmt, move |facts| facts.restructured = Some(summary.into()));
        if self.narrowed().is_empty() {
            return edits
                .replace(self.stmt, move |stmt| vec![make::branch(condition, vec![code], vec![stmt], at)]);
        }
        for (stmt, [first, last]) in self.block(edits) {
            edits.note(stmt, move |facts| {
                facts.whole_block = first.as_var().zip(last.as_var()).map(<[_; 2]>::from)
            });
        }
        // A partition holds nothing but its loop, so the test waits inside until the block's bounds are known.
        edits.change(self.stmt, move |stmt| {
            if let StmtKind::For(counted) = &mut stmt.kind {
                counted.body.stmts.insert(0, make::branch(condition, vec![code], vec![], at));
            }
        });
    }

    /// Tells the partition that its loop now runs on vector units, so that the runtime weighs its transfers against
    /// less work. The loop is no longer dealt out in turn, in pieces that are too short to reuse anything.
    pub fn update_partition(&self, program: &Program, edits: &mut Edits) {
        let Some((stmt, partition)) = self.partition.filter(|(_, it)| it.order == Order::Concurrent) else {
            return;
        };
        let template = partition.on.and_then(|(template, _)| program.templates.get(&template));
        let is_cyclic = template.is_some_and(|it| it.cutting.cyclic == Some(0));
        edits.change(stmt, move |stmt| {
            if let StmtKind::Dist(op) = &mut stmt.kind
                && let DistOp::Partition(partition) = &mut **op
            {
                partition.tiling.take_if(|_| is_cyclic);
                for work in partition.work.iter_mut().flatten() {
                    *work = plus(
                        Expr::binary(BinaryOp::Div, work.clone(), Expr::int(VECTOR_SPEEDUP)),
                        Expr::int(1),
                    );
                }
            }
        });
    }
}

/// The last index of a loop whose step is 1 or -1.
pub fn last_index(counted: &For) -> Option<Expr> {
    let step = constant(&counted.step).filter(|step| step.abs() == 1)?;
    let limit = widened(safe_limit(counted));
    Some(match counted.test {
        LoopTest::Counted | LoopTest::Le | LoopTest::Ge => limit,
        LoopTest::Lt | LoopTest::Gt | LoopTest::Ne => plus(limit, Expr::int(-step)),
    })
}
