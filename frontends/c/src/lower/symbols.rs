//! The symbols of variables and functions.

use super::Lowering;
use super::types::decayed;
use crate::clang::{Cursor, Kind, Operator};
use bstr::ByteSlice;
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Symbols<'u> {
    /// By first declaration.
    vars: FxHashMap<Cursor<'u>, VarId>,
    /// The functions that the user's files declare.
    pub functions: Table<Name, ProcId>,
    times_used: FxHashMap<Name, u32>,
}

impl Symbols<'_> {
    /// `name` the first time, and then `name.2`, `name.3`.
    pub fn unique(&mut self, name: String) -> Name {
        let times = self.times_used.entry(Name::from(&name)).or_default();
        *times += 1;
        Name::from(&if *times == 1 { name } else { format!("{name}.{times}") })
    }
}

/// The arguments of a declaration's attribute, which are empty if it takes none.
pub fn attribute(declaration: Cursor, name: &str) -> Option<String> {
    let printed = declaration.has_attributes().then(|| declaration.printed(false))?;
    let rest = ["__attribute__((", "[[gnu::"]
        .iter()
        .find_map(|open| printed.split_once_str(&format!("{open}{name}")))?
        .1;
    let arguments = rest.strip_prefix(b"(").and_then(|rest| rest.split_once_str(")"));
    Some(arguments.map_or(String::new(), |(inside, _)| inside.to_str_lossy().into_owned()))
}

impl<'u> Lowering<'_, 'u> {
    /// The symbol of something that is declared at file scope or is `extern`.
    fn linked_name(&self, declaration: Cursor<'u>) -> Name {
        let name = declaration.name();
        if declaration.first_declaration().is_in_system_header() || declaration.is_in_system_header() {
            // `<tgmath.h>` reaches each function through overloads of clang's own.
            Name::from(name.trim_start_matches("__tg_"))
        } else if !declaration.has_external_linkage() {
            Name::from(&format!("{}.{name}", self.files.unit()))
        } else if declaration.has_attributes() {
            declaration.link_name()
        } else {
            name
        }
    }

    pub(super) fn proc_id(&self, function: Cursor<'u>) -> ProcId {
        let declared = self.symbols.functions.get(&function.name());
        declared.copied().unwrap_or_else(|| ProcId(self.linked_name(function)))
    }

    pub(super) fn declare_function(&mut self, function: Cursor<'u>) {
        self.symbols.functions.insert(function.name(), ProcId(self.linked_name(function)));
    }

    /// The variable that a declaration stands for, which is made when it is first met.
    pub(super) fn variable(&mut self, declaration: Cursor<'u>) -> VarId {
        let first = declaration.first_declaration();
        if let Some(id) = self.symbols.vars.get(&first).filter(|id| self.program.vars.contains_key(*id)) {
            return *id;
        }
        let name = declaration.name();
        let owner = self.function.id.filter(|_| !declaration.has_linkage());
        let id = VarId(match owner {
            Some(function) => {
                self.function.local_names.insert(name);
                self.symbols.unique(format!("{function}.{name}"))
            }
            None => self.linked_name(declaration),
        });
        let ty = self.ty(declaration.ty());
        let is_adjusted = (ty.is_array() || ty == Type::Procedure) && is_really_a_pointer(declaration);
        let is_shared = declaration.is_thread_local() || attribute(declaration, "alias").is_some();
        let flags = VarFlags {
            volatile: is_shared || declaration.ty().is_volatile(),
            constant: !is_adjusted && declaration.ty().is_const(),
            register: declaration.is_register(),
            external: owner.is_none(),
            ..VarFlags::default()
        };
        let var = Var {
            id,
            name,
            ty: if is_adjusted { decayed(ty) } else { ty },
            storage: if declaration.has_static_storage() { Storage::Static } else { Storage::Automatic },
            owner,
            flags,
            bounds: vec![],
            initial: None,
            declaration: None,
            location: self.files.location(declaration.position()),
        };
        self.symbols.vars.insert(first, id);
        self.program.vars.entry(id).or_insert(var);
        id
    }

    /// The place that a use of a variable names.
    pub(super) fn use_variable(&mut self, id: VarId) -> Place {
        let var = &self.program[id];
        if var.owner.is_none() {
            self.function.imports.insert(id, var.name);
        }
        Place::var(var)
    }

    /// The C library reaches `errno` through a call. The analyses know it as a variable.
    pub(super) fn errno(&mut self) -> Place {
        let id = VarId::new("errno");
        let location = Location { file: self.files.unit(), line: 1, column: 1 };
        self.program.vars.entry(id).or_insert(Var {
            id,
            name: id.0,
            ty: Type::I32,
            storage: Storage::Static,
            owner: None,
            flags: VarFlags { external: true, ..VarFlags::default() },
            bounds: vec![],
            initial: None,
            declaration: None,
            location,
        });
        self.use_variable(id)
    }
}

/// Whether a variable that libclang reports as an array or function is a parameter, or has the type of one
/// by `typeof` or `__auto_type`.
fn is_really_a_pointer(variable: Cursor) -> bool {
    fn gives_pointer(expression: Cursor) -> bool {
        match expression.kind() {
            Kind::Name => expression.referenced().is_some_and(is_really_a_pointer),
            Kind::Paren | Kind::OtherExpr => expression.children().into_iter().any(gives_pointer),
            Kind::Operator(operator) => operator != Operator::Deref,
            kind => kind == Kind::Conditional,
        }
    }
    let has_same_type =
        |part: &Cursor| part.is_expression() && part.ty().canonical() == variable.ty().canonical();
    variable.kind() == Kind::Parameter
        || variable.children().into_iter().filter(has_same_type).any(gives_pointer)
}
