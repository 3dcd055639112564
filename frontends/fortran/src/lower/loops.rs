//! DO in all its forms, and FORALL.

use super::blocks::spanning;
use super::constructs::construct_name;
use super::exprs::{converted, operation, parenthesized};
use super::syntax::statements;
use super::*;

/// An index with its first value, last value and step.
type Control = (VarId, [Expr; 3]);

fn counted((index, [first, limit, step]): Control, body: Block, name: Option<Name>) -> StmtKind {
    let (test, facts) = (LoopTest::Counted, LoopFacts::default());
    StmtKind::For(For { index, declares: false, first, test, limit, step, body, facts, name }.into())
}

fn uncounted(condition: Option<Expr>, body: Block, name: Option<Name>) -> StmtKind {
    let (start, facts) = (Block::default(), LoopFacts::default());
    StmtKind::While(While { start, condition, tests_after: false, step: None, body, facts, name }.into())
}

impl<'t> Lowerer<'t> {
    /// A `LoopBounds` or a `ConcurrentControl`.
    pub(super) fn loop_control(&mut self, node: Node<'t>) -> Option<Control> {
        let [name, first, last, step] = node.members();
        let index = self.named_variable(name)?;
        let ty = self.program[index].ty.clone();
        let step = step.present().map_or(Expr::new(ExprKind::Int(1), Type::I32), |step| self.expr(step));
        ty.is_arithmetic()
            .then(|| (index, [self.expr(first), self.expr(last), step].map(|it| converted(it, &ty))))
    }

    pub(super) fn do_construct(&mut self, node: Node<'t>) -> Option<StmtKind> {
        let name = construct_name(node);
        let Some(control) = node.child(0).child(0).child(2).present() else {
            return Some(uncounted(None, self.loop_body(node), name));
        };
        match control.kind() {
            Kind::Expr => Some(uncounted(Some(self.expr(control)), self.loop_body(node), name)),
            Kind::Concurrent => self.do_concurrent(node, control),
            _ => {
                let control = self.loop_control(control)?;
                let body = self.loop_body(node);
                let is_integer = self.program[control.0].ty.is_integer();
                Some(if is_integer {
                    counted(control, body, name)
                } else {
                    self.real_do(control, body, name)
                })
            }
        }
    }

    fn loop_body(&mut self, node: Node<'t>) -> Block {
        let [header, body, end] = node.members();
        let after = self.labelled_range(header).end;
        // The terminal statement of a labelled DO closes the innermost loop if it does nothing else.
        let is_continue =
            |it: &Node| it.kind() == Kind::Statement && it.child(0).kind() == Kind::ContinueStmt;
        let terminal = body.children().last().filter(|last| end.source().is_none() && is_continue(last));
        let count = body.children().count() - usize::from(terminal.is_some());
        let stmts = self.sequence(body.children().take(count));
        let (stmts, span) = match terminal.or(end.source().and(Some(end))) {
            Some(closing) => self.up_to_label(stmts, after, closing),
            None => {
                let end = statements(node).next_back().map_or(after, |last| self.labelled_range(last).end);
                (stmts, Span { end: self.span(after..end).end, ..self.gap(after..end) })
            }
        };
        spanning(stmts, span)
    }

