//! The names that printed code uses, and the fresh ones that it needs declared.

use crate::syntax::Spelling;
use crate::text::{outside_literals, words};
use crate::vocabulary::Vocabulary;
use bstr::ByteSlice;
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;
use std::cell::RefCell;

/// The prefix of every name in the runtime's header and module.
const RUNTIME_PREFIX: &str = "pcc_";

/// The constant of `omp_lib` that a Fortran lock is declared with.
pub const LOCK_KIND: &str = "omp_lock_kind";

/// What a procedure must declare or import for the code that was printed in it, each with its name there.
#[derive(Default)]
pub struct Needs {
    pub locals: Table<VarId, Name>,
    /// The locals that a scope declares for itself.
    scoped: FxHashSet<VarId>,
    pub runtime: Table<Name, Name>,
    /// Fortran intrinsics whose own names may be hidden.
    pub intrinsics: Table<Name, Name>,
    taken: FxHashSet<Name>,
}

impl Needs {
    pub fn is_empty(&self) -> bool {
        self.locals.is_empty() && self.runtime.is_empty() && self.intrinsics.is_empty()
    }
}

/// The names within one procedure.
pub struct Names<'a> {
    pub program: &'a Program,
    pub proc: &'a Proc,
    pub unit: &'a SourceFile,
    pub vocabulary: &'a Vocabulary,

    pub needs: RefCell<Needs>,
}

impl<'a> Names<'a> {
    pub fn new(
        program: &'a Program,
        proc: &'a Proc,
        unit: &'a SourceFile,
        vocabulary: &'a Vocabulary,
    ) -> Self {
        Self { program, proc, unit, vocabulary, needs: RefCell::default() }
    }

    pub fn declared(&self, id: VarId) -> Spelling<&'a Var> {
        self.program.vars.get(&id).ok_or_else(|| format!("the variable `{id}` is not declared"))
    }

    fn is_generated(&self, id: VarId) -> bool {
        self.declared(id).is_ok_and(|var| var.flags.generated)
    }

    pub fn var(&self, id: VarId) -> Spelling<Name> {
        let var = self.declared(id)?;
        if var.flags.generated {
            return Ok(self.local(var));
        }
        // C cannot rename, so whatever is in scope has the name that it was declared by.
        let own_name = (self.proc.language == Language::C).then_some(var.name);
        let name = self.program.name_in(self.proc, id).or(own_name);
        name.ok_or_else(|| format!("the variable `{id}` has no name in `{}`", self.proc.name))
    }

    fn local(&self, var: &Var) -> Name {
        if *var.ty.element() == Type::lock() {
            self.runtime(LOCK_KIND);
        }
        let needs = &mut *self.needs.borrow_mut();
        *needs.locals.entry(var.id).or_insert_with(|| fresh(&var.name, self.vocabulary, &mut needs.taken))
    }

    /// The generated variables that a scope declares, or without one, those that are left to the procedure.
    pub fn locals_of(&self, scope: Option<&Scope>) -> Spelling<Vec<(VarId, Name)>> {
        let Some(scope) = scope else {
            let needs = self.needs.borrow();
            return Ok(needs
                .locals
                .iter()
                .filter(|it| !needs.scoped.contains(it.0))
                .map(|(var, name)| (*var, *name))
                .collect());
        };
        if scope.open.is_empty() {
            self.declare_implicit(&scope.body);
        }
        let generated = scope.locals.iter().filter(|var| self.is_generated(**var));
        self.needs.borrow_mut().scoped.extend(generated.clone());
        generated.map(|var| Ok((*var, self.var(*var)?))).collect()
    }

    /// Has the procedure declare the implicitly typed scalars that a new BLOCK names. If the BLOCK were the first to
    /// name one, gfortran would make it a local of the BLOCK.
    fn declare_implicit(&self, body: &Block) {
        let note = |id: VarId| {
            let is_undeclared = |var: &&Var| {
                var.flags.implicit
                    && !var.flags.generated
                    && var.owner == Some(self.proc.id)
                    && var.ty.is_arithmetic()
                    && matches!(var.storage, Storage::Automatic | Storage::Static)
                    && self.proc.result != Some(id)
            };
            let undeclared = self.program.vars.get(&id).filter(is_undeclared);
            self.needs.borrow_mut().locals.extend(undeclared.map(|var| (id, var.name)));
        };
        body.walk(&mut |stmt| {
            if let StmtKind::For(counted) = &stmt.kind {
                note(counted.index);
            }
            stmt.walk_nodes(&mut |node| {
                if let Node::Place(Place { kind: PlaceKind::Var(var), .. }) = node {
                    note(*var);
                }
            });
        });
    }

    /// The name here of something in the runtime library. C cannot rename what a header declares.
    pub fn runtime(&self, name: &str) -> Name {
        let needs = &mut *self.needs.borrow_mut();
        *needs.runtime.entry(name.into()).or_insert_with(|| match self.proc.language {
            Language::C => self.vocabulary.library_name(name).as_str().into(),
            _ => fresh(name, self.vocabulary, &mut needs.taken),
        })
    }

    /// The name here of an argument of a runtime call, if it is one of the runtime's constants.
    pub fn runtime_constant(&self, callee: &Callee, arg: &Arg) -> Option<Vec<u8>> {
        let (Callee::Runtime(_), Operand::Value(Expr { kind: ExprKind::Literal(text), .. })) =
            (callee, &arg.value)
        else {
            return None;
        };
        text.to_str()
            .ok()
            .filter(|name| name.starts_with(RUNTIME_PREFIX) || Callee::is_support(name))
            .map(|name| text![self.runtime(name)])
    }

    /// A name that certainly means this Fortran intrinsic here.
    pub fn intrinsic(&self, name: &str) -> Name {
        if !self.vocabulary.may_hide(name, self.program, self.proc) {
            return name.into();
        }
        let needs = &mut *self.needs.borrow_mut();
        let alias = || fresh(&format!("intrinsic_{name}"), self.vocabulary, &mut needs.taken);
        *needs.intrinsics.entry(name.into()).or_insert_with(alias)
    }

    /// Text of the user's that mentions these variables, with the generated ones under their new names.
    pub fn respelled(&self, text: &[u8], mentioned: impl IntoIterator<Item = VarId>) -> Spelling {
        let mut text = text.to_vec();
        for id in mentioned.into_iter().filter(|&id| self.is_generated(id)) {
            let (old, new) = (self.declared(id)?.name, self.var(id)?);
            let code = outside_literals(&text, self.proc.language);
            let is_use = |&(at, word): &(usize, &[u8])| {
                word.eq_ignore_ascii_case(old.as_bytes())
                    && code.binary_search(&at).is_ok()
                    && !text[..at].trim_ascii_end().ends_with(b"%")
            };
            let uses: Vec<_> = words(&text).filter(is_use).map(|(at, _)| at).collect();
            for at in uses.into_iter().rev() {
                text.splice(at..at + old.len(), new.bytes());
            }
        }
        Ok(text)
    }
}

