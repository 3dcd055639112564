//! Turns Flang's resolved parse tree into IR.
//!
//! Each function takes a node of the class that it is named after, whose children are that class's members in
//! `flang/Parser/parse-tree.h`. One that returns `None` has met something that the IR does not model, and the
//! nearest expression or statement then becomes opaque. So does code that Flang could not type.

mod blocks;
mod calls;
mod constructs;
mod exprs;
mod intrinsics;
mod io;
mod loops;
mod names;
mod opaque;
mod places;
mod procs;
mod stmts;
mod syntax;
mod types;
mod vars;

use crate::dialect::Dialect;
use crate::sources::{Inclusion, Sources};
use pcc_dialects::ir::*;
use pcc_flang::{Attribute, Class, Kind, Node, ScopeId, ScopeKind, Symbol, SymbolId, Tree};
use rustc_hash::{FxHashMap, FxHashSet};

/// Lowers a unit, all but its files, and notes the procedures of any unit that it has called without naming them.
pub fn unit<'t>(
    tree: &'t Tree<'t>,
    dialect: &'t Dialect,
    sources: &'t Sources<'t>,
    called_implicitly: &mut FxHashSet<ProcId>,
) -> Program {
    let mut lowerer = Lowerer {
        tree,
        dialect,
        sources,
        declarations: syntax::Declarations::of(tree),
        program: Program::default(),
        vars: FxHashMap::default(),
        overlays: FxHashMap::default(),
        scope_variables: FxHashMap::default(),
        substitutions: Vec::new(),
        current: Current::default(),
        location: sources.location(0),
    };
    lowerer.find_equivalences();
    lowerer.declare_shared_variables();
    tree.root().children().for_each(|unit| lowerer.program_unit(unit, None));
    called_implicitly.extend(lowerer.implicitly_called());
    lowerer.program
}

struct Lowerer<'t> {
    tree: &'t Tree<'t>,
    dialect: &'t Dialect,
    sources: &'t Sources<'t>,
    declarations: syntax::Declarations<'t>,
    program: Program,
    vars: FxHashMap<SymbolId, VarId>,
    /// The storage of variables that share it outside COMMON.
    overlays: FxHashMap<SymbolId, Storage>,
    /// The variables that each scope declares or takes from modules.
    scope_variables: FxHashMap<ScopeId, Vec<SymbolId>>,
    /// What the dummies of the statement functions being inlined, and implied-DO indices, stand for.
    substitutions: Vec<(SymbolId, Expr)>,
    current: Current,
    /// That of the statement being lowered.
    location: Location,
}

/// What is known of the procedure being lowered.
#[derive(Default)]
struct Current {
    id: Option<ProcId>,
    frame: Inclusion,
    imports: Table<VarId, Name>,
    jump_targets: FxHashSet<i64>,
    exited_constructs: FxHashSet<Name>,
}

impl<'t> Lowerer<'t> {
    /// The entity that a name stands for, through use and host association.
    fn resolve(&self, name: Node) -> Option<(SymbolId, &'t Symbol)> {
        let id = self.tree[name.symbol()?].ultimate;
        Some((id, &self.tree[id]))
    }

    fn text(&self, node: Node) -> Text {
        node.source().map(|range| self.sources.text(range)).unwrap_or_default()
    }

    /// A statement that has no text of its own.
    fn made(&self, kind: StmtKind) -> Stmt {
        Stmt::new(kind, self.location)
    }
}

/// A name as it is written, in lower case.
fn word(name: Node) -> Name {
    String::from_utf8_lossy(name.text()).to_ascii_lowercase().as_str().into()
}

/// The label that a `Number` holds.
fn label(number: Node) -> Name {
    number.value().unwrap_or_default().to_string().as_str().into()
}