    /// A DO with a real index, as gfortran runs it: the trips are counted first, and the index is stepped.
    fn real_do(&mut self, (index, range): Control, body: Block, name: Option<Name>) -> StmtKind {
        use BinaryOp::*;
        let index = Place::var(&self.program[index]);
        let [first, last, step] =
            ["first", "last", "step"].map(|it| self.generated_variable(it, index.ty.clone()));
        let trip = self.generated_variable("trip", Type::I64);
        let value = |place: &Place| place.clone().load();
        let set = |target: &Place, value: Expr| {
            let value = converted(value, &target.ty);
            self.made(StmtKind::Assign(Assign { target: target.clone(), op: None, value }))
        };
        let when = |op, left, right, then| {
            let condition = operation(op, left, right, Type::LOGICAL);
            self.made(StmtKind::If { condition, then: Block::of(vec![then]), otherwise: Block::default() })
        };
        let whole = |number| Expr::new(ExprKind::Int(number), Type::I64);
        let steps =
            Expr::binary(Div, parenthesized(Expr::binary(Sub, value(&last), value(&first))), value(&step));
        let mut trips = vec![
            when(Gt, value(&trip), whole(0), set(&index, Expr::binary(Add, value(&index), value(&step)))),
            when(Gt, converted(value(&trip), &index.ty), steps, self.made(StmtKind::Jump(Jump::Break(None)))),
            set(&trip, Expr::binary(Add, value(&trip), whole(1))),
        ];
        trips.extend(body.stmts);
        let mut stmts: Vec<_> =
            [&first, &last, &step].into_iter().zip(range).map(|(it, value)| set(it, value)).collect();
        let repeat = self.made(uncounted(None, Block::of(trips), name));
        stmts.extend([set(&index, value(&first)), set(&trip, whole(0)), repeat]);
        StmtKind::Group(Block::of(stmts))
    }

    /// The indices and the mask of a `ConcurrentHeader`.
    fn concurrent_header(&mut self, node: Node<'t>) -> Option<(Vec<Control>, Option<Expr>)> {
        let [_, controls, mask] = node.members();
        let controls =
            controls.children().map(|control| self.loop_control(control)).collect::<Option<_>>()?;
        Some((controls, mask.present().map(|mask| self.expr(mask))))
    }

    /// A nest of loops. Like gfortran, it puts the first index innermost unless the subscripts suit another order.
    fn do_concurrent(&mut self, node: Node<'t>, control: Node<'t>) -> Option<StmtKind> {
        let has_private_copies =
            control.descendants().any(|it| matches!(it.kind(), Kind::Local | Kind::LocalInit));
        if has_private_copies || self.declares_with_index(node, control) {
            return None;
        }
        let (mut controls, mask) = self.concurrent_header(control.child(0))?;
        let mut body = self.loop_body(node);
        if let Some(condition) = mask {
            body = Block::of(vec![self.made(StmtKind::If {
                condition,
                then: body,
                otherwise: Block::default(),
            })]);
        }
        let prints = body.any(&mut |stmt| matches!(stmt.kind, StmtKind::Io(_)));
        if !prints {
            controls.sort_by_cached_key(|(index, _)| body.slowness_of(*index));
        }
        let mut name = construct_name(node);
        for control in controls {
            body = Block::of(vec![self.made(counted(control, body, name.take()))]);
        }
        body.stmts.pop().map(|outermost| outermost.kind)
    }

    /// Whether an index appears in the opening text of a scope, which would not follow it to a new name.
    fn declares_with_index(&self, node: Node, control: Node) -> bool {
        let indices: Vec<_> = control.child(0).child(1).children().map(|it| it.child(0).symbol()).collect();
        let openings = node.descendants().filter_map(|it| match it.kind() {
            Kind::BlockConstruct => Some(it.child(1)),
            Kind::SelectTypeConstruct | Kind::SelectRankConstruct => Some(it.child(0)),
            _ => None,
        });
        let mut names = openings.flat_map(|opening| opening.all(Kind::Name));
        names.any(|name| indices.contains(&self.resolve(name).map(|(id, _)| id)))
    }

    pub(super) fn forall_statement(&mut self, statement: Node<'t>) -> Option<StmtKind> {
        let [header, assignment] = statement.child(0).members();
        let (indices, mask) = self.concurrent_header(header)?;
        Some(StmtKind::Forall(Forall { indices, mask, body: self.bare_block(statement, assignment) }.into()))
    }

    pub(super) fn forall_construct(&mut self, node: Node<'t>) -> Option<StmtKind> {
        let [header, body, end] = node.members();
        let (indices, mask) = self.concurrent_header(header.child(0).child(1))?;
        Some(StmtKind::Forall(Forall { indices, mask, body: self.block(header, body, end) }.into()))
    }
}
