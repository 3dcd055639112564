//! Program units, and the procedures in them.

use super::blocks::group_shared_text;
use super::syntax::{jump_targets, statements, whole_statements};
use super::*;
use itertools::Itertools;

/// The members of a main program or a subprogram.
#[derive(Clone, Copy)]
struct Parts<'t> {
    header: Option<Node<'t>>,
    specification: Node<'t>,
    execution: Node<'t>,
    /// The CONTAINS or END statement.
    closing: Node<'t>,
}

impl<'t> Lowerer<'t> {
    pub(super) fn program_unit(&mut self, node: Node<'t>, host: Option<&Proc>) {
        match node.kind() {
            Kind::Module | Kind::Submodule => self.subprograms(node.child(2), None),
            Kind::MainProgram
            | Kind::FunctionSubprogram
            | Kind::SubroutineSubprogram
            | Kind::SeparateModuleSubprogram => {
                let Some(mut proc) = self.procedure(node, host) else { return };
                // The host comes before what it contains.
                let body = std::mem::take(&mut proc.body);
                self.program.procs.insert(proc.id, Proc { body, ..proc.clone() });
                self.subprograms(node.child(3), Some(&proc));
            }
            _ => {}
        }
    }

    fn subprograms(&mut self, part: Node<'t>, host: Option<&Proc>) {
        let all = part.present().into_iter().flat_map(|part| part.child(1).children());
        all.for_each(|subprogram| self.program_unit(subprogram, host));
    }

    fn scope_of(&self, node: Node) -> Option<ScopeId> {
        if node.kind() == Kind::MainProgram {
            return self
                .tree
                .scopes()
                .find(|(_, scope)| scope.kind == ScopeKind::MainProgram)
                .map(|(id, _)| id);
        }
        let name = node.child(0).child(0).children().find(|member| member.kind() == Kind::Name)?;
        let (_, named) = self.resolve(name)?;
        // In a function's own header, its name may stand for the result.
        if named.class == Class::Subprogram { named.scope } else { Some(named.owner) }
    }

    fn procedure(&mut self, node: Node<'t>, host: Option<&Proc>) -> Option<Proc> {
        let [header, specification, execution, contained, end] = node.members();
        let closing = contained.present().map_or(end, |part| part.child(0));
        let parts = Parts { header: header.present(), specification, execution, closing };
        let (scope, whole) = (self.scope_of(node)?, self.range(node)?);
        let (id, symbol) = (self.procedure_of(scope)?, self.tree[scope].symbol.map(|id| &self.tree[id]));
        let location = self.sources.location(whole.start);
        let exits = execution.all(Kind::ExitStmt).filter_map(|exit| exit.child(0).present());
        self.location = location;
        self.current = Current {
            id: Some(id),
            frame: self.sources.frame(whole.start, whole.end - 1),
            imports: Table::default(),
            jump_targets: jump_targets(execution).collect(),
            exited_constructs: exits.map(word).collect(),
        };

        let entries = [specification, execution].into_iter().flat_map(|part| part.all(Kind::EntryStmt));
        let entries = entries.filter_map(|entry| self.resolve(entry.child(0))).collect_vec();
        self.share_results(id, symbol, &entries);
        let params = symbol.map(|symbol| self.params(symbol)).unwrap_or_default();
        let entries =
            entries.into_iter().map(|(id, entry)| Entry { id: self.proc_id(id), params: self.params(entry) });
        let entries = entries.collect();
        self.declare_variables(scope);
        self.import_visible_variables(scope);

        let (body, shares_text) = self.body(parts);
        let is = |attribute| symbol.is_some_and(|symbol| symbol.is(attribute));
        let frozen = is(Attribute::Pure)
            || is(Attribute::Elemental)
            || host.is_some_and(|host| host.flags.frozen)
            || shares_text
            || self.sources.is_repeated(self.current.frame);
        let main = node.kind() == Kind::MainProgram;
        let saves_locals = self.dialect.saves_locals
            || parts.specification.all(Kind::SaveStmt).any(|it| it.all(Kind::Name).next().is_none());
        let (imports_at, declarations_at) = self.places_for_declarations(parts, whole.start);
        Some(Proc {
            id,
            name: self.scope_path(scope).rsplit('.').next().unwrap_or_default().into(),
            language: self.dialect.language,
            flags: ProcFlags {
                main,
                frozen,
                saves_locals,
                elemental: is(Attribute::Elemental),
                ..ProcFlags::default()
            },
            host: host.map(|host| host.id),
            params,
            result: symbol.and_then(|symbol| symbol.result).map(|result| self.variable(result)),
            entries,
            imports: std::mem::take(&mut self.current.imports),
            constants: self.visible_constants(scope),
            body,
            imports_at,
            declarations_at,
            location,
        })
    }

    fn params(&mut self, procedure: &Symbol) -> Vec<VarId> {
        procedure.dummies.iter().flatten().map(|&dummy| self.variable(self.tree[dummy].ultimate)).collect()
    }

