//! The worst that unmodelled code can do, judged by the names and statements in it.

use super::syntax::whole_statements;
use super::*;
use itertools::Itertools;

const DYNAMIC_CALL: &str = "a call that is resolved at run time";

/// What the report calls a statement or construct that is not modelled.
pub fn description(kind: Kind) -> &'static str {
    match kind {
        Kind::AssignStmt | Kind::AssignedGotoStmt => "an assigned GO TO",
        Kind::PauseStmt => "PAUSE",
        Kind::PointerAssignmentStmt => "a pointer assignment with new bounds",
        Kind::CallStmt | Kind::AssignmentStmt => DYNAMIC_CALL,
        Kind::DoConstruct => "a DO CONCURRENT with variables of its own",
        _ => "an unusual statement",
    }
}

impl<'t> Lowerer<'t> {
    /// An expression, which writes what it names only if it calls something, takes an address, or is a
    /// variable that a callee may set.
    pub(super) fn opaque(&mut self, node: Node<'t>) -> Opaque {
        let mut opaque = self.opaque_that_writes("an unusual expression", node);
        let takes_address = |node: Node| {
            node.kind() == Kind::PercentLoc
                || self
                    .resolve(node)
                    .and_then(|(id, _)| self.intrinsic(id))
                    .is_some_and(|it| it.takes_address())
        };
        if opaque.calls_indirectly {
            opaque.what = DYNAMIC_CALL.into();
        } else if node.descendants().any(takes_address) {
            opaque.what = "an address that is taken".into();
        } else if opaque.calls.is_empty() && node.child(0).kind() != Kind::Designator {
            opaque.reads.append(&mut opaque.writes);
        }
        opaque
    }

    /// An expression, statement or construct that may write all that it names.
    pub(super) fn opaque_that_writes(&mut self, what: &str, node: Node<'t>) -> Opaque {
        let mut lines = whole_statements(node);
        let text = match lines.next() {
            Some(first) => {
                let later = lines.map(|line| self.sources.text(self.labelled_range(line)));
                bstr::join("\n", [self.statement_text(first)].into_iter().chain(later)).into()
            }
            None => self.text(node),
        };
        let mut opaque = Opaque { what: what.into(), text, ..Opaque::default() };
        self.note_effects(node, &mut opaque);
        for list in [&mut opaque.reads, &mut opaque.writes] {
            *list = list.iter().copied().unique().collect();
        }
        opaque.calls = opaque.calls.into_iter().unique().collect();
        opaque
    }

    fn note_effects(&mut self, whole: Node<'t>, opaque: &mut Opaque) {
        use Kind::*;
        for node in whole.descendants() {
            if let Some(procedure) = node.call().and_then(|call| call.procedure) {
                self.note_symbol(self.tree[procedure].ultimate, opaque);
            }
            match node.kind() {
                Name => self.note_name(node, opaque),
                // An operator that Flang could not resolve may be a defined one.
                DefinedUnary | DefinedBinary => opaque.calls_indirectly |= whole.ty().is_none(),
                GotoStmt | ComputedGotoStmt | AssignedGotoStmt | ArithmeticIfStmt | AltReturnSpec
                | EndLabel | EorLabel | ErrLabel | ExitStmt | CycleStmt | ReturnStmt | StopStmt
                | FailImageStmt => {
                    opaque.jumps = true;
                }
                kind => opaque.io |= kind == PauseStmt || io::verb(kind).is_some(),
            }
        }
    }

    fn note_name(&mut self, name: Node<'t>, opaque: &mut Opaque) {
        if let Some(value) = self.substitution(name) {
            opaque.operands.push(value.clone());
        } else if let Some((id, _)) = self.resolve(name) {
            self.named_variable(name);
            self.note_symbol(id, opaque);
        }
    }

    fn note_symbol(&mut self, id: SymbolId, opaque: &mut Opaque) {
        let symbol = &self.tree[id];
        let is_procedure = matches!(symbol.class, Class::ProcEntity | Class::Subprogram | Class::ProcBinding);
        if self.is_variable(symbol) {
            let var = self.variable(id);
            if symbol.is(Attribute::Parameter) { &mut opaque.reads } else { &mut opaque.writes }.push(var);
            opaque.calls_indirectly |= is_procedure;
        } else if matches!(symbol.class, Class::Generic | Class::Namelist) {
            symbol.members.iter().for_each(|&member| self.note_symbol(self.tree[member].ultimate, opaque));
        } else if self.tree[symbol.owner].kind == ScopeKind::DerivedType {
            opaque.calls_indirectly |= is_procedure;
        } else if let Some(&body) = self.declarations.statement_functions.get(&id) {
            self.note_statement_function(symbol, body, opaque);
        } else if is_procedure {
            opaque.calls.extend(self.intrinsic(id).map_or(Some(self.proc_id(id)), |it| it.impure_id()));
        }
    }

    /// The actual arguments are noted where they stand, so the dummies stand for nothing.
    fn note_statement_function(&mut self, function: &Symbol, body: Node<'t>, opaque: &mut Opaque) {
        let depth = self.substitutions.len();
        self.substitutions.extend(function.dummies.iter().flatten().map(|&dummy| (dummy, Expr::int(0))));
        self.note_effects(body, opaque);
        self.substitutions.truncate(depth);
    }
}
