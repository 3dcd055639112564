//! Where jumps go, and which loops can be counted.

use super::Analysis;
use super::allocators::site;
use super::touches::Touches;
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Label(Name),
    Break(Option<Name>),
    Continue(Option<Name>),
    /// A return, or anywhere at all.
    Outside,
}

pub fn targets(jump: &Jump) -> Vec<Target> {
    match jump {
        Jump::Goto(label) => vec![Target::Label(*label)],
        Jump::Break(name) => vec![Target::Break(*name)],
        Jump::Continue(name) => vec![Target::Continue(*name)],
        Jump::BySign(_, labels) => labels.map(Target::Label).into(),
        Jump::ByIndex(_, labels) => labels.iter().copied().map(Target::Label).collect(),
    }
}

/// Whether a jump that comes from inside or before `stmt`, and has not ended yet, ends there.
pub fn ends_at(proc: &Proc, target: Target, stmt: &Stmt) -> bool {
    let (name, is_loop) = match &stmt.kind {
        StmtKind::For(it) => (it.name, true),
        StmtKind::While(it) => (it.name, true),
        StmtKind::Scope(it) => (it.name, false),
        StmtKind::Switch(_) => return target == Target::Break(None) && proc.language == Language::C,
        StmtKind::Label(label) => return target == Target::Label(*label),
        _ => return false,
    };
    match target {
        Target::Break(None) | Target::Continue(None) => is_loop,
        Target::Break(named) | Target::Continue(named) => named == name,
        Target::Label(_) | Target::Outside => false,
    }
}

/// Whether a block ends in a jump that is always taken.
pub fn always_jumps(block: &Block) -> bool {
    block.stmts.iter().rfind(|it| !matches!(it.kind, StmtKind::Comment(_))).is_some_and(|last| {
        match &last.kind {
            StmtKind::Jump(Jump::ByIndex(..)) => false,
            StmtKind::Jump(_) | StmtKind::Return(_) => true,
            StmtKind::Group(body) => always_jumps(body),
            StmtKind::Scope(scope) => scope.name.is_none() && always_jumps(&scope.body),
            _ => false,
        }
    })
}

/// Where a statement itself may jump.
pub fn own_targets(stmt: &Stmt) -> Vec<Target> {
    let mut found = match &stmt.kind {
        StmtKind::Jump(jump) => targets(jump),
        StmtKind::Return(_) | StmtKind::Opaque(Opaque { jumps: true, .. }) => vec![Target::Outside],
        StmtKind::Io(io) => {
            let label = |(_, it): &(Name, Specifier)| {
                if let Specifier::Jump(to) = it { Some(Target::Label(*to)) } else { None }
            };
            io.specifiers.iter().filter_map(label).collect()
        }
        _ => vec![],
    };
    stmt.walk_nodes(&mut |node| {
        if matches!(node, Node::Expr(Expr { kind: ExprKind::Opaque(it), .. }) if it.jumps) {
            found.push(Target::Outside);
        }
    });
    found
}

/// The jumps that leave a block, each with its place.
pub fn leaving(proc: &Proc, block: &Block) -> Vec<(Target, Location)> {
    let mut found = vec![];
    for stmt in &block.stmts {
        found.extend(own_targets(stmt).into_iter().map(|target| (target, stmt.location)));
        let inner = stmt.blocks().into_iter().flat_map(|inner| leaving(proc, inner));
        found.extend(inner.filter(|(target, _)| !ends_at(proc, *target, stmt)));
    }
    if !found.is_empty() {
        for label in block.stmts.iter().filter(|stmt| matches!(stmt.kind, StmtKind::Label(_))) {
            found.retain(|(target, _)| !ends_at(proc, *target, label));
        }
    }
    found
}

