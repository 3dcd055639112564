//! Variables: their storage, bounds and initial values, and where they can be named.

use super::names::bind_name;
use super::places::address_of;
use super::*;
use itertools::Itertools;
use pcc_flang::Category;

/// How many variables of other scopes a procedure lists as visible, beyond those that it uses.
const MOST_UNUSED_IMPORTS: usize = 300;
/// How many names a procedure searches for the constants that it can see.
const MOST_CONSTANTS_SEEN: usize = 500;

impl<'t> Lowerer<'t> {
    /// Whether a symbol names storage. A constant that is an array or a structure counts, for its parts.
    pub(super) fn is_variable(&self, symbol: &Symbol) -> bool {
        let is_simple_constant = || {
            symbol.is(Attribute::Parameter)
                && symbol.rank == 0
                && symbol.ty.is_none_or(|ty| self.tree[ty].derived.is_none())
        };
        let names_storage = match symbol.class {
            Class::Entity | Class::ObjectEntity | Class::AssocEntity => !is_simple_constant(),
            Class::ProcEntity | Class::Subprogram => {
                symbol.is(Attribute::Dummy) || symbol.is(Attribute::Pointer)
            }
            _ => false,
        };
        names_storage
            && !symbol.is(Attribute::CompilerCreated)
            && self.tree[symbol.owner].kind != ScopeKind::DerivedType
    }

    /// The variable that a name stands for, which the procedure can then call by that name.
    pub(super) fn named_variable(&mut self, name: Node) -> Option<VarId> {
        let (symbol, _) = self.resolve(name).filter(|(_, symbol)| self.is_variable(symbol))?;
        let id = self.variable(symbol);
        // A scope can make a variable of another volatile.
        self.program.vars[&id].flags.volatile |= self.tree[name.symbol()?].is(Attribute::Volatile);
        if self.program[id].owner != self.current.id {
            self.current.imports.entry(id).or_insert_with(|| word(name));
        }
        Some(id)
    }

    /// The variable of an ultimate symbol, which is declared when it is first asked for.
    pub(super) fn variable(&mut self, symbol_id: SymbolId) -> VarId {
        if let Some(&id) = self.vars.get(&symbol_id) {
            return id;
        }
        let symbol = &self.tree[symbol_id];
        let wanted = bind_name(symbol).map_or_else(|| self.qualified_name(symbol), Into::into);
        let id = self.fresh_var_id(&wanted);
        let constant = symbol.is(Attribute::Parameter);
        let flags = VarFlags {
            // What a Cray pointer points at cannot be followed.
            volatile: symbol.is(Attribute::Volatile) || symbol.is(Attribute::CrayPointee),
            constant,
            protected: symbol.is(Attribute::Protected),
            intent_in: symbol.is(Attribute::IntentIn),
            intent_out: symbol.is(Attribute::IntentOut),
            implicit: symbol.is(Attribute::Implicit),
            optional: symbol.is(Attribute::Optional),
            may_overlap: symbol.is(Attribute::Dummy) && symbol.is(Attribute::Target),
            // Linking finds the unit that defines it.
            external: symbol.at.is_none() && self.tree[symbol.owner].from_module_file && !constant,
            generated: symbol.class != Class::AssocEntity
                && self.tree[symbol.owner].kind == ScopeKind::Construct,
            ..VarFlags::default()
        };
        let var = Var {
            id,
            name: symbol.name.as_str().into(),
            ty: self.declared_type(symbol),
            storage: self.storage(symbol_id),
            owner: self.procedure_of(symbol.owner),
            flags,
            bounds: Vec::new(),
            initial: None,
            declaration: None,
            location: symbol.at.map_or(self.location, |at| self.sources.location(at)),
        };
        // Its bounds and value may name other variables, whose own may name this one.
        self.vars.insert(symbol_id, id);
        self.program.vars.insert(id, var);
        self.program.vars[&id].bounds = self.bounds(symbol_id);
        self.program.vars[&id].initial = self.initial_value(symbol, &self.program[id].ty.clone());
        id
    }

    /// A new scalar of the current procedure.
    pub(super) fn generated_variable(&mut self, name: &str, ty: Type) -> Place {
        let owner = self.current.id;
        let id = self.fresh_var_id(&format!("{}.{name}", owner.map(|id| id.0).unwrap_or_default()));
        let var = Var {
            id,
            name: name.into(),
            ty,
            storage: Storage::Automatic,
            owner,
            flags: VarFlags { generated: true, ..VarFlags::default() },
            bounds: Vec::new(),
            initial: None,
            declaration: None,
            location: self.location,
        };
        Place::var(self.program.vars.entry(id).or_insert(var))
    }