fn fresh(wanted: &str, vocabulary: &Vocabulary, taken: &mut FxHashSet<Name>) -> Name {
    // Counting on from the names that are taken finds a free one at once, however many want the same.
    let numbered = (taken.len().max(1)..).map(|number| format!("{wanted}_{number}"));
    let simple = [wanted.to_owned()].into_iter().chain((1..10).map(|number| format!("{wanted}_{number}")));
    let mut candidates = simple.chain(numbered).filter(|name| !vocabulary.has(name));
    let name = candidates.find(|name| taken.insert(name.to_ascii_lowercase().as_str().into()));
    name.expect("there is no end to the numbers").as_str().into()
}

/// The variables that a node names itself.
pub fn mentions(node: Node) -> Vec<VarId> {
    match node {
        Node::Place(place) => place.as_var().into_iter().collect(),
        Node::Expr(Expr { kind: ExprKind::Opaque(opaque), .. }) => reached_by(opaque).collect(),
        Node::Expr(_) => Vec::new(),
    }
}

/// The generated variables that a statement steps: the indices of a FORALL or a DO CONCURRENT.
pub fn generated_indices(program: &Program, stmt: &Stmt) -> Vec<VarId> {
    let mut indices = match &stmt.kind {
        StmtKind::For(counted) => vec![counted.index],
        StmtKind::Forall(forall) => forall.indices.iter().map(|&(index, _)| index).collect(),
        _ => Vec::new(),
    };
    indices.retain(|index| program.vars.get(index).is_some_and(|var| var.flags.generated));
    indices
}

pub fn reached_by(opaque: &Opaque) -> impl Iterator<Item = VarId> {
    opaque.reads.iter().chain(&opaque.writes).copied()
}