/// Where a statement may jump to, other than its own end.
pub fn ways_away(proc: &Proc, stmt: &Stmt) -> Vec<Target> {
    let inner = stmt.blocks().into_iter().flat_map(|block| leaving(proc, block)).map(|(target, _)| target);
    own_targets(stmt).into_iter().chain(inner).filter(|it| !ends_at(proc, *it, stmt)).collect()
}

/// How many jumps in a block name each label; `None` counts those that may go anywhere.
fn jump_counts(block: &Block) -> FxHashMap<Option<Name>, usize> {
    let mut counts = FxHashMap::default();
    block.walk(&mut |stmt| {
        for target in own_targets(stmt) {
            match target {
                Target::Label(label) => *counts.entry(Some(label)).or_default() += 1,
                Target::Outside if !matches!(stmt.kind, StmtKind::Return(_)) => {
                    *counts.entry(None).or_default() += 1
                }
                _ => {}
            }
        }
    });
    counts
}

impl<'p> Analysis<'p> {
    /// The place of a jump that ends a loop before its last trip.
    pub fn way_out(&self, proc: &Proc, stmt: &Stmt) -> Option<Location> {
        self.ways_out.get_or(site(stmt), || {
            let goes_on = |target| matches!(target, Target::Continue(_)) && ends_at(proc, target, stmt);
            let jumps = stmt.blocks().into_iter().flat_map(|block| leaving(proc, block));
            jumps.filter(|(target, _)| !goes_on(*target)).map(|(_, at)| at).next()
        })
    }

    /// How many jumps lead to a label, unless opaque code may add to them.
    pub fn jumps_to(&self, proc: &Proc, label: Name) -> Option<usize> {
        let count = self.all_jump_counts(proc).get(&Some(label)).copied().unwrap_or(0);
        (!self.has_opaque_jumps(proc)).then_some(count)
    }

    pub fn has_opaque_jumps(&self, proc: &Proc) -> bool {
        self.all_jump_counts(proc).contains_key(&None)
    }

    fn all_jump_counts(&self, proc: &Proc) -> Rc<FxHashMap<Option<Name>, usize>> {
        self.jump_counts.get_or(proc.id, || Rc::new(jump_counts(&proc.body)))
    }

    /// Whether no jump or ENTRY leads into the middle of the block from outside it.
    pub fn is_entered_at_top(&self, proc: &Proc, block: &'p Block) -> bool {
        self.entered_at_top.get_or(site(block), || {
            let (mut labels, mut has_entry) = (vec![], false);
            block.walk(&mut |stmt| match stmt.kind {
                StmtKind::Label(label) => labels.push(Some(label)),
                StmtKind::Entry(_) => has_entry = true,
                _ => {}
            });
            if labels.is_empty() {
                return !has_entry;
            }
            let (all, own) = (self.all_jump_counts(proc), jump_counts(block));
            !has_entry && labels.iter().chain([&None]).all(|label| all.get(label) == own.get(label))
        })
    }