    fn storage(&self, id: SymbolId) -> Storage {
        let symbol = &self.tree[id];
        let is_reference = (symbol.is(Attribute::Dummy) && !symbol.is(Attribute::Value))
            || symbol.class == Class::AssocEntity
            || symbol.is(Attribute::CrayPointee);
        match (symbol.common, self.overlays.get(&id)) {
            (Some(block), _) => Storage::Overlay {
                block: self.common_block_name(block),
                offset: symbol.offset,
                automatic: false,
            },
            (_, Some(&overlay)) => overlay,
            _ if is_reference => Storage::Reference,
            _ if self.is_static(id) => Storage::Static,
            _ => Storage::Automatic,
        }
    }

    fn is_static(&self, id: SymbolId) -> bool {
        let (symbol, scope) = (&self.tree[id], &self.tree[self.tree[id].owner]);
        let is_saved_by_flag = || {
            let has_fixed_size = symbol.shape.iter().all(|it| it.colon || it.lower.and(it.upper).is_some());
            let owner = scope.symbol.map(|owner| &self.tree[owner]);
            let is_exempt =
                owner.is_some_and(|owner| owner.result == Some(id) || owner.is(Attribute::Recursive));
            self.dialect.saves_locals && has_fixed_size && !is_exempt && !symbol.is(Attribute::Dummy)
        };
        match scope.kind {
            ScopeKind::Module | ScopeKind::MainProgram | ScopeKind::BlockData => true,
            ScopeKind::Construct => false,
            _ => {
                [Attribute::Saved, Attribute::InDataStmt, Attribute::Parameter]
                    .iter()
                    .any(|&it| symbol.is(it))
                    || is_saved_by_flag()
            }
        }
    }

    /// Gives a block to each group of variables that EQUIVALENCE statements join outside COMMON.
    pub(super) fn find_equivalences(&mut self) {
        let tree = self.tree;
        for (_, scope) in tree.scopes() {
            let mut groups: Vec<FxHashSet<SymbolId>> = Vec::new();
            for set in &scope.equivalences {
                let joined = groups.extract_if(.., |group| set.iter().any(|member| group.contains(member)));
                let group = joined.flatten().chain(set.iter().copied()).collect();
                groups.push(group);
            }
            for group in groups {
                let Some(first) = group.iter().map(|&id| &tree[id]).min_by_key(|it| (it.offset, &it.name))
                else {
                    continue;
                };
                let block = format!("{}.equivalence", self.qualified_name(first)).as_str().into();
                let automatic = !group.iter().any(|&id| self.is_static(id));
                let place = |id: SymbolId| Storage::Overlay {
                    block,
                    offset: tree[id].offset - first.offset,
                    automatic,
                };
                self.overlays.extend(group.into_iter().map(|id| (id, place(id))));
            }
        }
    }

    /// Declares the variables of the unit's modules and BLOCK DATA, whether or not it uses them.
    pub(super) fn declare_shared_variables(&mut self) {
        for (id, scope) in self.tree.scopes() {
            if matches!(scope.kind, ScopeKind::Module | ScopeKind::BlockData) && !scope.from_module_file {
                self.declare_variables(id);
            }
        }
    }

    /// Declares a scope's own variables in the order of the text. Constants wait until they are used.
    pub(super) fn declare_variables(&mut self, scope: ScopeId) {
        let tree = self.tree;
        let own = tree[scope].symbols.iter().copied().filter(|&id| self.is_variable(&tree[id]));
        for id in own.filter(|&id| !tree[id].is(Attribute::Parameter)).sorted_by_key(|&id| tree[id].at) {
            self.variable(id);
        }
    }

    /// Lists the variables of modules and hosts that can be named in a procedure's scope.
    pub(super) fn import_visible_variables(&mut self, scope: ScopeId) {
        let tree = self.tree;
        let scopes = self.enclosing(scope).collect_vec();
        let mut visible = Vec::new();
        for (depth, &outer) in scopes.iter().enumerate() {
            self.list_variables(outer);
            let is_hidden = |name: &String| {
                scopes[..depth]
                    .iter()
                    .any(|&it| tree[it].symbols.binary_search_by_key(&name, |&id| &tree[id].name).is_ok())
            };
            let candidates = self.scope_variables[&outer].iter().map(|&id| &tree[id]);
            let foreign = candidates.filter(|it| tree[it.ultimate].owner != scope && !is_hidden(&it.name));
            visible.extend(foreign.take(MOST_UNUSED_IMPORTS - visible.len()));
        }
        for symbol in visible {
            let id = self.variable(symbol.ultimate);
            self.current.imports.entry(id).or_insert(symbol.name.as_str().into());
        }
    }

