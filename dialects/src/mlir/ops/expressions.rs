//! Values, places, and their parts.

use super::*;
use crate::mlir::ffi::Operation;

ops! {
    ExprKind, "a value" {
        op "loop.load" => (Self::Load(place)) { place: operand }
        op "loop.int" => (Self::Int(value)) { value: attr }
        op "loop.binary" => (Self::Binary(op, left, right)) { op: attr, left: operand, right: operand }
        op "loop.unary" => (Self::Unary(op, value)) { op: attr, value: operand }
        op "loop.literal" => (Self::Literal(text)) { text: attr }
        op "loop.string" => (Self::Str(text)) { text: attr }
        op "loop.named" => (Self::Named { text, value }) { text: attr, value: operand }
        op "loop.address" => (Self::AddressOf(place)) { place: operand }
        op "loop.procedure" => (Self::Procedure(id, name)) { id: attr, name: spelling }
        op "loop.select" => (Self::Select(values)) { values: operand }
        op "loop.convert" => (Self::Convert { value, cast }) { value: operand, cast: opt }
        op "loop.paren" => (Self::Paren(value)) { value: operand }
        op "loop.inquire" => (Self::Inquiry(property, place)) { property: attr, place: operand }
        _ call => (Self::Call(call)) {}
        _ call => (Self::Intrinsic(call)) {}
        _ assign => (Self::Assign { assign, postfix }) { postfix: opt }
        _ opaque => (Self::Opaque(opaque)) {}
    }
    PlaceKind, "a place" {
        op "loop.ref" => (Self::Var(var)) { var: attr }
        op "loop.index" => (Self::Index(base, subscripts)) { base: operand, subscripts: operand }
        op "loop.member" => (Self::Member(base, name)) { base: operand, name: attr }
        op "loop.deref" => (Self::Deref(pointer, index)) { pointer: operand, index: operand }
        op "loop.substring" => (Self::Substring(base, range)) { base: operand, range: operand }
        op "loop.temporary" => (Self::Temporary(value)) { value: operand }
    }
    Operand, "a value or a place" {
        _ value => (Self::Value(value)) {}
        _ place => (Self::Reference(place)) {}
    }
    Assign, "a 'loop.store'" {
        op "loop.store" => (Self { target, op, value }) { target: operand, op: opt, value: operand }
    }
    Call, "a call" {
        op "loop.call" => (Self { callee: Callee::Direct(callee, name), args }) {
            callee: attr, name: spelling, args: arguments,
        }
        op "loop.call_indirect" => (Self { callee: Callee::Indirect(callee), args }) {
            callee: operand, args: arguments,
        }
        op "loop.call_runtime" => (Self { callee: Callee::Runtime(callee), args }) { callee: attr, args: arguments }
    }
    IntrinsicCall, "a call" {
        op "loop.intrinsic" => (Self { name, elemental, args }) { name: attr, elemental: opt, args: arguments }
    }
    Arg, "an argument" {
        op "loop.arg" + part => (Self { position, keyword, value }) { position: attr, keyword: opt, value: operand }
    }
    Opaque, "opaque code" {
        op "loop.opaque" => (Self { what, text, operands, reads, writes, calls, calls_indirectly, io, jumps }) {
            what: attr, text: attr, reads: opt, writes: opt, calls: opt, calls_indirectly: opt, io: opt,
            jumps: opt, operands: region,
        }
    }
    Subscript, "a subscript" {
        op "loop.range" + part => (Self::Range { first, last, step }) { first: segment, last: segment, step: segment }
        _ index => (Self::At(index)) {}
    }
    Bounds, "a 'loop.range'" {
        op "loop.range" + part + empty_segment => (Self { lower, upper }) { lower: segment, upper: segment }
    }
    // A substring's ends.
    [Option<Expr>; 2], "a 'loop.range'" {
        op "loop.range" + part + empty_segment => ([first, last]) { first: segment, last: segment }
    }
    // The bounds of a dimension that is allocated.
    (Option<Expr>, Expr), "a 'loop.range'" {
        op "loop.range" + part + empty_segment => ((lower, upper)) { lower: segment, upper: segment }
    }
}

impl Op for Expr {
    const WHAT: &'static str = ExprKind::WHAT;

    fn write(&self, draft: &mut Draft<'_, '_>) {
        self.kind.write(draft);
        draft.value(&self.ty);
    }

    fn read(view: &mut View<'_, '_>) -> Result<Option<Self>> {
        ExprKind::read(view)?.map(|kind| Ok(Self { kind, ty: view.value()? })).transpose()
    }
}

impl Op for Place {
    const WHAT: &'static str = PlaceKind::WHAT;

    fn write(&self, draft: &mut Draft<'_, '_>) {
        self.kind.write(draft);
        draft.place();
        if self.as_var().and_then(|var| draft.writer.declared.get(&var)) != Some(&self.ty) {
            draft.attr("type", &self.ty);
        }
    }

    fn read(view: &mut View<'_, '_>) -> Result<Option<Self>> {
        let Some(kind) = PlaceKind::read(view)? else { return Ok(None) };
        let ty = match &kind {
            PlaceKind::Var(var) => {
                view.opt::<Option<Type>>("type")?.unwrap_or_else(|| view.reader.declared[var].clone())
            }
            _ => view.attr("type")?,
        };
        match misfit(&kind) {
            Some(needed) => Err(view.error(format!("must be applied to {needed}"))),
            None => Ok(Some(Self { kind, ty })),
        }
    }
}

/// What a place's base should have been, if it has the wrong type.
fn misfit(kind: &PlaceKind) -> Option<String> {
    let unless = |base: &Type, fits: bool| !fits && *base.element() != Type::Unknown;
    match kind {
        PlaceKind::Index(base, subscripts) => unless(&base.ty, base.ty.dims().len() == subscripts.len())
            .then(|| format!("an array of rank {}", subscripts.len())),
        PlaceKind::Member(base, _) => {
            unless(&base.ty, matches!(base.ty.element(), Type::Record(_) | Type::Complex { .. }))
                .then(|| "a record or a complex number".into())
        }
        PlaceKind::Deref(pointer, _) => {
            unless(&pointer.ty, pointer.ty.is_pointer()).then(|| "a pointer".into())
        }
        PlaceKind::Substring(base, _) => {
            unless(&base.ty, matches!(base.ty.element(), Type::Character { .. })).then(|| "a string".into())
        }
        PlaceKind::Var(_) | PlaceKind::Temporary(_) => None,
    }
}

impl Draft<'_, '_> {
    /// Arguments are plain operands, unless they have a keyword or are out of order.
    fn arguments(&mut self, name: &str, args: &[Arg]) {
        for (position, arg) in (0..).zip(args) {
            if arg.position == position && arg.keyword.is_none() {
                self.operand(name, &arg.value);
            } else {
                self.operand(name, arg);
            }
        }
    }
}

impl<'c> View<'_, 'c> {
    fn arguments(&mut self, _: &str) -> Result<Vec<Arg>> {
        let argument = |(position, op): (u32, Operation<'c>)| match op.name() {
            "loop.arg" => self.reader.decode(op),
            _ => Ok(Arg { position, keyword: None, value: self.reader.decode(op)? }),
        };
        (0..).zip(&mut self.operands).map(argument).collect()
    }
}
