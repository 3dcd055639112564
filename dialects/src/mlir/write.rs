//! From the typed form to operations.

use super::attributes::{Attr, Extent, Symbol};
use super::ffi::{Attribute, Builder, IrBlock, IrType, Parts, Shape, Value};
use super::table::{Op, Ops, SEGMENT_SIZES, default_spelling};
use super::types;
use crate::ir::*;
use rustc_hash::FxHashMap;
use std::mem::{replace, take};

pub struct Writer<'c> {
    pub builder: Builder<'c>,
    /// Where operations are being added.
    block: IrBlock<'c>,
    /// The position of the innermost statement, variable or procedure, and the same for MLIR.
    location: (Option<Location>, Attribute<'c>),
    /// The symbol that was written last, which gives the next name its default.
    pub subject: Name,
    pub declared: FxHashMap<VarId, Type>,
    types: FxHashMap<Type, IrType<'c>>,
    place: IrType<'c>,
    part: IrType<'c>,
}

/// An operation that is being put together. Each method that takes a name lays out one kind of field.
pub struct Draft<'w, 'c> {
    pub writer: &'w mut Writer<'c>,
    parts: Parts<'c>,
    segments: Vec<i32>,
    /// What the last region is to yield.
    yields: Vec<Value<'c>>,
}

impl<'c> Writer<'c> {
    pub fn new(builder: Builder<'c>, block: IrBlock<'c>, program: &Program) -> Self {
        Self {
            builder,
            block,
            location: (None, builder.attribute(Shape::Location(None))),
            subject: Name::default(),
            declared: program.vars.values().map(|var| (var.id, var.ty.clone())).collect(),
            types: FxHashMap::default(),
            place: types::parse(builder, "!loop.place"),
            part: types::parse(builder, "!loop.part"),
        }
    }

    /// Adds the operation for `item`, after those for its operands.
    pub fn emit(&mut self, item: &impl Op) -> Option<Value<'c>> {
        let enclosing = self.location;
        let mut draft =
            Draft { writer: self, parts: Parts::default(), segments: Vec::new(), yields: Vec::new() };
        item.write(&mut draft);
        let parts = draft.finish();
        let (_, location) = replace(&mut self.location, enclosing);
        self.block.append(parts, location)
    }

    pub fn ty(&mut self, ty: &Type) -> IrType<'c> {
        if let Some(&known) = self.types.get(ty) {
            return known;
        }
        let made = types::write(self.builder, ty);
        self.types.insert(ty.clone(), made);
        made
    }
}

impl<'c> Draft<'_, 'c> {
    pub fn op(&mut self, name: &'static str) {
        self.parts.name = name;
    }

    pub fn kind(&mut self, word: &str) {
        self.set("kind", Shape::String(word.as_bytes()));
    }

    /// Gives the operation a result that is a value.
    pub fn value(&mut self, ty: &Type) {
        self.parts.result = Some(self.writer.ty(ty));
    }

    pub fn place(&mut self) {
        self.parts.result = Some(self.writer.place);
    }

    pub fn part(&mut self) {
        self.parts.result = Some(self.writer.part);
    }

    /// A field that adds its own fields to this operation.
    pub fn inline(&mut self, _: &str, field: &impl Op) {
        field.write(self);
    }

    /// An attribute that is always written.
    pub fn attr(&mut self, name: &str, field: &impl Attr) {
        let attribute = field.write(self.writer);
        self.push(name, attribute);
    }

    /// An attribute that is left out when it has its default value.
    pub fn opt<T: Attr + Default + PartialEq>(&mut self, name: &str, field: &T) {
        if *field != T::default() {
            self.attr(name, field);
        }
    }

    /// The symbol that the operation defines.
    pub fn defines(&mut self, name: &str, field: &impl Symbol) {
        self.writer.subject = field.name();
        self.attr(name, &field.name());
    }

    /// The name in the source of the symbol before it.
    pub fn spelling(&mut self, name: &str, field: &Name) {
        if field != default_spelling(&self.writer.subject) {
            self.attr(name, field);
        }
    }

    /// The position, which must come before operands and regions, since they inherit it.
    pub fn location(&mut self, name: &str, field: &Location) {
        if self.writer.location.0 != Some(*field) {
            let attribute = field.write(self.writer);
            self.writer.location = (Some(*field), attribute);
            self.push(name, attribute);
        }
    }

    pub fn origin(&mut self, name: &str, field: &Option<Origin>) {
        if let Some(Origin { span, lead, fingerprint }) = *field {
            self.extent(name, Extent { span: Some(span), details: [lead.into(), fingerprint as i64] });
        }
    }

    pub fn operand(&mut self, _: &str, field: &impl Ops) {
        field.put(self.writer, &mut self.parts.operands);
    }

    /// Operands of an operation in which more than one group may vary in size.
    pub fn segment(&mut self, name: &str, field: &impl Ops) {
        let before = self.parts.operands.len();
        self.operand(name, field);
        self.segments.push((self.parts.operands.len() - before) as i32);
    }

    pub fn empty_segment(&mut self) {
        self.segments.push(0);
    }

    /// A new region. Operations that have results hand them to a `loop.yield`.
    pub fn region(&mut self, name: &str, field: &impl Ops) {
        self.close_region();
        self.parts.regions.push(IrBlock::new());
        self.also(name, field);
    }

    /// More operations in the region before it.
    pub fn also(&mut self, _: &str, field: &impl Ops) {
        let region = self.parts.regions.pop().expect("`also` follows `region`");
        let outer = replace(&mut self.writer.block, region);
        field.put(self.writer, &mut self.yields);
        self.parts.regions.push(replace(&mut self.writer.block, outer));
    }

    /// A region of statements, with the attribute `NAME_span`.
    pub fn block(&mut self, name: &str, field: &Block) {
        let Block { stmts, span, bare, tail } = field;
        self.region(name, stmts);
        if span.is_some() || *bare || *tail != 0 {
            self.extent(
                &format!("{name}_span"),
                Extent { span: *span, details: [(*tail).into(), (*bare).into()] },
            );
        }
    }

    fn extent(&mut self, name: &str, extent: Extent) {
        let home = self.writer.location.0.map(|location| location.file);
        let attribute = extent.write(self.writer, home);
        self.push(name, attribute);
    }

    fn set(&mut self, name: &str, shape: Shape<'_, 'c>) {
        self.push(name, self.writer.builder.attribute(shape));
    }

    fn push(&mut self, name: &str, attribute: Attribute<'c>) {
        self.parts.attributes.push(self.writer.builder.named(name, attribute));
    }

    fn close_region(&mut self) {
        if let Some(region) = self.parts.regions.last_mut()
            && !self.yields.is_empty()
        {
            let parts = Parts { name: "loop.yield", operands: take(&mut self.yields), ..Parts::default() };
            region.append(parts, self.writer.location.1);
        }
    }

    fn finish(mut self) -> Parts<'c> {
        self.close_region();
        if !self.segments.is_empty() {
            self.push(SEGMENT_SIZES, self.writer.builder.segment_sizes(&self.segments));
        }
        self.parts
    }
}