    /// The real constants that have their own names in a procedure's scope.
    pub(super) fn visible_constants(&self, scope: ScopeId) -> Vec<Name> {
        let tree = self.tree;
        let scopes = self.enclosing(scope).filter(|&it| tree[it].kind != ScopeKind::Global);
        let symbols = scopes.flat_map(|it| &tree[it].symbols).map(|&id| &tree[id]).take(MOST_CONSTANTS_SEEN);
        let constant = |symbol: &Symbol| {
            let ultimate = &tree[symbol.ultimate];
            let is_real = ultimate.ty.is_some_and(|ty| tree[ty].category == Category::Real);
            (is_real
                && ultimate.is(Attribute::Parameter)
                && ultimate.rank == 0
                && ultimate.name == symbol.name)
                .then(|| self.qualified_name(ultimate).as_str().into())
        };
        // The innermost symbol of a name hides the others.
        symbols.unique_by(|it| &it.name).filter_map(constant).collect()
    }

    fn list_variables(&mut self, scope: ScopeId) {
        if !self.scope_variables.contains_key(&scope) {
            let is_listed = |&id: &SymbolId| {
                let symbol = &self.tree[self.tree[id].ultimate];
                self.is_variable(symbol) && !symbol.is(Attribute::Parameter)
            };
            let variables = self.tree[scope].symbols.iter().copied().filter(is_listed).collect();
            self.scope_variables.insert(scope, variables);
        }
    }

    fn bounds(&mut self, id: SymbolId) -> Vec<Bounds> {
        let mut bounds = self.dimensions(id);
        if let Some(lengths) = self.declarations.lengths.get(&id).cloned() {
            bounds.resize(self.tree[id].shape.len(), Bounds::default());
            bounds.extend(lengths.into_iter().map(|it| Bounds { lower: None, upper: Some(self.expr(it)) }));
        }
        bounds
    }

    fn dimensions(&mut self, id: SymbolId) -> Vec<Bounds> {
        let shape = &self.tree[id].shape;
        let written = self.declarations.shapes.get(&id).filter(|_| !self.tree[id].is(Attribute::Parameter));
        let expressions = |dimension: &Node<'t>| {
            let mut bounds = dimension.children().map(|bound| bound.present().map(|it| it.child(0)));
            [bounds.next().flatten(), bounds.next().flatten()]
        };
        let written = written.into_iter().flatten().take(shape.len()).map(expressions).collect_vec();
        let varies = |([lower, upper], known): (&[Option<Node>; 2], &pcc_flang::Bounds)| {
            (lower.is_some() && known.lower.is_none()) || (upper.is_some() && known.upper.is_none())
        };
        if !written.iter().zip(shape).any(varies) {
            return Vec::new();
        }
        let mut bound = |node: Option<Node<'t>>, known: Option<i64>| {
            known.map(Expr::int).or_else(|| node.map(|node| self.expr(node)))
        };
        let dimensions = written.into_iter().zip(shape);
        dimensions
            .map(|([lower, upper], it)| Bounds {
                lower: bound(lower, it.lower),
                upper: bound(upper, it.upper),
            })
            .collect()
    }

    fn initial_value(&mut self, symbol: &Symbol, ty: &Type) -> Option<Expr> {
        if ty.is_integer() {
            return symbol.value.map(|value| Expr::new(ExprKind::Int(value), ty.clone()));
        }
        let mut value = Opaque { what: "initial target".into(), ..Opaque::default() };
        for id in self.initial_targets(symbol) {
            let target = &self.tree[id];
            let name = target.name.as_str().into();
            if self.is_variable(target) && !target.is(Attribute::Parameter) {
                let var = self.variable(id);
                value.operands.push(address_of(Place::var(&self.program[var])));
                value.writes.push(var);
            } else if matches!(target.class, Class::Subprogram | Class::ProcEntity)
                && target.intrinsic.is_none()
            {
                value.operands.push(Expr::new(ExprKind::Procedure(self.proc_id(id), name), Type::Procedure));
            }
        }
        (!value.operands.is_empty()).then(|| Expr::new(ExprKind::Opaque(value.into()), ty.clone()))
    }

    /// What a variable, or a component of it by default, may point at from the start.
    fn initial_targets(&self, symbol: &Symbol) -> Vec<SymbolId> {
        let mut targets = symbol.targets.iter().map(|&id| self.tree[id].ultimate).collect_vec();
        let is_embedded = !symbol.is(Attribute::Pointer) && !symbol.is(Attribute::Allocatable);
        if let Some(derived) = symbol.ty.and_then(|ty| self.tree[ty].derived).filter(|_| is_embedded) {
            targets.extend(
                self.tree[derived].members.iter().flat_map(|&id| self.initial_targets(&self.tree[id])),
            );
        }
        targets.into_iter().unique().sorted_by_key(|&id| &self.tree[id].name).collect()
    }
}
