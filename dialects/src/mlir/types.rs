//! Types. A program has few, and callers cache them, so they are simply made from their text.

use super::ffi::{Builder, IrType, Shape};
use crate::ir::{Dim, PointerKind, RecordId, Type};
use itertools::Itertools;
use std::sync::Arc;

/// Each real format by its size, which is also its Fortran kind.
const REALS: [(u8, &str); 6] = [(2, "f16"), (3, "bf16"), (4, "f32"), (8, "f64"), (10, "f80"), (16, "f128")];

const POINTERS: [(PointerKind, &str); 3] = [
    (PointerKind::Address, "loop.ptr"),
    (PointerKind::Allocatable, "loop.allocatable"),
    (PointerKind::Associated, "loop.associated"),
];

/// MLIR's mark for a number that is known at run time only.
const DYNAMIC: i64 = i64::MIN;

pub fn write<'c>(builder: Builder<'c>, ty: &Type) -> IrType<'c> {
    parse(builder, &text(builder, ty))
}

pub fn parse<'c>(builder: Builder<'c>, text: &str) -> IrType<'c> {
    builder.parse_type(text).unwrap_or_else(|error| panic!("{text} is no type: {}", error.message))
}

fn text(builder: Builder<'_>, ty: &Type) -> String {
    match ty {
        Type::Void => "none".into(),
        Type::Logical { bytes } => format!("!loop.logical<{bytes}>"),
        Type::Int { bytes, signed } => {
            format!("{}i{}", if *signed { "" } else { "u" }, u32::from(*bytes) * 8)
        }
        Type::Real { bytes } => name_in(&REALS, *bytes).into(),
        Type::Complex { bytes } => format!("complex<{}>", name_in(&REALS, *bytes)),
        Type::Character { bytes: None } => "!loop.char".into(),
        Type::Character { bytes: Some(bytes) } => format!("!loop.char<{}>", *bytes as i64),
        Type::Pointer { kind, target } => {
            format!("!{}<{}>", name_in(&POINTERS, *kind), text(builder, target))
        }
        Type::Array { element, dims, contiguous } => {
            let number = |number: Option<i64>| number.map_or_else(|| "?".into(), |known| known.to_string());
            let dim = |dim: &Dim| {
                format!("{} from {}", number(dim.extent.map(u64::cast_signed)), number(dim.lower))
            };
            let class = if *contiguous { "array" } else { "strided" };
            format!("!loop.{class}<{}[{}]>", text(builder, element), dims.iter().map(dim).join(", "))
        }
        Type::Record(id) => format!("!loop.record<{}>", builder.attribute(Shape::Symbol(&id.0)).text()),
        Type::Procedure => "!loop.procedure".into(),
        Type::Unknown => "!loop.unknown".into(),
    }
}

/// `None` for a type that pcc has no use for.
pub fn read(ty: IrType<'_>) -> Option<Type> {
    if let Some((bits, signed)) = ty.integer() {
        return (bits % 8 == 0).then_some(Type::Int { bytes: (bits / 8).try_into().ok()?, signed });
    }
    let name = str::from_utf8(ty.name()).ok()?;
    Some(match (name, &ty.parameters()[..]) {
        ("builtin.none", []) => Type::Void,
        ("builtin.complex", [Shape::Type(part)]) => Type::Complex { bytes: key_in(&REALS, &part.text())? },
        ("loop.logical", [Shape::Int(bytes)]) => Type::Logical { bytes: (*bytes).try_into().ok()? },
        ("loop.char", []) => Type::Character { bytes: None },
        ("loop.char", [Shape::Int(bytes)]) => Type::Character { bytes: Some(*bytes as u64) },
        ("loop.array" | "loop.strided", [Shape::Type(element), Shape::Numbers(numbers)]) => {
            let known = numbers.iter().map(|&number| (number != DYNAMIC).then_some(number));
            let dims =
                known.tuples().map(|(extent, lower)| Dim { lower, extent: extent.map(i64::cast_unsigned) });
            Type::Array {
                element: Arc::new(read(*element)?),
                dims: dims.collect(),
                contiguous: name == "loop.array",
            }
        }
        ("loop.record", [Shape::Symbol(id)]) => Type::Record(RecordId::new(id)),
        ("loop.procedure", []) => Type::Procedure,
        ("loop.unknown", []) => Type::Unknown,
        (_, [Shape::Type(target)]) => Type::pointer(key_in(&POINTERS, name)?, read(*target)?),
        _ => Type::Real { bytes: key_in(&REALS, &ty.text())? },
    })
}

fn name_in<K: PartialEq + std::fmt::Debug>(table: &[(K, &'static str)], key: K) -> &'static str {
    table.iter().find(|(own, _)| *own == key).unwrap_or_else(|| panic!("no type has the kind {key:?}")).1
}

fn key_in<K: Copy>(table: &[(K, &str)], name: &str) -> Option<K> {
    table.iter().find(|(_, own)| *own == name).map(|(key, _)| *key)
}
