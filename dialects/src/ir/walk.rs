//! Traversals of statements and expressions.

use super::*;

/// A direct part of a statement, an expression or a place.
#[derive(Clone, Copy, Debug)]
pub enum Node<'a> {
    Expr(&'a Expr),
    Place(&'a Place),
}

#[derive(Debug)]
pub enum NodeMut<'a> {
    Expr(&'a mut Expr),
    Place(&'a mut Place),
}

/// Defines the shared and the mutable traversals from one text.
macro_rules! traversals {
    ($node:ident, $blocks:ident, $parts:ident, $iter:ident $(, $mut:tt)?) => {
        impl Stmt {
            /// The blocks directly inside this statement, in source order.
            pub fn $blocks(&$($mut)? self) -> Vec<&$($mut)? Block> {
                match &$($mut)? self.kind {
                    StmtKind::For(it) => vec![&$($mut)? it.body],
                    StmtKind::While(it) => vec![&$($mut)? it.start, &$($mut)? it.body],
                    StmtKind::If { then, otherwise, .. } => vec![then, otherwise],
                    StmtKind::Switch(it) => it.arms.$iter().map(|(_, body)| body).collect(),
                    StmtKind::Scope(it) => vec![&$($mut)? it.body],
                    StmtKind::Group(body) => vec![body],
                    StmtKind::Where(arms) => arms.$iter().map(|(_, body)| body).collect(),
                    StmtKind::Forall(it) => vec![&$($mut)? it.body],
                    StmtKind::Omp(it) => vec![&$($mut)? it.body],
                    StmtKind::Craft(op) => match &$($mut)? **op {
                        CraftOp::Master { body, .. } | CraftOp::Critical(body) | CraftOp::Replaced(body) => vec![body],
                        _ => vec![],
                    },
                    StmtKind::Dist(op) => match &$($mut)? **op {
                        DistOp::Partition(Partition { setup, body, results, .. }) => vec![setup, body, results],
                        DistOp::Need(need) => vec![&$($mut)? need.setup],
                        _ => vec![],
                    },
                    StmtKind::Task(op) => match &$($mut)? **op {
                        TaskOp::Graph(graph) => vec![&$($mut)? graph.tasks],
                        TaskOp::Task(MacroTask { setup, body, .. }) => vec![setup, body],
                        TaskOp::Value { .. } => vec![],
                    },
                    StmtKind::Mpi(op) => match &$($mut)? **op {
                        MpiOp::OnRoot { body, .. } => vec![body],
                        _ => vec![],
                    },
                    _ => vec![],
                }
            }

            /// Visits this statement's own expressions and places, and not those of nested statements.
            pub fn $parts<'a>(&'a $($mut)? self, visit: &mut dyn FnMut($node<'a>)) {
                let mut expr = |it: &'a $($mut)? Expr| visit($node::Expr(it));
                match &$($mut)? self.kind {
                    StmtKind::Assign(it) => it.$parts(visit),
                    StmtKind::Eval(it) | StmtKind::If { condition: it, .. } => expr(it),
                    StmtKind::Declare(all) => all.$iter().flat_map(|it| it.value.$iter()).for_each(expr),
                    StmtKind::For(it) => {
                        let For { first, limit, step, .. } = &$($mut)? **it;
                        [first, limit, step].into_iter().for_each(expr)
                    }
                    StmtKind::While(it) => {
                        let While { condition, step, .. } = &$($mut)? **it;
                        condition.$iter().chain(step).for_each(expr)
                    }
                    StmtKind::Switch(it) => expr(&$($mut)? it.value),
                    StmtKind::Scope(it) => it.bindings.$iter().for_each(|(_, value)| value.$parts(visit)),
                    StmtKind::Where(arms) => arms.$iter().flat_map(|(mask, _)| mask).for_each(expr),
                    StmtKind::Forall(it) => {
                        let Forall { indices, mask, .. } = &$($mut)? **it;
                        indices.$iter().flat_map(|(_, range)| range).chain(mask).for_each(expr)
                    }
                    StmtKind::Jump(Jump::BySign(it, _) | Jump::ByIndex(it, _)) => expr(it),
                    StmtKind::Return(it) | StmtKind::Stop { code: it, .. } => it.$iter().for_each(expr),
                    StmtKind::Io(it) => it.$parts(visit),
                    StmtKind::Allocate(it) => {
                        let Allocate { objects, options, .. } = &$($mut)? **it;
                        for (place, bounds) in objects {
                            visit($node::Place(place));
                            for (lower, upper) in bounds {
                                lower.$iter().chain([upper]).for_each(|it| visit($node::Expr(it)));
                            }
                        }
                        options.$iter().for_each(|(_, value)| value.$parts(visit));
                    }
                    StmtKind::Opaque(it) => it.operands.$iter().for_each(expr),
                    StmtKind::Omp(it) => it.clauses.$iter().for_each(|clause| clause.$parts(visit)),
                    StmtKind::Craft(op) => {
                        if let CraftOp::DoShared { on: Some(place), .. } = &$($mut)? **op {
                            visit($node::Place(place));
                        }
                    }
                    StmtKind::Dist(op) => match &$($mut)? **op {
                        DistOp::Partition(it) => it.work.$iter().flatten().for_each(expr),
                        DistOp::Footprint(it) => it.$parts(visit),
                        DistOp::Require(it) => expr(it),
                        DistOp::Register { base, bytes, .. } => {
                            expr(bytes);
                            base.$parts(visit);
                        }
                        DistOp::Family(_) | DistOp::Need(_) => {}
                    },
                    StmtKind::Mpi(op) => match &$($mut)? **op {
                        MpiOp::Allreduce { place, count, .. } => {
                            count.$iter().for_each(expr);
                            visit($node::Place(place));
                        }
                        MpiOp::Bcast(place) => visit($node::Place(place)),
                        MpiOp::Direct(op) => op.$parts(visit),
                        MpiOp::IoItem { data, extent, .. } => {
                            extent.$iter().flatten().for_each(expr);
                            data.$parts(visit);
                        }
                        MpiOp::MultiIo(MultiIo { done, file, position, .. }) => {
                            [file].into_iter().chain(position).for_each(expr);
                            visit($node::Place(done));
                        }
                        _ => {}
                    },
                    StmtKind::Task(op) => match &$($mut)? **op {
                        TaskOp::Graph(_) => {}
                        TaskOp::Task(task) => expr(&$($mut)? task.work),
                        TaskOp::Value { place, .. } => visit($node::Place(place)),
                    },
                    StmtKind::Group(_)
                    | StmtKind::Label(_)
                    | StmtKind::Entry(_)
                    | StmtKind::Jump(_)
                    | StmtKind::Comment(_)
                    | StmtKind::Inert(_) => {}
                }
            }
        }

        impl Assign {
            fn $parts<'a>(&'a $($mut)? self, visit: &mut dyn FnMut($node<'a>)) {
                visit($node::Expr(&$($mut)? self.value));
                visit($node::Place(&$($mut)? self.target));
            }
        }

        impl Clause {
            fn $parts<'a>(&'a $($mut)? self, visit: &mut dyn FnMut($node<'a>)) {
                match self {
                    Self::If(it) | Self::Worth(it) | Self::NumThreads(it) | Self::Priority(it) => {
                        visit($node::Expr(it))
                    }
                    Self::Depend(_, place) => visit($node::Place(place)),
                    Self::Combine { place, step, .. } => {
                        visit($node::Place(place));
                        step.$iter().for_each(|it| visit($node::Expr(it)));
                    }
                    Self::Buffer(it) => it.elements.$iter().for_each(|it| visit($node::Expr(it))),
                    _ => {}
                }
            }
        }

        impl Operand {
            pub fn $parts<'a>(&'a $($mut)? self, visit: &mut dyn FnMut($node<'a>)) {
                match self {
                    Self::Value(value) => visit($node::Expr(value)),
                    Self::Reference(place) => visit($node::Place(place)),
                }
            }
        }

        impl Io {
            fn $parts<'a>(&'a $($mut)? self, visit: &mut dyn FnMut($node<'a>)) {
                for (_, specifier) in self.specifiers.$iter() {
                    match specifier {
                        Specifier::In(value) => visit($node::Expr(value)),
                        Specifier::Out(place) => visit($node::Place(place)),
                        Specifier::Namelist(_, all) => all.$iter().for_each(|it| visit($node::Place(it))),
                        Specifier::Star | Specifier::Format(_) | Specifier::Jump(_) => {}
                    }
                }
                self.items.$iter().for_each(|item| item.$parts(visit));
            }
        }

        impl IoItem {
            pub fn $parts<'a>(&'a $($mut)? self, visit: &mut dyn FnMut($node<'a>)) {
                match self {
                    Self::Single(operand) => operand.$parts(visit),
                    Self::Loop { range, items, .. } => {
                        range.$iter().for_each(|it| visit($node::Expr(it)));
                        items.$iter().for_each(|item| item.$parts(visit));
                    }
                }
            }
        }

        impl Footprint {
            fn $parts<'a>(&'a $($mut)? self, visit: &mut dyn FnMut($node<'a>)) {
                self.base.$parts(visit);
                let mut expr = |it: &'a $($mut)? Expr| visit($node::Expr(it));
                self.guard.$iter().for_each(&mut expr);
                for Section { bytes, axes, .. } in self.sections.$iter() {
                    bytes.$iter().for_each(&mut expr);
                    axes.$iter().for_each(|axis| axis.$parts(&mut expr));
                }
            }
        }

        impl Axis {
            fn $parts<'a>(&'a $($mut)? self, expr: &mut dyn FnMut(&'a $($mut)? Expr)) {
                match self {
                    Self::Offset(it) => expr(it),
                    Self::Range { stride, lower, upper, fold, track: _ } => {
                        expr(stride);
                        expr(&$($mut)? lower.offset);
                        expr(&$($mut)? upper.offset);
                        if let Fold::Wrap(it) | Fold::Clip(it) = fold {
                            expr(it);
                        }
                    }
                    Self::Follow => {}
                }
            }
        }

        impl DirectOp {
            fn $parts<'a>(&'a $($mut)? self, visit: &mut dyn FnMut($node<'a>)) {
                match self {
                    Self::Resolved { cell, .. } => cell.$iter().for_each(|it| visit($node::Expr(it))),
                    Self::Distinct(one, other) => [one, other].into_iter().for_each(|it| it.$parts(visit)),
                    Self::Planes(planes) => {
                        let Planes { base, origin, bytes, axes, .. } = &$($mut)? **planes;
                        base.$parts(visit);
                        let mut expr = |it: &'a $($mut)? Expr| visit($node::Expr(it));
                        [origin].into_iter().chain(bytes).for_each(&mut expr);
                        axes.$iter().for_each(|axis| axis.$parts(&mut expr));
                    }
                    Self::Resolution { .. } | Self::Measure => {}
                }
            }
        }

        impl<'a> $node<'a> {
            /// Visits the expressions and places directly inside this one.
            pub fn parts(self, visit: &mut dyn FnMut($node<'a>)) {
                let mut expr = |it: &'a $($mut)? Expr| visit($node::Expr(it));
                match self {
                    Self::Expr(whole) => match &$($mut)? whole.kind {
                        ExprKind::Int(_) | ExprKind::Literal(_) | ExprKind::Str(_) | ExprKind::Procedure(..) => {}
                        ExprKind::Named { value: it, .. }
                        | ExprKind::Unary(_, it)
                        | ExprKind::Convert { value: it, .. }
                        | ExprKind::Paren(it) => expr(it),
                        ExprKind::Load(it) | ExprKind::AddressOf(it) | ExprKind::Inquiry(_, it) => {
                            visit($node::Place(it))
                        }
                        ExprKind::Binary(_, left, right) => {
                            expr(left);
                            expr(right);
                        }
                        ExprKind::Select(all) => all.$iter().for_each(expr),
                        ExprKind::Call(call) => {
                            let Call { callee, args } = &$($mut)? **call;
                            if let Callee::Indirect(it) = callee {
                                expr(it);
                            }
                            args.$iter().for_each(|arg| arg.value.$parts(visit));
                        }
                        ExprKind::Intrinsic(call) => call.args.$iter().for_each(|arg| arg.value.$parts(visit)),
                        ExprKind::Assign { assign, .. } => assign.$parts(visit),
                        ExprKind::Opaque(it) => it.operands.$iter().for_each(expr),
                    },
                    Self::Place(whole) => match &$($mut)? whole.kind {
                        PlaceKind::Var(_) => {}
                        PlaceKind::Index(array, subscripts) => {
                            for subscript in subscripts {
                                match subscript {
                                    Subscript::At(it) => expr(it),
                                    Subscript::Range { first, last, step } => {
                                        [first, last, step].into_iter().flatten().for_each(&mut expr)
                                    }
                                }
                            }
                            visit($node::Place(array));
                        }
                        PlaceKind::Member(record, _) => visit($node::Place(record)),
                        PlaceKind::Deref(pointer, index) => {
                            expr(pointer);
                            index.$iter().for_each(|it| expr(it));
                        }
                        PlaceKind::Substring(string, range) => {
                            range.$iter().flatten().for_each(expr);
                            visit($node::Place(string));
                        }
                        PlaceKind::Temporary(it) => expr(it),
                    },
                }
            }
        }
    };
}

traversals!(Node, blocks, parts, iter);
traversals!(NodeMut, blocks_mut, parts_mut, iter_mut, mut);

impl<'a> Node<'a> {
    /// Visits this node and then everything inside it.
    pub fn walk(self, visit: &mut dyn FnMut(Self)) {
        visit(self);
        self.parts(&mut |part| part.walk(visit));
    }
}

impl NodeMut<'_> {
    /// Changes the parts in turn, and stops at the first that cannot be changed.
    pub fn try_parts(self, change: &mut dyn FnMut(NodeMut) -> Option<()>) -> Option<()> {
        let mut result = Some(());
        self.parts(&mut |part| result = result.and_then(|()| change(part)));
        result
    }
}

impl Stmt {
    /// Visits this statement and then those inside it.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        visit(self);
        self.blocks().into_iter().for_each(|block| block.walk(visit));
    }

    /// Visits every expression and place of this statement itself, at any depth.
    pub fn walk_nodes<'a>(&'a self, visit: &mut dyn FnMut(Node<'a>)) {
        self.parts(&mut |part| part.walk(visit));
    }
}

impl Block {
    /// Visits every statement, outer ones first.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Stmt)) {
        self.stmts.iter().for_each(|stmt| stmt.walk(visit));
    }

    /// Visits every statement, outer ones first.
    pub fn walk_mut(&mut self, visit: &mut dyn FnMut(&mut Stmt)) {
        for stmt in &mut self.stmts {
            visit(stmt);
            stmt.blocks_mut().into_iter().for_each(|block| block.walk_mut(visit));
        }
    }
}
