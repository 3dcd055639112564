//! From operations to the typed form. Whatever the typed form has no room for is an error, never dropped.

use super::attributes::{Attr, Extent, Symbol};
use super::ffi::{Attribute, IrType, Operation, Shape};
use super::table::{Cursor, Op, Ops, SEGMENT_SIZES, default_spelling};
use super::types;
use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt::Display;

pub type Result<T> = std::result::Result<T, SourceError>;

/// A shared value is read once for each use, so a few lines could ask for any amount of memory. This is how many
/// times its own size a module may grow by that.
const MAX_GROWTH: usize = 64;

/// The deepest that operations may nest, through regions or operands. Reading them recurses.
pub const MAX_DEPTH: usize = 50_000;

#[derive(Default)]
pub struct Reader<'c> {
    /// What the module declares, gathered beforehand so that order does not matter.
    pub declared: FxHashMap<VarId, Type>,
    pub templates: FxHashSet<TemplateId>,
    pub file_sizes: FxHashMap<FileId, usize>,
    /// The symbol that was read last, which gives the next name its default.
    pub subject: Name,
    /// The innermost position that an `at` attribute has stated.
    location: Option<Location>,
    /// How many more operations may be read.
    budget: usize,
    depth: usize,
    types: FxHashMap<usize, Type>,
    lifetime: std::marker::PhantomData<IrType<'c>>,
}

/// An operation that is being taken apart. Each method that takes a name undoes the same method of `Draft`.
pub struct View<'r, 'c> {
    pub reader: &'r mut Reader<'c>,
    pub operation: Operation<'c>,
    name: &'c str,
    /// The parts that have not been read yet.
    attributes: Vec<(&'c str, Attribute<'c>)>,
    pub operands: Cursor<'c>,
    last_region: Cursor<'c>,
    regions_read: usize,
    segments_read: usize,
}

impl<'c> Reader<'c> {
    pub fn new(module: Operation<'c>) -> Self {
        Self { budget: MAX_GROWTH * module.size(), ..Self::default() }
    }

