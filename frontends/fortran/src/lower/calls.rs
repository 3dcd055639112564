//! References to procedures, and their arguments.

use super::exprs::{named, parenthesized};
use super::intrinsics::{Intrinsic, intrinsic_id};
use super::places::{address_of, has_vector_subscript, pointer_itself};
use super::*;

/// An actual argument as it is written.
#[derive(Clone, Copy)]
pub struct Actual<'t> {
    pub keyword: Option<Name>,
    /// An `Expr`, a `PercentVal` or a `PercentRef`.
    pub node: Node<'t>,
}

/// The arguments of a `Call`, less alternate returns.
pub fn actuals(call: Node) -> Vec<Actual> {
    let all = call.child(1).children().map(Node::members);
    let all =
        all.map(|[keyword, node]| Actual { keyword: keyword.present().map(|it| word(it.child(0))), node });
    all.filter(|actual| actual.node.kind() != Kind::AltReturnSpec).collect()
}

/// A value as an actual argument: by reference if it is a variable.
pub fn by_reference(value: Expr) -> Operand {
    match value.kind {
        ExprKind::Load(place) if !has_vector_subscript(&place) && !is_constant_text(&place) => {
            Operand::Reference(*place)
        }
        _ => Operand::Value(value),
    }
}

fn is_constant_text(place: &Place) -> bool {
    matches!(&place.kind, PlaceKind::Substring(string, _) if matches!(string.kind, PlaceKind::Temporary(_)))
}

/// A value as the argument for a dummy, which is known only where the interface is explicit.
fn bind(value: Expr, dummy: Option<&Symbol>) -> Operand {
    let is = |attribute| dummy.is_some_and(|dummy| dummy.is(attribute));
    if (is(Attribute::Value) && !is(Attribute::Optional))
        || (value.ty == Type::Procedure && !is(Attribute::Pointer))
    {
        return Operand::Value(value);
    }
    match by_reference(value) {
        Operand::Reference(place) if is(Attribute::Pointer) || is(Attribute::Allocatable) => {
            match pointer_itself(place) {
                pointer if pointer.ty.is_pointer() || pointer.ty == Type::Procedure => {
                    Operand::Reference(pointer)
                }
                target => Operand::Value(address_of(target)),
            }
        }
        operand => operand,
    }
}

fn has_call(value: &Expr) -> bool {
    pcc_dialects::ir::Node::Expr(value).any(&mut |node| {
        matches!(
            node,
            pcc_dialects::ir::Node::Expr(Expr { kind: ExprKind::Call(_) | ExprKind::Opaque(_), .. })
        )
    })
}

/// A call that the IR cannot spell: it is printed as `text`, and has the effects of `call`.
pub fn spelled_as(what: &str, text: Text, call: Expr) -> Opaque {
    Opaque { what: what.into(), text, operands: vec![call], ..Opaque::default() }
}

