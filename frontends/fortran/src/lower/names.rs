//! The program-wide symbols of procedures, variables and types.

use super::*;

/// What gfortran names the main program.
const MAIN: &str = "MAIN__";

impl Lowerer<'_> {
    /// The dotted names of the program units around a scope, its own included. Constructs add nothing.
    pub(super) fn scope_path(&self, id: ScopeId) -> String {
        let scope = &self.tree[id];
        let own = scope
            .symbol
            .map(|symbol| self.tree[symbol].name.to_ascii_lowercase())
            .filter(|it| !it.is_empty());
        let own = match scope.kind {
            ScopeKind::MainProgram => own.or(Some("main".into())),
            ScopeKind::BlockData => own.or(Some("block.data".into())),
            ScopeKind::Module | ScopeKind::Subprogram => own,
            _ => None,
        };
        let outer = scope.parent.map(|parent| self.scope_path(parent)).filter(|path| !path.is_empty());
        outer.into_iter().chain(own).collect::<Vec<_>>().join(".")
    }

    pub(super) fn qualified_name(&self, symbol: &Symbol) -> String {
        format!("{}.{}", self.scope_path(symbol.owner), symbol.name)
    }

    /// A scope, and then those around it.
    pub(super) fn enclosing(&self, id: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(id), |&id| self.tree[id].parent)
    }

    /// The procedure that a scope is, or is a construct of.
    pub(super) fn procedure_of(&self, scope: ScopeId) -> Option<ProcId> {
        self.enclosing(scope).map(|id| &self.tree[id]).find_map(|scope| match scope.kind {
            ScopeKind::MainProgram => Some(ProcId::new(MAIN)),
            ScopeKind::Subprogram => scope.symbol.map(|symbol| self.proc_id(symbol)),
            _ => None,
        })
    }

    pub(super) fn is_in_intrinsic_module(&self, symbol: &Symbol) -> bool {
        self.enclosing(symbol.owner).any(|scope| self.tree[scope].kind == ScopeKind::IntrinsicModules)
    }

    /// The symbol of a procedure that is neither a dummy, a pointer nor an intrinsic.
    pub(super) fn proc_id(&self, id: SymbolId) -> ProcId {
        let symbol = &self.tree[self.tree[id].ultimate];
        let is_external = symbol.class != Class::Subprogram
            || self.tree[symbol.owner].kind == ScopeKind::Global
            || (symbol.is(Attribute::Interface) && !symbol.is(Attribute::Module));
        match (bind_name(symbol), symbol.interface) {
            (Some(name), _) => ProcId::new(name),
            _ if is_external => ProcId::new(&self.dialect.link_name(&symbol.name)),
            (_, Some(interface)) => self.proc_id(interface),
            _ => ProcId::new(&self.qualified_name(symbol)),
        }
    }

    pub(super) fn common_block_name(&self, id: SymbolId) -> Name {
        let block = &self.tree[id];
        match bind_name(block) {
            Some(name) => name.into(),
            None if block.name.is_empty() => "__BLNK__".into(),
            None => self.dialect.link_name(&block.name).as_str().into(),
        }
    }

    /// `wanted`, or a variant of it that no variable of the unit has.
    pub(super) fn fresh_var_id(&self, wanted: &str) -> VarId {
        let numbered = (2..10).chain(self.program.vars.len()..).map(|number| format!("{wanted}.{number}"));
        let mut candidates = [wanted.to_owned()].into_iter().chain(numbered).map(|name| VarId::new(&name));
        candidates.find(|id| !self.program.vars.contains_key(id)).expect("the numbers have no end")
    }

    /// Procedures that are bound to types, finalize them, are their components' defaults, or do their I/O.
    pub(super) fn implicitly_called(&self) -> impl Iterator<Item = ProcId> {
        let is_io = |name: &str| name.starts_with("read(") || name.starts_with("write(");
        let named = self.tree.symbols().flat_map(move |(_, symbol)| match symbol.class {
            Class::ProcBinding => symbol.interface.as_slice(),
            Class::DerivedType => &symbol.targets,
            Class::ProcEntity if self.tree[symbol.owner].kind == ScopeKind::DerivedType => &symbol.targets,
            Class::Generic if is_io(&symbol.name) => &symbol.members,
            _ => &[],
        });
        named.filter(|&&id| self.tree[id].class != Class::ProcBinding).map(|&id| self.proc_id(id))
    }
}

pub fn bind_name(symbol: &Symbol) -> Option<&str> {
    symbol.bind_name.as_deref().filter(|name| !name.is_empty())
}