    pub fn decode<T: Op>(&mut self, operation: Operation<'c>) -> Result<T> {
        self.budget = self.budget.checked_sub(1).ok_or_else(|| {
            operation.error(format!("is shared so often that the module grows over {MAX_GROWTH} times"))
        })?;
        if self.depth == MAX_DEPTH {
            return Err(operation.error(format!("is nested more than {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let enclosing = self.location;
        let mut view = View {
            reader: self,
            operation,
            name: operation.name(),
            attributes: operation.attributes().filter(|(name, _)| *name != SEGMENT_SIZES).collect(),
            operands: cursor(operation.operands().collect()),
            last_region: cursor(Vec::new()),
            regions_read: 0,
            segments_read: 0,
        };
        let item = view.inline("")?;
        view.finish()?;
        self.location = enclosing;
        self.depth -= 1;
        Ok(item)
    }

    pub fn ty(&mut self, ty: IrType<'c>) -> std::result::Result<Type, String> {
        if let Some(known) = self.types.get(&ty.key()) {
            return Ok(known.clone());
        }
        let read =
            types::read(ty).ok_or_else(|| format!("{} is not a type of the loop dialect", ty.text()))?;
        self.types.insert(ty.key(), read.clone());
        Ok(read)
    }
}

impl<'c> View<'_, 'c> {
    pub fn error(&self, message: impl Display) -> SourceError {
        self.operation.error(message)
    }

    pub fn op(&self, name: &str) -> bool {
        self.name == name
    }

    pub fn kind(&mut self, word: &str) -> bool {
        let is_word =
            |kind: Attribute| matches!(kind.shape(), Shape::String(text) if text == word.as_bytes());
        self.operation.attribute("kind").is_some_and(is_word) && self.remove("kind").is_some()
    }

    /// The type of the operation's result.
    pub fn value(&mut self) -> Result<Type> {
        let result = self.operation.result().ok_or_else(|| self.error("needs a result here"))?;
        self.reader.ty(result.ty()).map_err(|problem| self.error(format!("has a bad result: {problem}")))
    }

    pub fn inline<T: Op>(&mut self, _: &str) -> Result<T> {
        T::read(self)?.ok_or_else(|| self.error(format!("stands where {} is expected", T::WHAT)))
    }

    pub fn attr<T: Attr>(&mut self, name: &str) -> Result<T> {
        self.opt::<Option<T>>(name)?.ok_or_else(|| self.error(format!("requires attribute '{name}'")))
    }

    pub fn opt<T: Attr + Default>(&mut self, name: &str) -> Result<T> {
        let Some(attribute) = self.remove(name) else { return Ok(T::default()) };
        T::read(attribute, self.reader).map_err(|problem| self.bad_attribute(name, &problem))
    }

    pub fn defines<T: Symbol>(&mut self, name: &str) -> Result<T> {
        self.reader.subject = self.attr(name)?;
        Ok(T::of(self.reader.subject))
    }

    pub fn spelling(&mut self, name: &str) -> Result<Name> {
        Ok(self.opt::<Option<Name>>(name)?.unwrap_or_else(|| default_spelling(&self.reader.subject).into()))
    }

    pub fn location(&mut self, name: &str) -> Result<Location> {
        self.reader.location = self.opt::<Option<Location>>(name)?.or(self.reader.location);
        let own = || Some(Location::from(self.operation.position()?));
        Ok(self.reader.location.or_else(own).unwrap_or_else(|| Location {
            file: FileId::new(""),
            line: 0,
            column: 0,
        }))
    }

    pub fn origin(&mut self, name: &str) -> Result<Option<Origin>> {
        let Some(Extent { span, details: [lead, fingerprint] }) = self.extent(name)? else { return Ok(None) };
        match (span, u32::try_from(lead)) {
            (Some(span), Ok(lead)) if lead <= span.start => {
                Ok(Some(Origin { span, lead, fingerprint: fingerprint as u64 }))
            }
            _ => Err(self
                .bad_attribute(name, "expected a start, an end, a lead before the start, and a fingerprint")),
        }
    }

    pub fn operand<T: Ops>(&mut self, _: &str) -> Result<T> {
        T::take(self.reader, self.operation, &mut self.operands)
    }

    pub fn segment<T: Ops>(&mut self, _: &str) -> Result<T> {
        let size = match self.operation.attribute(SEGMENT_SIZES).map(Attribute::shape) {
            Some(Shape::Numbers(sizes)) => sizes.get(self.segments_read).copied().unwrap_or(0),
            _ => 0,
        };
        self.segments_read += 1;
        let mut segment = cursor(self.operands.by_ref().take(size as usize).collect());
        T::take(self.reader, self.operation, &mut segment)
    }

    pub fn region<T: Ops>(&mut self, name: &str) -> Result<T> {
        self.close_region()?;
        let mut roots = Vec::new();
        for op in self.operation.region(self.regions_read) {
            match op.result() {
                Some(result) if result.is_used() => {}
                Some(_) => return Err(op.error("has a result that is never used")),
                None if op.name() == "loop.yield" => roots.extend(op.operands()),
                None => roots.push(op),
            }
        }
        self.regions_read += 1;
        self.last_region = cursor(roots);
        self.also(name)
    }

    pub fn also<T: Ops>(&mut self, _: &str) -> Result<T> {
        T::take(self.reader, self.operation, &mut self.last_region)
    }

    pub fn block(&mut self, name: &str) -> Result<Block> {
        let stmts = self.region(name)?;
        let name = format!("{name}_span");
        let Some(Extent { span, details: [tail, bare] }) = self.extent(&name)? else {
            return Ok(Block::of(stmts));
        };
        let tail = u32::try_from(tail).map_err(|_| self.bad_attribute(&name, "its tail is out of range"))?;
        Ok(Block { stmts, span, bare: bare != 0, tail })
    }

    fn extent(&mut self, name: &str) -> Result<Option<Extent>> {
        let Some(attribute) = self.remove(name) else { return Ok(None) };
        let home = self.reader.location.map(|location| location.file);
        Extent::read(attribute, self.reader, home)
            .map(Some)
            .map_err(|problem| self.bad_attribute(name, &problem))
    }

    fn remove(&mut self, name: &str) -> Option<Attribute<'c>> {
        let at = self.attributes.iter().position(|(own, _)| *own == name)?;
        Some(self.attributes.swap_remove(at).1)
    }

    pub fn bad_attribute(&self, name: &str, problem: &str) -> SourceError {
        self.error(format!("attribute '{name}': {problem}"))
    }

    fn close_region(&mut self) -> Result<()> {
        match self.last_region.next() {
            Some(extra) => Err(extra.error(format!("is one too many in a region of '{}'", self.name))),
            None => Ok(()),
        }
    }

    fn finish(mut self) -> Result<()> {
        self.close_region()?;
        if self.operands.next().is_some() {
            return Err(self.error("has too many operands here"));
        }
        match self.attributes.first() {
            Some((name, _)) => Err(self.error(format!("has no use for attribute '{name}'"))),
            None => Ok(()),
        }
    }
}

fn cursor(operations: Vec<Operation<'_>>) -> Cursor<'_> {
    operations.into_iter().peekable()
}