    /// The results of a function and of its entries are one piece of storage.
    fn share_results(&mut self, id: ProcId, function: Option<&Symbol>, entries: &[(SymbolId, &Symbol)]) {
        let Some(result) = function.and_then(|function| function.result).filter(|_| !entries.is_empty())
        else {
            return;
        };
        let storage =
            Storage::Overlay { block: format!("{id}.result").as_str().into(), offset: 0, automatic: true };
        let results = entries.iter().filter_map(|(_, entry)| entry.result).chain([result]);
        self.overlays.extend(results.map(|result| (result, storage)));
    }

    /// The body, and whether it starts in the same INCLUDE line or macro as some declarations.
    fn body(&mut self, parts: Parts<'t>) -> (Block, bool) {
        let first = statements(parts.execution).next().unwrap_or(parts.closing);
        let start = self.labelled_range(first).start;
        // After an assignment that looked like a statement function, Flang leaves a FORMAT with the declarations.
        let (declarations, strays): (Vec<_>, Vec<_>) =
            whole_statements(parts.specification).partition(|&it| self.labelled_range(it).start < start);
        let position = |node: &Node| self.range(*node).map(|range| range.start);
        let nodes = parts
            .execution
            .child(0)
            .children()
            .merge_by(strays, |a, b| position(a) <= position(b))
            .collect_vec();

        let opening = self.span(start..start + 1);
        let is_shared = |&it: &Node| self.span(self.labelled_range(it)).end > opening.start;
        let shared = declarations.iter().copied().rev().take_while(is_shared).count();
        let (before, shared) = declarations.split_at(declarations.len() - shared);
        let mut stmts = Vec::new();
        for &declaration in shared.iter().filter(|_| !nodes.is_empty()) {
            let text = StmtKind::Inert(self.statement_text(declaration));
            stmts.push(self.written(text, self.labelled_range(declaration)));
        }
        let shares_text = !stmts.is_empty();
        stmts.extend(self.sequence(nodes));

        let after = before.last().copied().or(parts.header).map(|last| self.labelled_range(last).end);
        let (stmts, mut span) = self.up_to_label(stmts, after.unwrap_or(start), parts.closing);
        if after.is_none() {
            span.start = self.sources.line_around(opening.start, self.current.frame).start;
        }
        let own = || stmts.iter().filter_map(Stmt::span);
        span.end = own().map(|it| it.end).fold(span.end, u32::max);
        span.start = own().map(|it| it.start).fold(span.start.min(span.end), u32::min);
        let mut body = Block { span: Some(span), ..Block::of(group_shared_text(stmts)) };
        self.prepend_specification_effects(parts.specification, &mut body);
        (body, shares_text)
    }

    /// Starts a block with a statement, of no text, that evaluates the lengths of its strings and those bounds
    /// of its arrays that call a procedure.
    pub(super) fn prepend_specification_effects(&mut self, specification: Node<'t>, block: &mut Block) {
        let is_call =
            |node: Node| node.kind() == Kind::Expr && node.call().is_some_and(|it| it.procedure.is_some());
        let is_own = |it: &Node| it.kind() == Kind::Statement;
        let declarations = specification.child(6).children().filter(is_own);
        let mut operands = Vec::new();
        for holder in declarations.flat_map(Node::descendants) {
            let counts = match holder.kind() {
                Kind::TypeParamValue => true,
                Kind::SpecificationExpr => holder.descendants().any(is_call),
                _ => false,
            };
            if let Some(value) = holder.all(Kind::Expr).next().filter(|it| counts && it.value().is_none()) {
                operands.push(self.expr(value));
            }
        }
        if !operands.is_empty() {
            let kind = StmtKind::Opaque(Opaque {
                what: "a specification expression".into(),
                operands,
                ..Opaque::default()
            });
            let origin = block.span.map(|span| Span { end: span.start, ..span }.into());
            block.stmts.insert(0, Stmt { origin, ..self.made(kind) });
        }
    }

    /// Where a USE statement can go, and where a declaration can.
    fn places_for_declarations(&self, parts: Parts, start: u32) -> (u32, u32) {
        let frame = self.current.frame;
        let top = || self.sources.line_around(self.sources.start(start, frame), frame).start;
        let imports_at = parts.header.map_or_else(top, |header| self.line_after(header));
        let leading = parts.specification.children().take(6).flat_map(statements);
        let must_precede =
            |it: &Node| matches!(it.child(0).kind(), Kind::UseStmt | Kind::ImportStmt | Kind::ImplicitStmt);
        (imports_at, leading.filter(must_precede).last().map_or(imports_at, |last| self.line_after(last)))
    }

    /// The start of the line after a statement, or of the next statement if that shares its line.
    fn line_after(&self, statement: Node) -> u32 {
        let end = self.labelled_range(statement).end;
        let gap = self.gap(end..self.next_statement(end));
        let next_line = self.sources.line_around(gap.start - 1, self.current.frame).end;
        if (gap.start..next_line).contains(&gap.end) { gap.end } else { next_line }
    }
}
