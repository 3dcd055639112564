//! The fields that are attributes.

use super::data;
use super::ffi::{Attribute, Position, Shape};
use super::read::Reader;
use super::table::default_spelling;
use super::write::Writer;
use crate::ir::*;

/// The error says what is wrong with an attribute; the caller adds which one it is.
type Result<T> = std::result::Result<T, String>;

pub trait Attr: Sized {
    fn write<'c>(&self, writer: &mut Writer<'c>) -> Attribute<'c>;
    fn read<'c>(attribute: Attribute<'c>, reader: &mut Reader<'c>) -> Result<Self>;
}

/// The name of something that a module holds.
pub trait Symbol: Copy {
    fn of(name: Name) -> Self;
    fn name(self) -> Name;
    /// Whether an operation may refer to it.
    fn is_known(self, reader: &Reader<'_>) -> bool;
}

/// Implements [`Attr`] for types, from the shape that each is written as and the shapes that it is read from.
macro_rules! attributes {
    ($($($type:ty),+: $what:literal => $rule:tt)*) => { $($(attributes!(@one $type, $what, $rule);)+)* };
    (@one $type:ty, $what:literal, {
        |$value:pat_param, $writer:pat_param| $write:expr;
        |$shape:pat_param, $reader:pat_param| $read:expr
    }) => {
        impl Attr for $type {
            fn write<'c>(&self, writer: &mut Writer<'c>) -> Attribute<'c> {
                let builder = writer.builder;
                let ($value, $writer) = (self, writer);
                builder.attribute($write)
            }

            fn read<'c>(attribute: Attribute<'c>, reader: &mut Reader<'c>) -> Result<Self> {
                match (attribute.shape(), reader) {
                    ($shape, $reader) => $read,
                    _ => Err(expected($what, attribute)),
                }
            }
        }
    };
}

attributes! {
    bool: "no value" => { |_, _| Shape::Unit; |Shape::Unit, _| Ok(true) }
    i64, u32: "an integer" => {
        |&value, _| Shape::Int(value as _);
        |Shape::Int(value), _| i128::from(value).try_into().map_err(|_| format!("{value} is out of range"))
    }
    u64: "an integer" => { |&value, _| Shape::Int(value as i64); |Shape::Int(value), _| Ok(value as u64) }
    Text: "a string" => { |text, _| Shape::String(text); |Shape::String(text), _| Ok(text.into()) }
    Name, String: "a string" => {
        |text, _| Shape::String(text.as_bytes());
        |Shape::String(text), _| Ok(utf8(text)?.into())
    }
    Notation, UnaryOp, BinaryOp, LoopTest, IoVerb, Order, Effect, PlaneAction, Combiner, Sharing, Schedule, Flow: "a keyword" => {
        |word, _| Shape::String(word.to_string().as_bytes());
        |Shape::String(word), _| utf8(word)?.parse().map_err(|_| "it is no known keyword".into())
    }
    VarId, ProcId, FileId, TemplateId: "a symbol" => {
        |symbol, writer| {
            writer.subject = symbol.0;
            Shape::Symbol(&symbol.0)
        };
        |Shape::Symbol(name), reader| {
            reader.subject = name.into();
            known(Self(reader.subject), reader)
        }
    }
    Type: "a type" => { |ty, writer| Shape::Type(writer.ty(ty)); |Shape::Type(ty), reader| reader.ty(ty) }
    Location: "a file, line and column" => {
        |&Location { file, line, column }, _| Shape::Location(Some(Position { file: file.0.as_str(), line, column }));
        |Shape::Location(Some(position)), _| Ok(position.into())
    }
}

macro_rules! symbols {
    ($($type:ty: |$id:pat_param, $reader:pat_param| $known:expr;)*) => {$(
        impl Symbol for $type {
            fn of(name: Name) -> Self {
                Self(name)
            }

            fn name(self) -> Name {
                self.0
            }

            fn is_known(self, $reader: &Reader<'_>) -> bool {
                let $id = self;
                $known
            }
        }
    )*};
}

symbols! {
    VarId: |id, reader| reader.declared.contains_key(&id);
    FileId: |id, reader| reader.file_sizes.contains_key(&id);
    TemplateId: |id, reader| reader.templates.contains(&id);
    // A procedure may have no source, and a record may be incomplete.
    ProcId: |_, _| true;
    RecordId: |_, _| true;
}

/// Implements [`Attr`] through serde, so that these types can gain fields freely.
macro_rules! through_serde {
    ($($type:ty),*) => {$(
        impl Attr for $type {
            fn write<'c>(&self, writer: &mut Writer<'c>) -> Attribute<'c> {
                data::write(writer.builder, self)
            }

            fn read<'c>(attribute: Attribute<'c>, _: &mut Reader<'c>) -> Result<Self> {
                data::read(attribute)
            }
        }
    )*};
}

through_serde!(Directives, Layout);
through_serde!(TaskFacts, TaskSchedule);
through_serde!(Cutting, Tiling, Track);
through_serde!(Build, Entry, Inquiry, Language, LoopFacts, ProcFlags, Reason, Storage, Transfer, VarFlags);

/// `None` is the default, so it is never written.
impl<T: Attr> Attr for Option<T> {
    fn write<'c>(&self, writer: &mut Writer<'c>) -> Attribute<'c> {
        self.as_ref().expect("an optional attribute is laid out by `opt`").write(writer)
    }

    fn read<'c>(attribute: Attribute<'c>, reader: &mut Reader<'c>) -> Result<Self> {
        T::read(attribute, reader).map(Some)
    }
}

