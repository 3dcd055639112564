//! Copies a procedure's statements into a caller, with the teams and partitions that they have by now.

use super::arguments::{Argument, argument, declared_bounds, has_bounds, may_be_assumed_size};
use crate::analysis::Analysis;
use crate::analysis::touches::Tag;
use crate::edits::Edits;
use crate::fusion::copied;
use crate::locality::code::LONGEST_NAME;
use crate::locality::nest::is_idle;
use crate::locality::portable::{is_more_than_a_name, make_portable, shares_scope, without_detour};
use crate::locality::sites::is_undone;
use crate::make;
use crate::renaming::declared_in;
use crate::threads::{as_counted, list};
use itertools::Itertools;
use pcc_dialects::ir::*;

/// Larger procedures are not copied. Each part of a partition counts as a statement.
const MOST_STATEMENTS: usize = 100;

pub struct Inlined {
    pub stmt: Stmt,
    /// It does what the call does only if all of these hold before it.
    pub guards: Vec<Expr>,
}

struct Copier<'a, 'p> {
    an: &'a Analysis<'p>,
    caller: &'p Proc,
    callee: &'p Proc,
    arguments: Table<VarId, Argument>,
    /// Tells this copy's variables from those of others.
    number: usize,
    edits: &'a mut Edits,
}

/// What can take the place of a statement that makes this call.
pub fn inline<'p>(
    an: &Analysis<'p>,
    caller: &'p Proc,
    stmt: &'p Stmt,
    (callee, call): (&'p Proc, &Call),
    number: usize,
    edits: &mut Edits,
) -> Option<Inlined> {
    let mut size = 0;
    callee.body.walk(&mut |_| size += 1);
    (size <= MOST_STATEMENTS
        && callee.language == caller.language
        && an.program.flags_of(callee) == an.program.flags_of(caller)
        && callee.entries.is_empty()
        && !(callee.flags.variadic || callee.flags.frozen || an.calls.is_recursive(callee.id))
        && call.args.len() == callee.params.len())
    .then_some(())?;

    let (across, inside) = (an.call_touches(callee.id), an.block_touches(&callee.body));
    // Fortran's text must not assign to the index of a loop that it is in.
    let is_active_index = |place: &Place| {
        let around = std::iter::successors(Some(stmt), |inner| an.parent(caller, inner));
        around.filter_map(as_counted).any(|it| place.as_var() == Some(it.index))
    };
    let bind = |arg: &Arg| {
        let param = &an.program[*callee.params.get(arg.position as usize)?];
        (!is_more_than_a_name(an, callee, param, &arg.value)).then_some(())?;
        let is_changed = inside.clobbers(&an.points_to.var(param.id), Tag::ANY);
        match argument(an, param, &arg.value, &across)? {
            Argument::Value(value) if is_changed => Some((param.id, Argument::Copied(value))),
            Argument::Place(place) if is_changed && is_active_index(&place) => None,
            other => Some((param.id, other)),
        }
    };
    let arguments = call.args.iter().map(bind).collect::<Option<_>>()?;
    let mut copier = Copier { an, caller, callee, arguments, number, edits };
    let guards = copier.guards()?;
    let mut stmts = vec![];
    for (param, argument) in copier.arguments.clone() {
        if let Argument::Copied(value) = argument {
            stmts.push(make::assign(copier.variable(param)?, value, stmt.location));
        }
    }
    stmts.extend(copier.all(super::working_part(callee))?);

    let mut result = match (callee.result, callee.body.stmts.last().map(|it| &it.kind)) {
        (Some(result), _) => Some(copier.variable(result)?),
        (None, Some(StmtKind::Return(Some(value)))) => {
            let mut value =
                Some(value.clone()).filter(|it| it.ty.is_arithmetic() && callee.language == Language::C)?;
            copier.expr(&mut value)?;
            let result = copier.edits.variable(caller, &format!("returned.{number}"), &value.ty);
            stmts.push(make::assign(result.clone(), value, stmt.location));
            Some(result)
        }
        _ => None,
    };
    if !matches!(stmt.kind, StmtKind::Eval(_)) {
        // The rest of the statement now runs after the call.
        let (mut rest, mut is_steady) = (Stmt::new(stmt.kind.clone(), stmt.location), true);
        stmt.walk_nodes(&mut |node| {
            is_steady &=
                !matches!(node, Node::Expr(it) if it.as_load().is_some() && !an.is_steady(it, &across));
        });
        rest.parts_mut(&mut |part| use_result(part, &mut result));
        let is_simple = !matches!(&stmt.kind, StmtKind::Declare(all) if all.len() > 1);
        (is_steady && is_simple && super::called(&rest).is_none()).then_some(())?;
        stmts.push(rest);
    }
    Some(Inlined { stmt: copied(Stmt::new(StmtKind::Group(Block::of(stmts)), stmt.location)), guards })
}

