//! A whole program: its files, types, variables and procedures.

use super::*;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::ops::Index;

/// A map that keeps insertion order, so that output never depends on hashing.
pub type Table<K, V> = IndexMap<K, V, rustc_hash::FxBuildHasher>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    pub files: Table<FileId, SourceFile>,
    pub records: Table<RecordId, Record>,
    /// Every variable, local ones included.
    pub vars: Table<VarId, Var>,
    /// The procedures that have a body. A call of any other is a call without source.
    pub procs: Table<ProcId, Proc>,
    pub templates: Table<TemplateId, Template>,
    /// Why long statements do not run as tasks.
    pub task_refusals: Vec<Reason>,
    /// The machine that it is compiled for, as `pcc calibrate` describes it; `None` for the default.
    pub machine: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Var {
    pub id: VarId,
    /// The name that it is declared by.
    pub name: Name,
    pub ty: Type,
    pub storage: Storage,
    /// The procedure that declares it; `None` at file or module level.
    pub owner: Option<ProcId>,
    pub flags: VarFlags,
    /// Declared bounds that are not constant, as the expressions that are evaluated when the variable comes
    /// to life. One entry for each array dimension met on the way from the variable's type to its
    /// elements, through pointers (`double (*a)[m]` has one); empty if no bound is an expression.
    /// A Fortran string's length, if it is an expression, follows as one more upper bound.
    pub bounds: Vec<Bounds>,
    /// The initial value of a static or overlaid variable, where it is an integer or may hold an address.
    pub initial: Option<Expr>,
    /// In C, the declaration of this variable alone, without initializer or semicolon: `double (*a)[m]`.
    pub declaration: Option<Text>,
    pub location: Location,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bounds {
    pub lower: Option<Expr>,
    pub upper: Option<Expr>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Storage {
    /// Lives for one call or block. Parameters passed by value and function results are automatic.
    #[default]
    Automatic,
    /// Lives for the whole run: file scope, `static`, modules, `SAVE`, and the variables of a Fortran main program.
    Static,
    /// A Fortran dummy argument or associate name, which stands for storage declared elsewhere.
    Reference,
    /// A member of a COMMON block or of an EQUIVALENCE group. Each procedure has variables of its own for
    /// the members. A COMMON block is named by its link name; `automatic` marks an unsaved local group.
    Overlay { block: Name, offset: u64, automatic: bool },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct VarFlags {
    /// `volatile`, `_Atomic`, `asynchronous` or thread-local: every access must happen as written.
    pub volatile: bool,
    /// `const`, or a named array constant: never written.
    pub constant: bool,
    /// Only its own Fortran module may change it.
    pub protected: bool,
    /// A dummy argument that is declared INTENT(IN). That binds the text, and not what it calls.
    pub intent_in: bool,
    /// A dummy argument that is declared INTENT(OUT), so that a call resets its components or frees it.
    pub intent_out: bool,
    /// A Fortran variable that no statement gives a type.
    pub implicit: bool,
    /// An optional dummy argument.
    pub optional: bool,
    /// A dummy argument with the TARGET attribute, which the back end takes to overlap others.
    pub may_overlap: bool,
    /// A `register` variable, whose address cannot be taken.
    pub register: bool,
    /// A static variable of which each thread has its own. The printer declares it `threadprivate`.
    pub per_thread: bool,
    /// A large Fortran local, which OpenMP would move to the stack. The printer gives it the SAVE attribute.
    pub saved: bool,
    /// Declared here but defined in no source that pcc has read (`stdout`, `errno`, `optarg`).
    pub external: bool,
    /// Made by pcc. It is a local of a scalar arithmetic type, and the printer declares it where it is
    /// used, under `name` or a variant that clashes with nothing.
    pub generated: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Proc {
    pub id: ProcId,
    /// The name that it is declared by.
    pub name: Name,
    pub language: Language,
    pub flags: ProcFlags,
    /// The procedure that contains this one, whose variables it sees.
    pub host: Option<ProcId>,
    /// Dummy procedures are variables of type [`Type::Procedure`]. Alternate returns are left out.
    pub params: Vec<VarId>,
    /// The variable that holds a Fortran function's result.
    pub result: Option<VarId>,
    /// Further ways in, each starting at its [`StmtKind::Entry`].
    pub entries: Vec<Entry>,
    /// The variables of other scopes that can be named here, with the names that they have here. It holds all
    /// those that the procedure uses, and, up to a few hundred, the others that are in scope.
    pub imports: Table<VarId, Name>,
    /// The real constants of Fortran that can be named here, up to a few hundred, each as `scope.name`.
    pub constants: Vec<Name>,
    /// Its span leaves out a Fortran procedure's specification part, and ends before CONTAINS or END.
    pub body: Block,
    /// The offset in the body's file where a USE statement or, before a C function, an `#include` can go.
    pub imports_at: u32,
    /// The offset in the body's file where declarations of locals can go.
    pub declarations_at: u32,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProcFlags {
    pub main: bool,
    /// Its text cannot take new statements: it is PURE or ELEMENTAL, a C99 `inline` definition, or made by a macro.
    pub frozen: bool,
    /// Called on each element of array arguments.
    pub elemental: bool,
    pub variadic: bool,
    /// A bare SAVE or a compiler flag makes its locals static, and so also those that pcc declares beside them.
    pub saves_locals: bool,
    /// It can run without a call that names it: a constructor, a finalizer, a type-bound procedure, defined I/O.
    pub called_implicitly: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub id: ProcId,
    pub params: Vec<VarId>,
}

impl Program {
    /// The name by which `proc` can write `var`, if it has one.
    pub fn name_in(&self, proc: &Proc, var: VarId) -> Option<Name> {
        let declared = &self[var];
        if declared.owner == Some(proc.id) { Some(declared.name) } else { proc.imports.get(&var).copied() }
    }

    /// A fault in the input, at a place in it.
    pub fn error_at(&self, at: Location, message: impl Into<String>) -> SourceError {
        let path = self.files.get(&at.file).map_or(at.file.to_string(), |file| file.path.clone());
        SourceError { path, line: at.line, column: at.column, message: message.into() }
    }

    /// The flags that a procedure's file is compiled with.
    pub fn flags_of(&self, proc: &Proc) -> &[String] {
        self.files.get(&proc.location.file).map_or(&[], |file| &file.build.flags)
    }

    pub fn main(&self) -> Option<&Proc> {
        self.procs.values().find(|proc| proc.flags.main)
    }

    pub fn field(&self, record: &Type, name: Name) -> Option<&Field> {
        let Type::Record(id) = record else { return None };
        self.records.get(id)?.fields.iter().find(|field| field.name == name)
    }

    /// Whether a member overlaps no other, as it would in a union.
    pub fn has_own_storage(&self, record: &Type, name: Name) -> bool {
        let Type::Record(id) = record else { return true };
        let range = |field: &Field| {
            Some((
                field.offset?,
                field.offset?.saturating_add(self.bytes_of(&field.ty).unwrap_or(u32::MAX.into())),
            ))
        };
        let (Some(record), Some((start, end))) =
            (self.records.get(id), self.field(record, name).and_then(range))
        else {
            return self.records.get(id).is_some_and(|it| !it.is_union);
        };
        record
            .fields
            .iter()
            .filter(|it| it.name != name)
            .filter_map(range)
            .all(|(from, to)| to <= start || end <= from)
    }

    /// The size of a value, where it is a constant.
    pub fn bytes_of(&self, ty: &Type) -> Option<u64> {
        let stored = |bytes: u8| u64::from(bytes).next_power_of_two();
        match ty {
            Type::Logical { bytes } | Type::Int { bytes, .. } | Type::Real { bytes } => Some(stored(*bytes)),
            Type::Complex { bytes } => Some(2 * stored(*bytes)),
            Type::Character { bytes } => *bytes,
            Type::Pointer { kind: PointerKind::Address, .. } => Some(8),
            Type::Array { element, dims, .. } => {
                dims.iter().try_fold(self.bytes_of(element)?, |bytes, dim| bytes.checked_mul(dim.extent?))
            }
            Type::Record(id) => self.records.get(id)?.bytes,
            Type::Pointer { .. } | Type::Void | Type::Procedure | Type::Unknown => None,
        }
    }

    /// Whether a value of this type may hold an address.
    pub fn holds_pointers(&self, ty: &Type) -> bool {
        match ty {
            Type::Pointer { .. } | Type::Procedure | Type::Unknown => true,
            Type::Array { element, .. } => self.holds_pointers(element),
            Type::Record(id) => self
                .records
                .get(id)
                .is_none_or(|record| record.fields.iter().any(|f| self.holds_pointers(&f.ty))),
            _ => false,
        }
    }
}

impl Index<VarId> for Program {
    type Output = Var;

    fn index(&self, id: VarId) -> &Var {
        &self.vars[&id]
    }
}

impl Index<FileId> for Program {
    type Output = SourceFile;

    fn index(&self, id: FileId) -> &SourceFile {
        &self.files[&id]
    }
}
