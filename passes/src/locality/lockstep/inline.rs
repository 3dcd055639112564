//! Spells out a loop's body, and the subroutines that it calls, as assignments of numbers, branches and loops.
//!
//! A callee's parameters give way to the arguments. Its locals keep their identity, and are replaced later.

use crate::analysis::Analysis;
use crate::analysis::touches::{Tag, Touches};
use crate::locality::copy::unwrap_name;
use crate::locality::nest::parts;
use crate::locality::portable::{is_more_than_a_name, make_portable, shares_scope, without_detour};
use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// These bound the size of the result.
const MOST_STATEMENTS: usize = 120;
const MOST_CALLS_DEEP: usize = 3;
/// The functions whose vector versions give the same bits.
const EXACT_FUNCTIONS: [&str; 23] = [
    "abs", "aimag", "cmplx", "conjg", "dabs", "dble", "dcmplx", "dconjg", "dimag", "dsqrt", "fabs", "fabsf",
    "float", "iand", "int", "ishft", "max", "min", "mod", "real", "sign", "sqrt", "sqrtf",
];

pub struct Inlined {
    pub stmts: Vec<Stmt>,
    /// The variables that live for one iteration at most. An array whose size varies has its number of elements.
    pub locals: Vec<(VarId, Option<Expr>)>,
}

/// What a parameter stands for.
#[derive(Clone)]
enum Argument {
    Value(Expr),
    Scalar(Place),
    /// A line of a Fortran array along its first dimension, which starts at these subscripts.
    Line(Place, Vec<Expr>),
}

/// One call, or the loop's own text.
#[derive(Default)]
struct Frame {
    depth: usize,
    /// Whether the callee may see members that the loop's procedure does not.
    is_foreign: bool,
    arguments: Table<VarId, Argument>,
}

struct Inliner<'a, 'p> {
    an: &'a Analysis<'p>,
    proc: &'p Proc,
    locals: Vec<(VarId, Option<Expr>)>,
    statements: usize,
}

pub fn body<'p>(an: &Analysis<'p>, proc: &'p Proc, counted: &'p For) -> Option<Inlined> {
    let mut inliner = Inliner { an, proc, locals: vec![], statements: 0 };
    let stmts = inliner.trip(&parts(&counted.body), &Frame::default())?;
    Some(Inlined { stmts, locals: inliner.locals })
}