impl<T: Attr> Attr for Vec<T> {
    fn write<'c>(&self, writer: &mut Writer<'c>) -> Attribute<'c> {
        array(self, writer, T::write)
    }

    fn read<'c>(attribute: Attribute<'c>, reader: &mut Reader<'c>) -> Result<Self> {
        items(attribute)?.into_iter().map(|item| T::read(item, reader)).collect()
    }
}

impl<T: Attr, const N: usize> Attr for [T; N] {
    fn write<'c>(&self, writer: &mut Writer<'c>) -> Attribute<'c> {
        array(self, writer, T::write)
    }

    fn read<'c>(attribute: Attribute<'c>, reader: &mut Reader<'c>) -> Result<Self> {
        Vec::read(attribute, reader)?.try_into().map_err(|_| expected(&format!("{N} items"), attribute))
    }
}

impl<A: Attr, B: Attr> Attr for (A, B) {
    fn write<'c>(&self, writer: &mut Writer<'c>) -> Attribute<'c> {
        writer.builder.attribute(Shape::Array(vec![self.0.write(writer), self.1.write(writer)]))
    }

    fn read<'c>(attribute: Attribute<'c>, reader: &mut Reader<'c>) -> Result<Self> {
        let [first, second] = items(attribute)?[..] else { return Err(expected("a pair", attribute)) };
        Ok((A::read(first, reader)?, B::read(second, reader)?))
    }
}

/// Each is `@var`, or `[@var, "name"]` if it has another name than its own.
impl Attr for Table<VarId, Name> {
    fn write<'c>(&self, writer: &mut Writer<'c>) -> Attribute<'c> {
        array(self, writer, |(&var, &name), writer| {
            if name == default_spelling(&var.0) { var.write(writer) } else { (var, name).write(writer) }
        })
    }

    fn read<'c>(attribute: Attribute<'c>, reader: &mut Reader<'c>) -> Result<Self> {
        let import = |item: Attribute<'c>| match item.shape() {
            Shape::Symbol(symbol) => Ok((VarId::read(item, reader)?, default_spelling(symbol).into())),
            _ => Attr::read(item, reader),
        };
        items(attribute)?.into_iter().map(import).collect()
    }
}

/// `[@file, [start, end]]`.
impl Attr for Span {
    fn write<'c>(&self, writer: &mut Writer<'c>) -> Attribute<'c> {
        (self.file, [self.start, self.end]).write(writer)
    }

    fn read<'c>(attribute: Attribute<'c>, reader: &mut Reader<'c>) -> Result<Self> {
        let (file, [start, end]) = Attr::read(attribute, reader)?;
        span(file, start, end, reader)
    }
}

/// A span and two more numbers, in one short attribute, since every statement and block has one.
pub struct Extent {
    pub span: Option<Span>,
    pub details: [i64; 2],
}

impl Extent {
    /// The span's file is left out if it is `home`.
    pub fn write<'c>(&self, writer: &mut Writer<'c>, home: Option<FileId>) -> Attribute<'c> {
        let ends = self.span.iter().flat_map(|span| [span.start.into(), span.end.into()]);
        let numbers = writer.builder.attribute(Shape::Numbers(ends.chain(self.details).collect()));
        match self.span {
            Some(Span { file, .. }) if Some(file) != home => {
                writer.builder.attribute(Shape::Array(vec![file.write(writer), numbers]))
            }
            _ => numbers,
        }
    }

    pub fn read<'c>(attribute: Attribute<'c>, reader: &mut Reader<'c>, home: Option<FileId>) -> Result<Self> {
        match attribute.shape() {
            Shape::Array(pair) if pair.len() == 2 => {
                let file = FileId::read(pair[0], reader)?;
                Self::read(pair[1], reader, Some(file))
            }
            Shape::Numbers(numbers) => match numbers[..] {
                [first, second] => Ok(Self { span: None, details: [first, second] }),
                [start, end, first, second] => {
                    let file = home.ok_or("no 'at' attribute says which file it is in")?;
                    Ok(Self { span: Some(span(file, start, end, reader)?), details: [first, second] })
                }
                _ => Err(expected("2 or 4 numbers", attribute)),
            },
            _ => Err(expected("an array of i64", attribute)),
        }
    }
}

impl From<Position<'_>> for Location {
    fn from(Position { file, line, column }: Position<'_>) -> Self {
        Self { file: FileId::new(file), line, column }
    }
}

pub fn known<T: Symbol>(symbol: T, reader: &Reader<'_>) -> Result<T> {
    if symbol.is_known(reader) { Ok(symbol) } else { Err(format!("@{} is not declared", symbol.name())) }
}

fn span(file: FileId, start: i64, end: i64, reader: &Reader<'_>) -> Result<Span> {
    let size = reader.file_sizes[&known(file, reader)?];
    match (u32::try_from(start), u32::try_from(end)) {
        (Ok(start), Ok(end)) if start <= end && end as usize <= size => Ok(Span { file, start, end }),
        _ => Err(format!("{start}..{end} is not within the {size} bytes of @{file}")),
    }
}

fn array<'c, T>(
    items: impl IntoIterator<Item = T>,
    writer: &mut Writer<'c>,
    write: impl Fn(T, &mut Writer<'c>) -> Attribute<'c>,
) -> Attribute<'c> {
    writer.builder.attribute(Shape::Array(items.into_iter().map(|item| write(item, writer)).collect()))
}

fn items(attribute: Attribute<'_>) -> Result<Vec<Attribute<'_>>> {
    match attribute.shape() {
        Shape::Array(items) => Ok(items),
        _ => Err(expected("a list", attribute)),
    }
}

pub fn utf8(text: &[u8]) -> Result<&str> {
    str::from_utf8(text).map_err(|_| "it is not UTF-8".into())
}

pub fn expected(what: &str, found: Attribute<'_>) -> String {
    format!("expected {what}, found {}", found.text())
}
