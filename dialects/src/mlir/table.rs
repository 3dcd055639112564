//! The traits that tie Rust types to operations, and the macro that implements them from a table.

use super::ffi::{Operation, Value};
use super::read::{Reader, Result, View};
use super::write::{Draft, Writer};
use std::iter::Peekable;

/// A type whose values are operations, or add their fields to another type's operation.
pub trait Op: Sized {
    /// What it is, for errors: "a statement".
    const WHAT: &'static str;

    fn write(&self, draft: &mut Draft<'_, '_>);

    /// `None` if the operation is not one of this type's.
    fn read(view: &mut View<'_, '_>) -> Result<Option<Self>>;
}

/// The operations that are still to be read from a list of operands or from a region.
pub type Cursor<'c> = Peekable<std::vec::IntoIter<Operation<'c>>>;

/// A run of operations: one, at most one, or any number.
pub trait Ops: Sized {
    /// Writes the operations, and adds their results to `results`.
    fn put<'c>(&self, writer: &mut Writer<'c>, results: &mut Vec<Value<'c>>);

    /// `user` is the operation that is blamed if too few are left.
    fn take<'c>(reader: &mut Reader<'c>, user: Operation<'c>, from: &mut Cursor<'c>) -> Result<Self>;
}

/// Implements [`Op`] for types, from one line for each variant:
///
/// ```text
/// Jump, "a jump" {
///     op "loop.goto" => (Self::Goto(label)) { label: attr }
/// }
/// ```
///
/// A line starts with `op NAME` for an operation, or `kind WORD` for one value of its `kind` attribute. Each
/// `+ method` after that is called on the [`Draft`]. A line `_ field` leaves the choice to that field's type.
///
/// The parentheses serve as a pattern when writing and as an expression when reading. Each field names the
/// method of [`Draft`] and of [`View`] that handles it. Operands and regions are listed in the order of ODS.
macro_rules! ops {
    ($($type:ty, $what:literal {
        $($select:ident $name:literal $(| $alias:literal)* $(+ $mark:ident)*
            => ($($shape:tt)*) { $($field:ident: $how:ident),* $(,)? })*
        $(_ $inner:ident => ($($outer:tt)*) { $($extra:ident: $extra_how:ident),* })*
    })*) => {$(
        impl Op for $type {
            const WHAT: &'static str = $what;

            fn write(&self, draft: &mut Draft<'_, '_>) {
                match self {
                    $($($shape)* => {
                        draft.$select($name);
                        $(draft.$how(const { $crate::mlir::table::name(stringify!($field)) }, $field);)*
                        $(draft.$mark();)*
                    })*
                    $($($outer)* => {
                        Op::write($inner, draft);
                        $(draft.$extra_how(stringify!($extra), $extra);)*
                    })*
                }
            }

            fn read(view: &mut View<'_, '_>) -> Result<Option<Self>> {
                $(if view.$select($name) $(|| view.$select($alias))* {
                    $(let $field = view.$how(const { $crate::mlir::table::name(stringify!($field)) })?;)*
                    return Ok(Some($($shape)*));
                })*
                $(if let Some($inner) = Op::read(view)? {
                    $(let $extra = view.$extra_how(stringify!($extra))?;)*
                    return Ok(Some($($outer)*));
                })*
                Ok(None)
            }
        }
    )*};
}
pub(super) use ops;

impl<T: Op> Op for Box<T> {
    const WHAT: &'static str = T::WHAT;

    fn write(&self, draft: &mut Draft<'_, '_>) {
        T::write(self, draft);
    }

    fn read(view: &mut View<'_, '_>) -> Result<Option<Self>> {
        Ok(T::read(view)?.map(Self::new))
    }
}

impl<T: Op> Ops for T {
    fn put<'c>(&self, writer: &mut Writer<'c>, results: &mut Vec<Value<'c>>) {
        results.extend(writer.emit(self));
    }

    fn take<'c>(reader: &mut Reader<'c>, user: Operation<'c>, from: &mut Cursor<'c>) -> Result<Self> {
        reader.decode(from.next().ok_or_else(|| user.error(format!("lacks {}", T::WHAT)))?)
    }
}

impl<T: Ops> Ops for Option<T> {
    fn put<'c>(&self, writer: &mut Writer<'c>, results: &mut Vec<Value<'c>>) {
        self.iter().for_each(|item| item.put(writer, results));
    }

    fn take<'c>(reader: &mut Reader<'c>, user: Operation<'c>, from: &mut Cursor<'c>) -> Result<Self> {
        from.peek().is_some().then(|| T::take(reader, user, from)).transpose()
    }
}

impl<T: Op> Ops for Vec<T> {
    fn put<'c>(&self, writer: &mut Writer<'c>, results: &mut Vec<Value<'c>>) {
        self.iter().for_each(|item| item.put(writer, results));
    }

    fn take<'c>(reader: &mut Reader<'c>, _: Operation<'c>, from: &mut Cursor<'c>) -> Result<Self> {
        from.map(|op| reader.decode(op)).collect()
    }
}

impl<T: Op, const N: usize> Ops for [T; N] {
    fn put<'c>(&self, writer: &mut Writer<'c>, results: &mut Vec<Value<'c>>) {
        self.iter().for_each(|item| item.put(writer, results));
    }

    fn take<'c>(reader: &mut Reader<'c>, user: Operation<'c>, from: &mut Cursor<'c>) -> Result<Self> {
        let items: Vec<T> = from.take(N).map(|op| reader.decode(op)).collect::<Result<_>>()?;
        items.try_into().map_err(|_| user.error(format!("lacks {}", T::WHAT)))
    }
}

impl<T: Op, const N: usize> Ops for Box<[T; N]> {
    fn put<'c>(&self, writer: &mut Writer<'c>, results: &mut Vec<Value<'c>>) {
        <[T; N]>::put(self, writer, results);
    }

    fn take<'c>(reader: &mut Reader<'c>, user: Operation<'c>, from: &mut Cursor<'c>) -> Result<Self> {
        <[T; N]>::take(reader, user, from).map(Self::new)
    }
}

/// The attribute in which ODS keeps the sizes of an operation's groups of operands.
pub const SEGMENT_SIZES: &str = "operandSegmentSizes";

/// The name that a symbol is taken to have in the source: `u` for `@step.u`, and `step` for `@step_`.
pub fn default_spelling(symbol: &str) -> &str {
    let last = symbol.rsplit_once('.').map_or(symbol, |(_, last)| last);
    last.strip_suffix('_').unwrap_or(last)
}

/// A field's name without the `r#` of a raw identifier.
pub const fn name(field: &'static str) -> &'static str {
    if let [b'r', b'#', ..] = field.as_bytes() { field.split_at(2).1 } else { field }
}