/// Replaces the call in a node.
fn use_result(node: NodeMut, result: &mut Option<Place>) {
    match node {
        NodeMut::Expr(expr) if matches!(expr.kind, ExprKind::Call(_)) => {
            result.take_if(|it| it.ty == expr.ty).into_iter().for_each(|it| *expr = it.load());
        }
        NodeMut::Expr(Expr { kind: ExprKind::Named { .. }, .. }) => {}
        other => other.parts(&mut |part| use_result(part, result)),
    }
}

impl Copier<'_, '_> {
    /// The tests that each array has the bounds of its dummy argument.
    fn guards(&mut self) -> Option<Vec<Expr>> {
        let mut guards = vec![];
        for (param, argument) in self.arguments.clone() {
            let (Argument::Place(array), param) = (argument, &self.an.program[param]) else { continue };
            for dim in 0..param.ty.dims().len() {
                let mut wanted = declared_bounds(param, dim);
                wanted[0].get_or_insert(Expr::int(1));
                wanted.iter_mut().flatten().try_for_each(|it| self.expr(it))?;
                guards.extend(has_bounds(self.an, self.caller, &array, dim, wanted)?);
            }
        }
        Some(guards)
    }

    fn all(&mut self, stmts: &[Stmt]) -> Option<Vec<Stmt>> {
        let active = stmts.iter().filter(|it| !is_idle(it));
        Some(active.map(|it| self.statement(it)).collect::<Option<Vec<_>>>()?.concat())
    }

    fn statement(&mut self, stmt: &Stmt) -> Option<Vec<Stmt>> {
        let mut copy = Stmt::new(stmt.kind.clone(), stmt.location);
        match &mut copy.kind {
            StmtKind::Declare(all) => {
                let set = |Declarator { var, value }: &Declarator| {
                    Some(make::assign(Place::var(&self.an.program[*var]), value.clone()?, stmt.location))
                };
                all.iter().all(|it| self.an.program[it.var].storage == Storage::Automatic).then_some(())?;
                return self.all(&all.iter().filter_map(set).collect_vec());
            }
            StmtKind::Group(body) => return self.all(&body.stmts),
            StmtKind::Scope(it) if it.open.is_empty() && it.locals.is_empty() => {
                return self.all(&it.body.stmts);
            }
            StmtKind::For(it) if it.name.is_none() && is_undone(stmt) => {
                (it.index, it.declares, it.facts.advice) = (self.variable(it.index)?.as_var()?, false, None);
            }
            StmtKind::Omp(op) => self.clauses(op, stmt)?,
            StmtKind::Dist(op) => self.division(op)?,
            StmtKind::Mpi(op) if matches!(**op, MpiOp::Allreduce { .. }) => {}
            StmtKind::Assign(_) | StmtKind::Eval(_) | StmtKind::If { .. } => {}
            _ => return None,
        }
        let mut result = Some(());
        copy.parts_mut(&mut |part| result = result.and_then(|()| self.node(part)));
        for block in copy.blocks_mut() {
            *block = Block::of(self.all(&block.stmts)?);
        }
        result.map(|()| vec![copy])
    }

