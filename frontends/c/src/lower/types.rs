//! Types and records.

use super::Lowering;
use crate::clang::{CType, Cursor, Shape};
use pcc_dialects::ir::*;
use std::sync::Arc;

/// The bytes of a `long double` that hold its value.
const LONG_DOUBLE_BYTES: u8 = if cfg!(target_arch = "x86_64") { 10 } else { 16 };

pub fn pointer_to(target: Type) -> Type {
    Type::pointer(PointerKind::Address, target)
}

/// The type of an array or function when it is used as a value.
pub fn decayed(ty: Type) -> Type {
    match ty {
        Type::Array { element, .. } => Type::Pointer { kind: PointerKind::Address, target: element },
        Type::Procedure => pointer_to(ty),
        _ => ty,
    }
}

/// The array dimensions on the way from a type to its elements, through pointers.
pub fn dimensions(ty: &Type) -> impl Iterator<Item = &Dim> {
    let layers =
        std::iter::successors(Some(ty), |ty| if ty.is_array() { Some(ty.element()) } else { ty.target() });
    layers.flat_map(Type::dims)
}

impl<'u> Lowering<'_, 'u> {
    pub(super) fn ty(&mut self, written: CType<'u>) -> Type {
        let ty = written.canonical();
        let bytes = || ty.bytes().unwrap_or(0) as u8;
        match ty.shape() {
            Shape::Void => Type::Void,
            Shape::Bool => Type::Logical { bytes: 1 },
            Shape::Integer { signed } => Type::Int { bytes: bytes(), signed },
            Shape::Real => Type::Real { bytes: bytes() },
            Shape::LongDouble => Type::Real { bytes: LONG_DOUBLE_BYTES },
            Shape::Complex(part) => match self.ty(part) {
                Type::Real { bytes } => Type::Complex { bytes },
                _ => Type::Unknown,
            },
            Shape::Pointer(target) => pointer_to(self.ty(target)),
            Shape::Array { element, length, .. } => Type::Array {
                element: Arc::new(self.ty(element)),
                dims: Arc::new([Dim { lower: Some(0), extent: length }]),
                contiguous: true,
            },
            Shape::Record(declaration) => self.record(declaration, ty),
            Shape::Enum(value) | Shape::Atomic(value) => self.ty(value),
            Shape::Function => Type::Procedure,
            Shape::Other => Type::Unknown,
        }
    }

    /// The type of an expression's value.
    pub(super) fn value_type(&mut self, expression: Cursor<'u>) -> Type {
        decayed(self.ty(expression.ty()))
    }

    fn record(&mut self, declaration: Cursor<'u>, ty: CType<'u>) -> Type {
        if let Some(&id) = self.records.get(&declaration) {
            return Type::Record(id);
        }
        let name = if declaration.is_unnamed() {
            format!("{}.{}", self.files.unit(), declaration.position().line_and_column().0)
        } else {
            declaration.name().to_string()
        };
        if name.starts_with("__va_list") {
            return Type::Unknown;
        }
        let keyword = if declaration.is_union() { "union" } else { "struct" };
        let id = RecordId(self.symbols.unique(format!("{keyword}.{name}")));
        self.records.insert(declaration, id);
        // A record that is never completed here has no entry.
        if let Some(bytes) = ty.bytes() {
            let mut record = Record {
                id,
                is_union: declaration.is_union(),
                has_bindings: false,
                bytes: Some(bytes),
                fields: vec![],
            };
            self.add_fields(&mut record, ty, 0);
            self.program.records.insert(id, record);
        }
        Type::Record(id)
    }

    fn add_fields(&mut self, record: &mut Record, ty: CType<'u>, base: u64) {
        for field in ty.fields() {
            let offset = field.field_offset().map(|offset| base + offset);
            let field_type = field.ty().canonical();
            if !field.is_unnamed() {
                record.fields.push(Field {
                    name: field.name(),
                    ty: self.ty(field_type),
                    offset,
                    private_to: None,
                });
            } else if let (Shape::Record(inner), Some(offset)) = (field_type.shape(), offset) {
                // The members of an anonymous union overlap, as those of a union do.
                record.is_union |= inner.is_union();
                self.add_fields(record, field_type, offset);
            }
        }
    }
}
