//! What Flang's semantics found, as `cpp/tables.h` writes it.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
pub struct SymbolId(pub(crate) u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
pub struct ScopeId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub struct TypeId(pub(crate) u32);

#[derive(Debug, Deserialize)]
pub struct Tables {
    pub(crate) kinds: Vec<String>,
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) scopes: Vec<Scope>,
    pub(crate) types: Vec<Type>,
    pub(crate) calls: Vec<Call>,
    /// The unit, and then one entry for each inclusion.
    pub files: Vec<File>,
    pub errors: Vec<Error>,
}

/// A line and a byte in it, counted from 1, in one of the [`Tables::files`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[repr(C)]
pub struct Position {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    /// Whether the character comes from the macro whose name starts here.
    pub in_macro: bool,
}

#[derive(Debug, Deserialize)]
pub struct File {
    pub path: String,
    pub included_at: Option<Position>,
}

#[derive(Debug, Deserialize)]
pub struct Error {
    pub text: String,
    pub at: Option<Position>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Category {
    Integer,
    Unsigned,
    Real,
    Complex,
    Character,
    Logical,
    Derived,
}

#[derive(Debug, Deserialize)]
pub struct Type {
    pub category: Category,
    pub kind: u8,
    pub length: Option<i64>,
    pub derived: Option<SymbolId>,
    pub polymorphic: bool,
}

/// A resolved reference to a procedure.
#[derive(Debug, Deserialize)]
pub struct Call {
    /// The specific procedure or binding; `None` for an intrinsic.
    pub procedure: Option<SymbolId>,
    /// The names of an intrinsic's dummy arguments.
    pub keywords: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum ScopeKind {
    Global,
    IntrinsicModules,
    Module,
    MainProgram,
    Subprogram,
    BlockData,
    DerivedType,
    BlockConstruct,
    #[serde(other)]
    Construct,
}

#[derive(Debug, Deserialize)]
pub struct Scope {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    pub symbol: Option<SymbolId>,
    pub from_module_file: bool,
    /// In alphabetical order.
    pub symbols: Vec<SymbolId>,
    pub equivalences: Vec<Vec<SymbolId>>,
}

/// The kind of a symbol's details.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Class {
    Entity,
    ObjectEntity,
    AssocEntity,
    ProcEntity,
    Subprogram,
    ProcBinding,
    Generic,
    DerivedType,
    TypeParam,
    Namelist,
    #[default]
    #[serde(other)]
    Other,
}

/// An attribute, a flag of Flang's, or a property that Flang derives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Attribute {
    #[serde(rename = "ALLOCATABLE")]
    Allocatable,
    #[serde(rename = "CONTIGUOUS")]
    Contiguous,
    #[serde(rename = "ELEMENTAL")]
    Elemental,
    #[serde(rename = "INTENT_IN")]
    IntentIn,
    #[serde(rename = "INTENT_OUT")]
    IntentOut,
    #[serde(rename = "INTRINSIC")]
    Intrinsic,
    #[serde(rename = "MODULE")]
    Module,
    #[serde(rename = "NON_OVERRIDABLE")]
    NonOverridable,
    #[serde(rename = "NOPASS")]
    NoPass,
    #[serde(rename = "OPTIONAL")]
    Optional,
    #[serde(rename = "PARAMETER")]
    Parameter,
    #[serde(rename = "POINTER")]
    Pointer,
    #[serde(rename = "PRIVATE")]
    Private,
    #[serde(rename = "PROTECTED")]
    Protected,
    #[serde(rename = "RECURSIVE")]
    Recursive,
    #[serde(rename = "TARGET")]
    Target,
    #[serde(rename = "VALUE")]
    Value,
    #[serde(rename = "VOLATILE", alias = "ASYNCHRONOUS")]
    Volatile,
    AssumedRank,
    CompilerCreated,
    CrayPointee,
    Dummy,
    Implicit,
    InDataStmt,
    Interface,
    ParentComp,
    Pure,
    Saved,
    StmtFunction,
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum IntrinsicClass {
    ElementalFunction,
    InquiryFunction,
    TransformationalFunction,
    #[serde(other)]
    Other,
}

/// A dimension's bounds, where they are constant.
#[derive(Debug, Deserialize)]
pub struct Bounds {
    pub lower: Option<i64>,
    pub upper: Option<i64>,
    /// Whether the shape is assumed or deferred.
    pub colon: bool,
}

/// Of a symbol that is use- or host-associated, only the fields up to `attributes` are filled.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Symbol {
    pub name: String,
    pub class: Class,
    pub owner: ScopeId,
    /// The offset of its name in the cooked source, unless it comes from a module file.
    pub at: Option<u32>,
    /// The symbol that it stands for, perhaps itself.
    pub ultimate: SymbolId,
    pub attributes: Vec<Attribute>,
    pub ty: Option<TypeId>,
    pub rank: u8,
    pub shape: Vec<Bounds>,
    /// In bytes, within its COMMON block or its scope's frame.
    pub offset: u64,
    pub common: Option<SymbolId>,
    /// The scope that it opens.
    pub scope: Option<ScopeId>,
    pub bind_name: Option<String>,
    pub intrinsic: Option<IntrinsicClass>,
    /// The initial value, if it is an integer scalar.
    pub value: Option<i64>,
    /// What the initial value refers to, or a derived type's finalizers.
    pub targets: Vec<SymbolId>,
    /// `None` is an alternate return.
    pub dummies: Vec<Option<SymbolId>>,
    pub result: Option<SymbolId>,
    /// The interface of a procedure entity or a separate module procedure, or the procedure of a binding.
    pub interface: Option<SymbolId>,
    pub pass_name: Option<String>,
    /// A generic's specifics, a namelist group's objects, or a derived type's components.
    pub members: Vec<SymbolId>,
}

impl Symbol {
    pub fn is(&self, attribute: Attribute) -> bool {
        self.attributes.contains(&attribute)
    }
}
