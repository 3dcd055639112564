//! Splits a body into what is *uniform*, which is done once for all lanes, and what *varies* from lane to lane.
//! All loops must be uniform.

use super::scratch::Scratch;
use crate::analysis::Analysis;
use crate::analysis::touches::Touches;
use crate::locality::copy::is_lazy;
use crate::threads::as_counted;
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;
use std::rc::Rc;

pub enum Step {
    /// An assignment to a uniform scalar.
    Once(Stmt),
    /// A loop or a branch that all lanes take alike, without its statements, and the steps of each of its blocks.
    Control(Stmt, Vec<Vec<Step>>),
    /// Assignments and branches that share one loop over the lanes.
    Lanes(Vec<Stmt>),
    /// The same, except for the lane whose index has a uniform value. Most strips have no such lane.
    Others(Expr, Vec<Stmt>),
}

pub struct Variation<'a, 'p> {
    pub an: &'a Analysis<'p>,
    pub index: VarId,
    scratch: &'a Scratch,
    touches: Rc<Touches>,
    /// The index, and the scratch that differs between lanes.
    varying: FxHashSet<VarId>,
}

impl<'a, 'p> Variation<'a, 'p> {
    pub fn new(an: &'a Analysis<'p>, root: &'p Stmt, scratch: &'a Scratch, body: &[Stmt]) -> Option<Self> {
        let index = as_counted(root)?.index;
        let arrays = scratch.vars.iter().filter(|(_, own)| !own.dims.is_empty()).map(|(var, _)| *var);
        let mut this =
            Self { an, index, scratch, touches: an.touches(root), varying: arrays.chain([index]).collect() };
        loop {
            let known = this.varying.len();
            this.spread(body, false);
            if this.varying.len() == known {
                return (!scratch.vars.contains_key(&index)).then_some(this);
            }
        }
    }

    fn spread(&mut self, stmts: &[Stmt], is_in_varying_branch: bool) {
        for stmt in stmts {
            let varies = is_in_varying_branch || self.may_vary(stmt);
            if let (StmtKind::Assign(assign), true) = (&stmt.kind, varies) {
                self.varying.extend(self.scratch.owner(&assign.target));
            }
            stmt.blocks().into_iter().for_each(|inner| self.spread(&inner.stmts, varies));
        }
    }

    pub fn is_varying(&self, var: VarId) -> bool {
        self.varying.contains(&var)
    }

    fn is_uniform_scratch(&self, var: VarId) -> bool {
        self.scratch.vars.contains_key(&var) && !self.is_varying(var)
    }

    fn names_varying(&self, node: Node) -> bool {
        match node {
            Node::Place(Place { kind: PlaceKind::Var(var), .. }) => self.is_varying(*var),
            Node::Expr(Expr { kind: ExprKind::Inquiry(_, array), .. }) if !self.is_shared(array) => false,
            _ => node.any_part(&mut |part| self.names_varying(part)),
        }
    }

    /// Whether a statement itself names what varies, or touches shared storage that the loop writes.
    fn may_vary(&self, stmt: &Stmt) -> bool {
        let is_written = |place: &Place| {
            place.ty.is_arithmetic()
                && self.is_shared(place)
                && self.touches.clobbers(&self.an.points_to.place(place), self.an.tag(place))
        };
        let mut varies = matches!(&stmt.kind, StmtKind::Assign(it) if self.is_shared(&it.target));
        stmt.parts(&mut |part| {
            varies |= self.names_varying(part)
                || part.any(&mut |it| matches!(it, Node::Place(it) if is_written(it)))
        });
        varies
    }

    fn is_shared(&self, place: &Place) -> bool {
        self.scratch.owner(place).is_none()
    }

    fn is_index(&self, expr: &Expr) -> bool {
        expr.as_load().and_then(Place::as_var) == Some(self.index)
    }

    /// `None` if the lanes could part ways in a loop.
    pub fn steps(&self, stmts: &[Stmt]) -> Option<Vec<Step>> {
        let mut steps = vec![];
        for stmt in stmts {
            let has_loop = stmt.any(&mut |it| it.loop_facts().is_some());
            let varies =
                self.may_vary(stmt) || as_counted(stmt).is_some_and(|it| !self.is_uniform_scratch(it.index));
            let step = match &stmt.kind {
                _ if varies && has_loop => return None,
                _ if varies => self.for_others(stmt).unwrap_or_else(|| Step::Lanes(vec![stmt.clone()])),
                StmtKind::Assign(_) => Step::Once(stmt.clone()),
                _ => {
                    let blocks =
                        stmt.blocks().iter().map(|it| self.steps(&it.stmts)).collect::<Option<_>>()?;
                    let mut header = stmt.clone();
                    header.blocks_mut().into_iter().for_each(|it| it.stmts.clear());
                    Step::Control(header, blocks)
                }
            };
            match (steps.last_mut(), step) {
                (Some(Step::Lanes(earlier)), Step::Lanes(more)) => earlier.extend(more),
                (_, step) => steps.push(step),
            }
        }
        Some(steps)
    }