    fn clauses(&mut self, op: &mut OmpOp, original: &Stmt) -> Option<()> {
        for clause in std::mem::take(&mut op.clauses) {
            match clause {
                // It only lets the back end keep a value in a register.
                Clause::Data(Sharing::Firstprivate, vars) if op.construct == Construct::Parallel => {
                    let vars = vars.iter().filter_map(|it| self.holder(*it)).collect_vec();
                    list(&mut op.clauses, Sharing::Firstprivate, vars);
                }
                Clause::Data(Sharing::Private, vars) => {
                    list(&mut op.clauses, Sharing::Private, self.own(&vars)?)
                }
                Clause::Reduction(how, vars) => {
                    let vars = vars.iter().map(|it| self.variable(*it)?.as_var()).collect::<Option<_>>()?;
                    op.clauses.push(Clause::Reduction(how, vars));
                }
                Clause::Data(..) | Clause::Buffer(_) => return None,
                other => op.clauses.push(other),
            }
        }
        if op.construct == Construct::Share {
            let mut declared = declared_in(original);
            original
                .walk(&mut |it| declared.extend(as_counted(it).filter(|it| it.declares).map(|it| it.index)));
            list(&mut op.clauses, Sharing::Private, self.own(&declared)?);
        }
        Some(())
    }

    /// What stands for variables that are no parameters.
    fn own(&mut self, vars: &[VarId]) -> Option<Vec<VarId>> {
        vars.iter()
            .map(|var| self.variable(*var).filter(|_| !self.arguments.contains_key(var))?.as_var())
            .collect()
    }

    /// The caller's variable that holds the value of one of the callee's.
    fn holder(&mut self, var: VarId) -> Option<VarId> {
        match self.arguments.get(&var) {
            Some(Argument::Value(value)) => value.as_load()?.as_var(),
            _ => self.variable(var)?.as_var(),
        }
    }

    fn division(&mut self, op: &mut DistOp) -> Option<()> {
        match op {
            DistOp::Partition(it) if it.order == Order::Pipelined || it.bounds.is_some() => return None,
            DistOp::Partition(it) => {
                for level in it.tiling.iter_mut().flat_map(|it| &mut it.inner) {
                    level.index = self.variable(level.index)?.as_var()?;
                }
            }
            DistOp::Register { scoped: true, .. } => return None,
            _ => {}
        }
        Some(())
    }

    fn variable(&mut self, id: VarId) -> Option<Place> {
        let var = &self.an.program[id];
        match self.arguments.get(&id) {
            Some(Argument::Place(place)) => return Some(place.clone()),
            Some(Argument::Value(_)) => return None,
            _ => {}
        }
        let is_own = var.storage == Storage::Automatic || self.arguments.contains_key(&id);
        if var.owner == Some(self.callee.id) && is_own {
            let name = var.name.trim_start_matches("pcc_");
            let name = format!("{name:.LONGEST_NAME$}.{id}.{}", self.number);
            return (var.ty.is_arithmetic() && !var.flags.volatile)
                .then(|| self.edits.variable(self.caller, &name, &var.ty));
        }
        let twin = &self.an.program[self.an.local_twin(self.caller, id)?];
        (twin.ty == var.ty && !twin.flags.protected).then(|| Place::var(twin))
    }

    fn node(&mut self, node: NodeMut) -> Option<()> {
        match node {
            NodeMut::Expr(expr) => self.expr(expr),
            NodeMut::Place(place) => self.place(place),
        }
    }

    fn inside(&mut self, node: NodeMut) -> Option<()> {
        node.try_parts(&mut |part| self.node(part))
    }

    fn place(&mut self, place: &mut Place) -> Option<()> {
        match &place.kind {
            PlaceKind::Var(var) => *place = self.variable(*var)?,
            PlaceKind::Substring(..) | PlaceKind::Temporary(_) => return None,
            PlaceKind::Member(..) if !shares_scope(self.caller, self.callee) => return None,
            _ => {
                self.inside(NodeMut::Place(place))?;
                without_detour(place).into_iter().for_each(|direct| *place = direct);
            }
        }
        Some(())
    }

