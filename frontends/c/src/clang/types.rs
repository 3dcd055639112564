//! Clang's types.
//!
//! libclang reports a parameter that is declared as an array or function with that type, not as the pointer
//! that it is. The same goes for any expression that takes its type from such a parameter.

use super::*;

#[derive(Clone, Copy)]
pub struct CType<'u>(CXType, PhantomData<&'u Unit>);

/// The outermost layer of a type.
pub enum Shape<'u> {
    Void,
    Bool,
    Integer {
        signed: bool,
    },
    Real,
    LongDouble,
    Complex(CType<'u>),
    Pointer(CType<'u>),
    /// `sized` is false for `[]`; `length` is known if it is a constant.
    Array {
        element: CType<'u>,
        sized: bool,
        length: Option<u64>,
    },
    Record(Cursor<'u>),
    /// An enum, with its integer type.
    Enum(CType<'u>),
    Atomic(CType<'u>),
    Function,
    /// A vector, or before [`CType::canonical`] a typedef or `typeof`.
    Other,
}

impl<'u> CType<'u> {
    pub(super) fn new(raw: CXType) -> Self {
        Self(raw, PhantomData)
    }

    /// The type with every typedef resolved.
    pub fn canonical(self) -> Self {
        Self::new(unsafe { clang_getCanonicalType(self.0) })
    }

    pub fn shape(self) -> Shape<'u> {
        let raw = self.0;
        unsafe {
            match raw.kind {
                CXType_Void => Shape::Void,
                CXType_Bool => Shape::Bool,
                CXType_Char_U..=CXType_UInt128 => Shape::Integer { signed: false },
                CXType_Char_S..=CXType_Int128 => Shape::Integer { signed: true },
                CXType_Float | CXType_Double | CXType_Float128 | CXType_Float16 => Shape::Real,
                CXType_LongDouble => Shape::LongDouble,
                CXType_Complex => Shape::Complex(Self::new(clang_getElementType(raw))),
                CXType_Pointer => Shape::Pointer(Self::new(clang_getPointeeType(raw))),
                CXType_ConstantArray | CXType_VariableArray | CXType_IncompleteArray => Shape::Array {
                    element: Self::new(clang_getArrayElementType(raw)),
                    sized: raw.kind != CXType_IncompleteArray,
                    length: u64::try_from(clang_getArraySize(raw)).ok(),
                },
                CXType_Record => Shape::Record(Cursor::new(clang_getTypeDeclaration(raw))),
                CXType_Enum => {
                    Shape::Enum(Self::new(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(raw))))
                }
                CXType_Atomic => Shape::Atomic(Self::new(clang_Type_getValueType(raw))),
                CXType_FunctionProto | CXType_FunctionNoProto => Shape::Function,
                _ => Shape::Other,
            }
        }
    }

    /// The type's name, as in a cast.
    pub fn spelling(self) -> BString {
        with_reserved_keywords(bytes(unsafe { clang_getTypeSpelling(self.0) }))
    }

    pub fn bytes(self) -> Option<u64> {
        u64::try_from(unsafe { clang_Type_getSizeOf(self.0) }).ok()
    }

    /// A record's members, unnamed ones included.
    pub fn fields(self) -> Vec<Cursor<'u>> {
        extern "C" fn push(field: CXCursor, all: CXClientData) -> CXVisitorResult {
            unsafe { &mut *all.cast::<Vec<Cursor>>() }.push(Cursor::new(field));
            CXVisit_Continue
        }
        let mut all = Vec::new();
        unsafe { clang_Type_visitFields(self.0, push, (&raw mut all).cast()) };
        all
    }

    /// Whether the type, or an array's element, is `const`.
    pub fn is_const(self) -> bool {
        unsafe { clang_isConstQualifiedType(self.canonical().0) != 0 }
    }

    /// Whether the type, or an array's element, is `volatile` or `_Atomic`.
    pub fn is_volatile(self) -> bool {
        let canonical = self.canonical();
        let qualified = unsafe { clang_isVolatileQualifiedType(canonical.0) != 0 };
        qualified
            || match canonical.shape() {
                Shape::Array { element, .. } => element.is_volatile(),
                shape => matches!(shape, Shape::Atomic(_)),
            }
    }
}

impl PartialEq for CType<'_> {
    fn eq(&self, other: &Self) -> bool {
        unsafe { clang_equalTypes(self.0, other.0) != 0 }
    }
}