    /// Recognises `if (j != i)`, as a sum over all other particles has it.
    fn for_others(&self, stmt: &Stmt) -> Option<Step> {
        let StmtKind::If { condition, then, otherwise } = &stmt.kind else { return None };
        let ExprKind::Binary(BinaryOp::Ne, left, right) = &condition.bare().kind else { return None };
        let (_, other) = [(left, right), (right, left)].into_iter().find(|(own, _)| self.is_index(own))?;
        let is_plain =
            other.as_load().and_then(Place::as_var).is_some_and(|var| self.is_uniform_scratch(var))
                && matches!(other.ty, Type::Int { signed: true, .. });
        (is_plain && otherwise.stmts.is_empty()).then(|| Step::Others((**other).clone(), then.stmts.clone()))
    }

    /// Whether the lanes' elements of shared storage lie far apart.
    pub fn leaps(&self, place: &Place) -> bool {
        let is_fixed = |node: Node| !self.names_varying(node);
        let walks = match &place.kind {
            PlaceKind::Var(_) => true,
            PlaceKind::Deref(pointer, Some(at)) => is_fixed(Node::Expr(pointer)) && self.follows_index(at),
            PlaceKind::Index(whole, subscripts) => {
                let fits = |(dim, it): (usize, &Subscript)| match it {
                    Subscript::At(at) if dim == 0 => self.follows_index(at),
                    Subscript::At(at) => is_fixed(Node::Expr(at)),
                    Subscript::Range { .. } => false,
                };
                is_fixed(Node::Place(whole)) && subscripts.iter().enumerate().all(fits)
            }
            _ => false,
        };
        self.is_shared(place) && !walks && !is_fixed(Node::Place(place))
    }

    /// Whether a subscript is the index plus something uniform.
    fn follows_index(&self, subscript: &Expr) -> bool {
        let is_shifted = |moving, by| self.follows_index(moving) && !self.names_varying(Node::Expr(by));
        match &subscript.bare().kind {
            ExprKind::Convert { value, .. } => self.follows_index(value),
            ExprKind::Binary(BinaryOp::Add, left, right) => {
                is_shifted(left, right) || is_shifted(right, left)
            }
            ExprKind::Binary(BinaryOp::Sub, left, right) => is_shifted(left, right),
            _ => self.is_index(subscript),
        }
    }

    /// The leaping elements that each trip of an innermost loop reads again, so that they can be gathered once.
    pub fn gathered<'s>(&self, trip: &'s [Step]) -> Vec<&'s Place> {
        let [Step::Lanes(stmts) | Step::Others(_, stmts)] = trip else { return vec![] };
        let (mut found, mut stores) = (vec![], false);
        let is_own = |it: Node| matches!(it, Node::Place(it) if !self.is_shared(it));
        for stmt in stmts {
            stmt.walk(&mut |it| {
                stores |= matches!(&it.kind, StmtKind::Assign(it) if self.is_shared(&it.target))
            });
            let StmtKind::Assign(Assign { value, .. }) = &stmt.kind else { continue };
            if !Node::Expr(value).any(&mut |it| matches!(it, Node::Expr(it) if is_lazy(it))) {
                Node::Expr(value).walk(&mut |node| match node {
                    Node::Place(it)
                        if it.ty.is_floating() && self.leaps(it) && !node.any(&mut |it| is_own(it)) =>
                    {
                        found.push(it)
                    }
                    _ => {}
                });
            }
        }
        found.into_iter().unique().filter(|_| !stores).collect()
    }
}

/// Visits steps at any depth, each with the number of loops around it.
pub fn walk<'s>(steps: &'s [Step], depth: usize, visit: &mut dyn FnMut(&'s Step, usize)) {
    for step in steps {
        visit(step, depth);
        if let Step::Control(header, blocks) = step {
            let depth = depth + usize::from(header.loop_facts().is_some());
            blocks.iter().for_each(|it| walk(it, depth, visit));
        }
    }
}