    /// Whether the values of a loop's index are fixed where it starts.
    pub fn is_counted(&self, proc: &Proc, stmt: &'p Stmt, counted: &'p For) -> bool {
        let index = Place::var(&self.program[counted.index]);
        let body = self.block_touches(&counted.body);
        let is_plain = matches!(index.ty, Type::Int { bytes: 4..=8, .. } | Type::Pointer { .. })
            || (counted.test == LoopTest::Counted && matches!(index.ty, Type::Int { bytes: ..=8, .. }));
        if !is_plain
            || self.program[counted.index].flags.volatile
            || !self.is_entered_at_top(proc, &counted.body)
        {
            return false;
        }
        // Fortran forbids changing the index, but a callee may be seen to write it only through another caller.
        if body.clobbers(&self.points_to.place(&index), self.tag(&index)) {
            return false;
        }
        let step = constant(&counted.step);
        let is_unsigned = |ty: &Type| matches!(ty, Type::Int { signed: false, .. });
        let heads_for_limit = match counted.test {
            LoopTest::Counted => return step != Some(0),
            LoopTest::Lt | LoopTest::Le => step.is_none_or(|step| step > 0),
            // An unsigned index that passes zero wraps round.
            LoopTest::Gt | LoopTest::Ge if is_unsigned(&index.ty) => {
                step == Some(-1) && counted.test == LoopTest::Gt
            }
            LoopTest::Gt | LoopTest::Ge => step.is_none_or(|step| step < 0),
            LoopTest::Ne if is_unsigned(&index.ty) => {
                (step == Some(1) && constant(&counted.first) == Some(0))
                    || (step == Some(-1) && constant(&counted.limit) == Some(0))
            }
            LoopTest::Ne => matches!(step, Some(1 | -1)),
        };
        let compares_as_is = match (&index.ty, &counted.limit.ty) {
            (Type::Pointer { .. }, limit) => limit.is_pointer() && step.is_some(),
            (index, limit) if is_unsigned(limit) && !is_unsigned(index) => {
                constant(&counted.first) >= Some(0) && step > Some(0)
            }
            (_, limit) => matches!(limit, Type::Int { bytes: ..=8, .. }),
        };
        let touches = self.touches(stmt);
        heads_for_limit
            && compares_as_is
            && [&counted.limit, &counted.step].iter().all(|it| self.is_steady(it, &touches))
    }

    /// Whether an expression has no side effect, and keeps its value across these writes.
    pub fn is_steady(&self, expr: &Expr, across: &Touches) -> bool {
        !Node::Expr(expr).any(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Load(place), .. }) => {
                place.variable().is_some_and(|var| self.program[var].flags.volatile)
                    || across.clobbers(&self.points_to.place(place), self.tag(place))
            }
            Node::Expr(Expr { kind: ExprKind::Assign { .. } | ExprKind::Opaque(_), .. }) => true,
            Node::Expr(Expr { kind: ExprKind::Call(_), .. }) => {
                let mut call = Touches::default();
                self.add_node(node, self.program.procs[0].location, &mut call);
                !call.writes.is_empty()
                    || !call.hazards.is_empty()
                    || call.reads.keys().any(|it| across.writes.contains_key(it))
            }
            _ => false,
        })
    }
}

/// Whether evaluating a node may assign or call anything.
pub fn has_side_effects(node: Node) -> bool {
    node.any(&mut |node| {
        matches!(
            node,
            Node::Expr(Expr { kind: ExprKind::Assign { .. } | ExprKind::Call(_) | ExprKind::Opaque(_), .. })
        )
    })
}

/// The value of an integer constant expression.
pub fn constant(expr: &Expr) -> Option<i64> {
    match &expr.bare().kind {
        ExprKind::Int(value) => Some(*value),
        ExprKind::Convert { value, .. } if matches!(expr.ty, Type::Int { bytes: 4.., .. }) => constant(value),
        ExprKind::Unary(UnaryOp::Neg, value) => constant(value)?.checked_neg(),
        ExprKind::Unary(UnaryOp::Plus, value) => constant(value),
        ExprKind::Binary(op, left, right) if expr.ty.is_integer() => {
            let (left, right) = (constant(left)?, constant(right)?);
            match op {
                BinaryOp::Add => left.checked_add(right),
                BinaryOp::Sub => left.checked_sub(right),
                BinaryOp::Mul => left.checked_mul(right),
                BinaryOp::Div => left.checked_div(right),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Whether an expression is the number zero.
pub fn is_zero(value: &Expr) -> bool {
    match &value.bare().kind {
        ExprKind::Convert { value, .. } => is_zero(value),
        // The digits before any exponent or kind.
        ExprKind::Literal(text) => text
            .split(|it| it.is_ascii_alphabetic() || *it == b'_')
            .next()
            .is_some_and(|digits| digits.contains(&b'0') && digits.iter().all(|it| b"0.".contains(it))),
        _ => constant(value) == Some(0),
    }
}
