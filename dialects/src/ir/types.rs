//! The types of variables and expressions.

use super::{Name, RecordId};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    Void,
    /// Fortran's `logical` and C's `_Bool`.
    Logical {
        bytes: u8,
    },
    /// C's characters and enums are integers too.
    Int {
        bytes: u8,
        signed: bool,
    },
    /// `bytes` is 10 for the x87 format, which is stored in 16.
    Real {
        bytes: u8,
    },
    /// `bytes` is that of one part.
    Complex {
        bytes: u8,
    },
    /// A Fortran string, with its size in bytes where that is constant.
    Character {
        bytes: Option<u64>,
    },
    Pointer {
        kind: PointerKind,
        target: Arc<Type>,
    },
    /// Dimensions are in the order of the subscripts, and the first varies fastest.
    /// A C array has one dimension: `a[2][3]` is an array of arrays.
    Array {
        element: Arc<Type>,
        dims: Arc<[Dim]>,
        contiguous: bool,
    },
    Record(RecordId),
    Procedure,
    /// Anything else (vectors, `va_list`, polymorphic objects). It may hold pointers.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum PointerKind {
    /// A C pointer: an address that arithmetic applies to.
    Address,
    /// A Fortran allocatable: it owns its target, which assignment copies and may reallocate.
    Allocatable,
    /// A Fortran pointer.
    Associated,
}

/// One dimension of an array type. What is `None` is known at run time only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Dim {
    pub lower: Option<i64>,
    pub extent: Option<u64>,
}

/// A struct, union or derived type.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub id: RecordId,
    pub is_union: bool,
    /// It, or a part of it, is a Fortran type with bound procedures, finalizers or parameters.
    pub has_bindings: bool,
    /// Known only where the back end's layout is certain.
    pub bytes: Option<u64>,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// The members of an anonymous C member, and of a Fortran parent type, are listed as the record's own.
    pub name: Name,
    pub ty: Type,
    /// `None` for a bit-field, and where the back end's layout is not certain.
    pub offset: Option<u64>,
    /// The Fortran module that alone may name it, as the prefix of its procedures' ids.
    pub private_to: Option<Name>,
}

impl Type {
    pub const I32: Self = Self::Int { bytes: 4, signed: true };
    pub const I64: Self = Self::Int { bytes: 8, signed: true };
    pub const F64: Self = Self::Real { bytes: 8 };
    pub const LOGICAL: Self = Self::Logical { bytes: 4 };

    pub fn pointer(kind: PointerKind, target: Self) -> Self {
        Self::Pointer { kind, target: Arc::new(target) }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Int { .. })
    }

    pub fn is_floating(&self) -> bool {
        matches!(self, Self::Real { .. } | Self::Complex { .. })
    }

    /// Whether this is a number or a truth value.
    pub fn is_arithmetic(&self) -> bool {
        self.is_integer() || self.is_floating() || matches!(self, Self::Logical { .. })
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self, Self::Pointer { .. })
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Self::Array { .. })
    }

    /// The dimensions of an array; none for any other type.
    pub fn dims(&self) -> &[Dim] {
        match self {
            Self::Array { dims, .. } => dims,
            _ => &[],
        }
    }

    /// An array's element; any other type is its own element.
    pub fn element(&self) -> &Self {
        match self {
            Self::Array { element, .. } => element,
            _ => self,
        }
    }

    pub fn target(&self) -> Option<&Self> {
        match self {
            Self::Pointer { target, .. } => Some(target),
            _ => None,
        }
    }
}