impl<'t> Lowerer<'t> {
    /// The subprogram or interface body that declares a procedure's dummies, if it has one.
    fn interface(&self, id: SymbolId) -> Option<&'t Symbol> {
        let symbol = &self.tree[self.tree[id].ultimate];
        if symbol.class == Class::Subprogram { Some(symbol) } else { self.interface(symbol.interface?) }
    }

    fn dummies(&self, procedure: SymbolId) -> Vec<&'t Symbol> {
        let tree = self.tree;
        self.interface(procedure).iter().flat_map(|it| &it.dummies).flatten().map(|&id| &tree[id]).collect()
    }

    /// A procedure that is named as an argument or a pointer's target.
    pub(super) fn passed_procedure(&self, id: SymbolId) -> Option<ProcId> {
        let symbol = &self.tree[id];
        match symbol.class {
            _ if self.intrinsic(id).is_some() => Some(intrinsic_id(&symbol.name)),
            Class::Subprogram | Class::ProcEntity => Some(self.proc_id(id)),
            Class::Generic => {
                let namesake =
                    symbol.members.iter().find(|&&specific| self.tree[specific].name == symbol.name);
                namesake.map(|&specific| self.proc_id(specific))
            }
            _ => None,
        }
    }

    /// An `Expr` or `Variable` that holds a function reference.
    pub(super) fn function_reference(&mut self, node: Node<'t>) -> Option<Expr> {
        let call = node.child(0).child(0);
        if let Some((id, function)) = self.resolve(call.child(0))
            && let Some(&body) = self.declarations.statement_functions.get(&id)
        {
            return self.inline(function, body, node);
        }
        let ty = self.type_of(node);
        self.call(call, node, ty)
    }

    /// A `Call`, within the statement or expression that Flang has resolved.
    pub(super) fn call(&mut self, call: Node<'t>, whole: Node<'t>, ty: Type) -> Option<Expr> {
        let designator = call.child(0);
        if designator.kind() == Kind::ProcComponentRef {
            return self.type_bound_call(call, whole, ty);
        }
        let (mut id, symbol) = self.resolve(designator)?;
        if symbol.class == Class::Generic {
            let is_specific = |id: &SymbolId| symbol.members.iter().any(|&it| self.tree[it].ultimate == *id);
            let resolved = whole.call().and_then(|call| call.procedure).map(|id| self.tree[id].ultimate);
            match resolved.filter(is_specific) {
                Some(specific) => id = specific,
                // The generic extends an intrinsic, and none of its own specifics fits.
                None if whole.ty().is_some() || whole.call().is_some() => {
                    return self.intrinsic_call(Intrinsic::unclassified(&symbol.name, &ty), call, whole, ty);
                }
                None => return None,
            }
        }
        if let Some(intrinsic) = self.intrinsic(id) {
            return self.intrinsic_call(intrinsic, call, whole, ty);
        }
        let callee = match self.named_variable(designator) {
            Some(var) if self.program[var].ty != Type::Procedure => return None,
            Some(var) => Callee::Indirect(Place::var(&self.program[var]).load()),
            None => Callee::Direct(self.proc_id(id), word(designator)),
        };
        let args = self.arguments(id, &actuals(call), None)?;
        Some(self.result(id, Call { callee, args }, ty))
    }

    /// Binds actuals to dummies. `passed` is the position that a passed object takes.
    fn arguments(
        &mut self,
        procedure: SymbolId,
        actuals: &[Actual<'t>],
        passed: Option<usize>,
    ) -> Option<Vec<Arg>> {
        let dummies = self.dummies(procedure);
        let argument = |(index, &Actual { keyword, node }): (usize, &Actual<'t>)| {
            let position = match keyword {
                Some(keyword) => dummies.iter().position(|dummy| keyword == dummy.name)?,
                None => index + usize::from(passed.is_some_and(|passed| passed <= index)),
            };
            let value = match node.kind() {
                Kind::Expr => bind(self.expr(node), dummies.get(position).copied()),
                Kind::PercentVal => {
                    let text = [b"%val(", self.text(node.child(0)).as_slice(), b")"].concat();
                    Operand::Value(named(text.into(), self.expr(node.child(0))))
                }
                _ => return None,
            };
            Some(Arg { position: position as u32, keyword, value })
        };
        actuals.iter().enumerate().map(argument).collect()
    }

    /// The value of a call. That of a function with a pointer result is what the pointer points at.
    fn result(&mut self, procedure: SymbolId, call: Call, ty: Type) -> Expr {
        let result =
            self.interface(procedure).and_then(|interface| interface.result).map(|id| &self.tree[id]);
        let call = ExprKind::Call(call.into());
        let pointer = result.filter(|result| result.is(Attribute::Pointer)).map(|it| self.declared_type(it));
        match pointer {
            Some(Type::Pointer { kind, target }) => {
                let pointer = Expr::new(call, Type::Pointer { kind, target: target.clone() });
                Place::new(PlaceKind::Deref(pointer.into(), None), Type::clone(&target)).load()
            }
            Some(procedure) => Expr::new(call, procedure),
            None => Expr::new(call, ty),
        }
    }

    /// The procedure that Flang resolved a node to, unless that depends on a dynamic type.
    fn static_callee(&self, whole: Node) -> Option<(SymbolId, Callee)> {
        let id = self.tree[whole.call()?.procedure?].ultimate;
        let symbol = &self.tree[id];
        let is_static = matches!(symbol.class, Class::Subprogram | Class::ProcEntity)
            && !symbol.is(Attribute::Pointer)
            && !symbol.is(Attribute::Dummy);
        let id = match symbol.class {
            Class::ProcBinding if symbol.is(Attribute::NonOverridable) => symbol.interface?,
            _ => Some(id).filter(|_| is_static && !self.is_in_intrinsic_module(symbol))?,
        };
        Some((id, Callee::Direct(self.proc_id(id), self.tree[id].name.as_str().into())))
    }

    fn type_bound_call(&mut self, call: Node<'t>, whole: Node<'t>, ty: Type) -> Option<Expr> {
        let [object, name] = call.child(0).child(0).members();
        let (_, binding) = self.resolve(name).filter(|(_, symbol)| symbol.class == Class::ProcBinding)?;
        let (id, callee) = self.static_callee(whole)?;
        let dummies = self.dummies(id);
        let position_of = |name: &String| dummies.iter().position(|dummy| dummy.name == *name);
        let passed = binding
            .pass_name
            .as_ref()
            .map_or(Some(0), position_of)
            .filter(|_| !binding.is(Attribute::NoPass));
        let mut args = self.arguments(id, &actuals(call), passed)?;
        if let Some(position) = passed {
            let value = bind(self.place(object)?.load(), dummies.get(position).copied());
            args.insert(0, Arg { position: position as u32, keyword: None, value });
        }
        let value = self.result(id, Call { callee, args }, ty);
        let ty = value.ty.clone();
        // A pointer result is a place, which text cannot stand for.
        value.as_load().is_none().then(|| {
            Expr::new(ExprKind::Opaque(spelled_as("a type-bound call", self.text(whole), value).into()), ty)
        })
    }

    /// The call that a defined operator or assignment makes.
    pub(super) fn call_on(&mut self, whole: Node, operands: Vec<Expr>, ty: Type) -> Option<Expr> {
        let (id, callee) = self.static_callee(whole)?;
        let args = operands.into_iter().zip(self.dummies(id)).zip(0..).map(|((value, dummy), position)| {
            Arg { position, keyword: None, value: bind(value, Some(dummy)) }
        });
        let args = args.collect();
        Some(self.result(id, Call { callee, args }, ty))
    }

    pub(super) fn defined_call(&mut self, node: Node, operands: Vec<Expr>) -> Option<Expr> {
        let ty = self.type_of(node);
        let call = self.call_on(node, operands, ty.clone())?;
        Some(Expr::new(ExprKind::Opaque(spelled_as("a defined operator", self.text(node), call).into()), ty))
    }

    /// A reference to a statement function, with the function's expression as its value.
    fn inline(&mut self, function: &Symbol, body: Node<'t>, node: Node<'t>) -> Option<Expr> {
        let actuals = actuals(node.child(0).child(0));
        if actuals.len() != function.dummies.len() || actuals.iter().any(|it| it.node.kind() != Kind::Expr) {
            return None;
        }
        let tree = self.tree;
        let mut values: Vec<_> = actuals.iter().map(|actual| self.expr(actual.node)).collect();
        let dummies = || function.dummies.iter().flatten().copied();
        let fits = dummies().zip(&values).all(|(dummy, value)| self.declared_type(&tree[dummy]) == value.ty);

        let depth = self.substitutions.len();
        self.substitutions.extend(dummies().zip(values.iter().cloned().map(parenthesized)));
        let value = parenthesized(self.expr(body));
        self.substitutions.truncate(depth);

        // The expression stands for the reference only if nothing is converted, or evaluated twice to effect.
        let (text, ty) = (self.text(node), self.type_of(node));
        if fits && value.ty == ty && !values.iter().any(has_call) {
            return Some(named(text, value));
        }
        values.push(value);
        let opaque =
            Opaque { what: "a statement function".into(), text, operands: values, ..Opaque::default() };
        Some(Expr::new(ExprKind::Opaque(opaque.into()), ty))
    }
}