impl<'p> Inliner<'_, 'p> {
    /// A loop's body, in which `if (c) continue` becomes a branch around the rest.
    fn trip(&mut self, stmts: &[&'p Stmt], frame: &Frame) -> Option<Vec<Stmt>> {
        let Some((at, condition)) = stmts.iter().enumerate().find_map(|(at, it)| Some((at, skips_if(it)?)))
        else {
            return self.all(stmts, frame);
        };
        let mut copies = self.all(&stmts[..at], frame)?;
        let goes_on = negated(self.expr(condition, frame)?);
        copies.push(make::branch(goes_on, self.trip(&stmts[at + 1..], frame)?, vec![], stmts[at].location));
        Some(copies)
    }

    fn all(&mut self, stmts: &[&'p Stmt], frame: &Frame) -> Option<Vec<Stmt>> {
        Some(stmts.iter().map(|it| self.statement(it, frame)).collect::<Option<Vec<_>>>()?.concat())
    }

    fn statement(&mut self, stmt: &'p Stmt, frame: &Frame) -> Option<Vec<Stmt>> {
        self.statements += 1;
        (self.statements <= MOST_STATEMENTS && stmt.advice().is_none()).then_some(())?;
        let at = stmt.location;
        Some(match &stmt.kind {
            StmtKind::Assign(assign) => vec![self.assignment(assign, at, frame)?],
            StmtKind::Declare(all) => {
                let mut copies = vec![];
                for Declarator { var, value } in all {
                    self.declare(*var, frame)?;
                    if let Some(value) = value {
                        let (target, value) = (Place::var(&self.an.program[*var]), value.clone());
                        copies.push(self.assignment(&Assign { target, op: None, value }, at, frame)?);
                    }
                }
                copies
            }
            StmtKind::If { condition, then, otherwise } => {
                let (then, otherwise) = (self.all(&parts(then), frame)?, self.all(&parts(otherwise), frame)?);
                vec![make::branch(self.expr(condition, frame)?, then, otherwise, at)]
            }
            StmtKind::For(counted) => {
                if counted.declares {
                    self.declare(counted.index, frame)?;
                }
                let index = self.place(&Place::var(&self.an.program[counted.index]), frame)?.as_var()?;
                let [first, limit, step] =
                    [&counted.first, &counted.limit, &counted.step].map(|it| self.expr(it, frame));
                let (first, limit, step, facts) = (first?, limit?, step?, counted.facts.clone());
                let body = Block::of(self.trip(&parts(&counted.body), frame)?);
                let copy = For {
                    index,
                    declares: false,
                    first,
                    test: counted.test,
                    limit,
                    step,
                    body,
                    facts,
                    name: None,
                };
                vec![Stmt::new(StmtKind::For(Box::new(copy)), at)]
            }
            StmtKind::While(general) if !general.tests_after => {
                let mut copies = self.all(&parts(&general.start), frame)?;
                let mut body = self.trip(&parts(&general.body), frame)?;
                if let Some(step) = &general.step {
                    let ExprKind::Assign { assign, .. } = &step.kind else { return None };
                    body.push(self.assignment(assign, at, frame)?);
                }
                let copy = While {
                    start: Block::default(),
                    condition: Some(self.expr(general.condition.as_ref()?, frame)?),
                    tests_after: false,
                    step: None,
                    body: Block::of(body),
                    facts: general.facts.clone(),
                    name: None,
                };
                copies.push(Stmt::new(StmtKind::While(Box::new(copy)), at));
                copies
            }
            StmtKind::Eval(Expr { kind: ExprKind::Call(call), ty: Type::Void }) => {
                self.call(stmt, call, frame)?
            }
            _ => return None,
        })
    }

    fn assignment(&self, assign: &Assign, at: Location, frame: &Frame) -> Option<Stmt> {
        let target = self.place(&assign.target, frame).filter(|it| it.ty.is_arithmetic())?;
        let value = self.expr(&assign.value, frame)?;
        Some(Stmt::new(StmtKind::Assign(Assign { target, op: assign.op, value }), at))
    }

    fn declare(&mut self, var: VarId, frame: &Frame) -> Option<()> {
        let Var { storage, bounds, ty, .. } = &self.an.program[var];
        (*storage == Storage::Automatic).then_some(())?;
        let elements = match (&bounds[..], ty.dims()) {
            ([], _) => None,
            ([Bounds { upper: Some(upper), .. }], [Dim { lower: Some(lower), .. }]) => {
                Some(make::shifted(self.expr(upper, frame)?, 1 - lower))
            }
            _ => return None,
        };
        self.locals.push((var, elements));
        Some(())
    }

    fn call(&mut self, stmt: &'p Stmt, call: &Call, outer: &Frame) -> Option<Vec<Stmt>> {
        let (an, Callee::Direct(id, _)) = (self.an, &call.callee) else { return None };
        let callee = an.program.procs.get(id).filter(|it| self.can_take_in(it))?;
        (outer.depth < MOST_CALLS_DEEP && call.args.len() == callee.params.len()).then_some(())?;
        let mut frame = Frame {
            depth: outer.depth + 1,
            is_foreign: !shares_scope(self.proc, callee),
            arguments: Table::default(),
        };
        let (mut copies, touches) = (vec![], [an.touches(stmt), an.block_touches(&callee.body)]);
        for arg in &call.args {
            let param = &an.program[*callee.params.get(arg.position as usize)?];
            (!param.flags.optional
                && !param.flags.volatile
                && !is_more_than_a_name(an, callee, param, &arg.value))
            .then_some(())?;
            let is_steady = |expr: &Expr| touches.iter().all(|it| an.is_steady(expr, it));
            let passed_on = match &arg.value {
                Operand::Reference(place) => place.as_var().and_then(|var| outer.arguments.get(&var)),
                Operand::Value(_) => None,
            };
            let value = match &arg.value {
                _ if let Some(Argument::Value(value)) = passed_on => value.clone(),
                _ if let Some(line @ Argument::Line(array, _)) = passed_on => {
                    is_vector_of(&param.ty, array.ty.element()).then_some(())?;
                    frame.arguments.insert(param.id, line.clone());
                    continue;
                }
                Operand::Reference(place) if param.storage == Storage::Reference => {
                    let place = self.place(place, outer)?;
                    is_steady(&Expr::new(ExprKind::AddressOf(Box::new(place.clone())), Type::Void))
                        .then_some(())?;
                    frame.arguments.insert(param.id, reference(place, &param.ty)?);
                    continue;
                }
                Operand::Reference(place) => self.place(place, outer)?.load(),
                Operand::Value(value) => self.expr(value, outer)?,
            };
            match self.substitute(&value, param, &touches[1]).filter(is_steady) {
                Some(value) => frame.arguments.extend([(param.id, Argument::Value(value))]),
                None if param.ty.is_arithmetic() && value.ty == param.ty => {
                    self.locals.push((param.id, None));
                    copies.push(make::assign(Place::var(param), value, stmt.location));
                }
                None => return None,
            }
        }
        if callee.language.is_fortran() {
            let is_local =
                |it: &&VarId| an.program[**it].storage == Storage::Automatic && !callee.params.contains(it);
            an.locals(callee).iter().filter(is_local).try_for_each(|var| self.declare(*var, &frame))?;
        }
        let mut body = parts(&callee.body);
        body.pop_if(|it| matches!(it.kind, StmtKind::Return(None)));
        copies.extend(self.all(&body, &frame)?);
        Some(copies)
    }

    /// Whether the callee's operations mean the same in the caller. In C, it must see the same headers.
    fn can_take_in(&self, callee: &Proc) -> bool {
        let program = self.an.program;
        let is_near = match self.proc.language {
            Language::C => callee.location.file == self.proc.location.file,
            _ => callee.language.is_fortran() && program.flags_of(callee) == program.flags_of(self.proc),
        };
        is_near && callee.entries.is_empty() && !callee.flags.variadic && !callee.flags.elemental
    }

    /// What can stand for an integer or a pointer that the callee never changes.
    fn substitute(&self, value: &Expr, param: &Var, in_callee: &Touches) -> Option<Expr> {
        let value = match &value.kind {
            ExprKind::Convert { value, cast: None } if param.ty.is_pointer() => value,
            ExprKind::Convert { cast: None, .. } => return None,
            _ => value,
        };
        let has_fixed_size = |target| self.an.program.bytes_of(target).is_some();
        let is_alike =
            value.ty == param.ty && param.ty.target().map_or(param.ty.is_integer(), has_fixed_size);
        (is_alike && !in_callee.clobbers(&self.an.points_to.var(param.id), Tag::ANY)).then(|| value.clone())
    }

    fn expr(&self, expr: &Expr, frame: &Frame) -> Option<Expr> {
        let mut copy = expr.clone();
        self.rewrite_expr(&mut copy, frame)?;
        Some(copy)
    }

    fn place(&self, place: &Place, frame: &Frame) -> Option<Place> {
        let mut copy = place.clone();
        self.rewrite_place(&mut copy, frame)?;
        Some(copy)
    }

    fn rewrite_parts(&self, node: NodeMut, frame: &Frame) -> Option<()> {
        node.try_parts(&mut |part| match part {
            NodeMut::Expr(it) => self.rewrite_expr(it, frame),
            NodeMut::Place(it) => self.rewrite_place(it, frame),
        })
    }

    fn rewrite_expr(&self, expr: &mut Expr, frame: &Frame) -> Option<()> {
        unwrap_name(expr);
        if let ExprKind::Load(place) = &expr.kind
            && let Some(Argument::Value(value)) = place.as_var().and_then(|it| frame.arguments.get(&it))
        {
            *expr = value.clone();
            return Some(());
        }
        let is_known = match &expr.kind {
            ExprKind::Call(call) => {
                self.an.routine(expr).is_some()
                    && matches!(call.callee, Callee::Direct(_, name) if self.is_exact(name, frame))
            }
            ExprKind::Intrinsic(call) => self.is_exact(call.name, frame),
            ExprKind::Binary(BinaryOp::Pow, _, power) => power.ty.is_integer(),
            // The bounds of a parameter are not those of the argument.
            ExprKind::Inquiry(..) => frame.depth == 0,
            ExprKind::Str(_) | ExprKind::Procedure(..) | ExprKind::Assign { .. } | ExprKind::Opaque(_) => {
                false
            }
            _ => true,
        };
        (is_known && (expr.ty.is_arithmetic() || expr.ty.is_pointer())).then_some(())?;
        if frame.depth > 0 {
            make_portable(expr)?;
        }
        self.rewrite_parts(NodeMut::Expr(expr), frame)
    }

    /// The caller may use a function's name for something else.
    fn is_exact(&self, function: Name, frame: &Frame) -> bool {
        let is_hidden = || {
            let locals = self.an.locals(self.proc).iter().map(|it| self.an.program[*it].name);
            let procs = self.an.program.procs.values().map(|it| it.name);
            locals.chain(self.proc.imports.values().copied()).chain(procs).contains(&function)
        };
        EXACT_FUNCTIONS.contains(&function.as_str()) && (frame.depth == 0 || !is_hidden())
    }

    fn rewrite_place(&self, place: &mut Place, frame: &Frame) -> Option<()> {
        let argument = |place: &Place| place.as_var().and_then(|it| frame.arguments.get(&it));
        match &mut place.kind {
            PlaceKind::Var(var) => match frame.arguments.get(var) {
                Some(Argument::Scalar(actual)) => *place = actual.clone(),
                Some(_) => return None,
                None if self.an.program[*var].flags.volatile => return None,
                None if self.an.program[*var].flags.protected && frame.is_foreign => return None,
                None => *var = self.an.local_twin(self.proc, *var).unwrap_or(*var),
            },
            PlaceKind::Index(whole, subscripts)
                if let Some(Argument::Line(array, start)) = argument(whole) =>
            {
                let [Subscript::At(along)] = &subscripts[..] else { return None };
                let (along, lower) = (self.expr(along, frame)?, whole.ty.dims().first()?.lower?);
                let moved = match start[0].kind {
                    ExprKind::Int(first) => make::shifted(along, first - lower),
                    _ => Expr::binary(BinaryOp::Add, make::shifted(along, -lower), start[0].clone()),
                };
                *place = make::element(array.clone(), [moved].into_iter().chain(start[1..].iter().cloned()));
            }
            PlaceKind::Substring(..) | PlaceKind::Temporary(_) => return None,
            PlaceKind::Member(..) if frame.is_foreign => return None,
            _ => {
                self.rewrite_parts(NodeMut::Place(place), frame)?;
                *place = without_detour(place).unwrap_or_else(|| place.clone());
            }
        }
        Some(())
    }
}

/// The condition of `if (c) continue`.
fn skips_if(stmt: &Stmt) -> Option<&Expr> {
    let StmtKind::If { condition, then, otherwise } = &stmt.kind else { return None };
    let skips = matches!(parts(then)[..], [Stmt { kind: StmtKind::Jump(Jump::Continue(None)), .. }]);
    (skips && otherwise.stmts.is_empty()).then_some(condition)
}

fn negated(condition: Expr) -> Expr {
    match &condition.bare().kind {
        ExprKind::Binary(BinaryOp::Eq, left, right) => {
            make::test(BinaryOp::Ne, (**left).clone(), (**right).clone())
        }
        _ => Expr::new(ExprKind::Unary(UnaryOp::Not, Box::new(condition)), Type::LOGICAL),
    }
}

/// What a Fortran dummy argument of this type sees of a place: a number, a whole vector, or a column's section.
fn reference(place: Place, dummy: &Type) -> Option<Argument> {
    if place.ty.is_arithmetic() {
        return (place.ty == *dummy).then_some(Argument::Scalar(place));
    }
    // Anything else may be copied in and out.
    let is_contiguous = |it: &Place| matches!(it.ty, Type::Array { contiguous: true, .. });
    [dummy, &place.ty].iter().all(|it| is_vector_of(it, dummy.element())).then_some(())?;
    match &place.kind {
        PlaceKind::Index(array, subscripts) if is_contiguous(array) => {
            let start = |(dim, subscript): (usize, &Subscript)| match subscript {
                Subscript::Range { first, step: None, .. } if dim == 0 => {
                    Some(first.clone().unwrap_or_else(|| make::lower_bound(array, 0)))
                }
                Subscript::At(at) if at.ty.is_integer() => Some(at.clone()),
                _ => None,
            };
            Some(Argument::Line(
                (**array).clone(),
                subscripts.iter().enumerate().map(start).collect::<Option<_>>()?,
            ))
        }
        PlaceKind::Var(_) | PlaceKind::Deref(..) if is_contiguous(&place) => {
            let start = vec![make::lower_bound(&place, 0)];
            Some(Argument::Line(place, start))
        }
        _ => None,
    }
}

fn is_vector_of(ty: &Type, element: &Type) -> bool {
    ty.dims().len() == 1 && ty.element() == element
}