    fn value_of(&self, place: &Place) -> Option<Expr> {
        let Argument::Value(value) = self.arguments.get(&place.as_var()?)? else { return None };
        Some(value.clone())
    }

    fn expr(&mut self, expr: &mut Expr) -> Option<()> {
        if matches!(&expr.kind, ExprKind::Literal(name) if self.shares_constant(name)) {
            return Some(());
        }
        make_portable(expr)?;
        match &mut expr.kind {
            ExprKind::Load(place) if let Some(value) = self.value_of(place) => {
                *expr = value;
                return Some(());
            }
            ExprKind::Call(call) => return self.can_call(call).then(|| self.args(&mut call.args))?,
            ExprKind::Intrinsic(call) => {
                return self.is_free(call.name).then(|| self.args(&mut call.args))?;
            }
            ExprKind::Str(_) | ExprKind::Procedure(..) | ExprKind::Opaque(_) => return None,
            _ => {}
        }
        self.inside(NodeMut::Expr(expr))
    }

    fn args(&mut self, args: &mut [Arg]) -> Option<()> {
        args.iter_mut().try_for_each(|arg| match &mut arg.value {
            Operand::Reference(place) if let Some(value) = self.value_of(place) => {
                arg.value = Operand::Value(value);
                Some(())
            }
            Operand::Reference(place) => self.place(place),
            Operand::Value(value) => self.expr(value),
        })
    }

    /// Whether a name is that of the same real constant in both procedures.
    fn shares_constant(&self, name: &[u8]) -> bool {
        let is_named =
            |it: &&Name| it.rsplit('.').next().is_some_and(|it| it.as_bytes().eq_ignore_ascii_case(name));
        self.callee.constants.iter().find(is_named).is_some_and(|it| self.caller.constants.contains(it))
    }

    /// Whether the caller has no variable or constant of this name.
    fn is_free(&self, name: Name) -> bool {
        let locals = self.an.locals(self.caller).iter().map(|it| self.an.program[*it].name);
        let constants = self.caller.constants.iter().filter_map(|it| it.rsplit('.').next()).map(Name::from);
        !locals.chain(self.caller.imports.values().copied()).chain(constants).contains(&name)
    }

    fn can_call(&self, call: &Call) -> bool {
        let Callee::Direct(id, name) = call.callee else { return matches!(call.callee, Callee::Runtime(_)) };
        let is_same = |node: Node| matches!(node, Node::Expr(Expr { kind: ExprKind::Call(it), .. }) if it.callee == call.callee);
        let calls_it = self.caller.body.any(&mut |stmt| stmt.any_node(&mut { is_same }));
        let is_declared = match (self.caller.language, self.an.program.procs.get(&id)) {
            (Language::C, _) => shares_scope(self.caller, self.callee),
            (_, Some(called)) => {
                called.name == name
                    && (shares_scope(self.caller, called) || self.needs_no_interface(called, call))
            }
            _ => false,
        };
        self.is_free(name) && (calls_it || is_declared)
    }

    /// Whether a Fortran subroutine is external, and takes nothing but addresses.
    fn needs_no_interface(&self, called: &Proc, call: &Call) -> bool {
        let is_plain = |var: &Var| {
            let has_gaps = matches!(var.ty, Type::Array { contiguous: false, .. });
            var.storage == Storage::Reference
                && var.ty.element().is_arithmetic()
                && !(var.flags.optional || var.flags.volatile || has_gaps || may_be_assumed_size(var))
        };
        *called.id.0 == format!("{}_", called.name)
            && called.result.is_none()
            && !called.flags.elemental
            && call.args.iter().all(|it| it.keyword.is_none())
            && called.params.iter().all(|it| is_plain(&self.an.program[*it]))
    }
}
