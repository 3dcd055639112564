//! Replaces symbols everywhere in a unit that no pass has run on.

use crate::ir::*;
use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::sync::Arc;

#[derive(Default)]
pub struct Renaming {
    pub files: FxHashMap<FileId, FileId>,
    pub records: FxHashMap<RecordId, RecordId>,
    pub vars: FxHashMap<VarId, VarId>,
    pub procs: FxHashMap<ProcId, ProcId>,
}

fn replace<'a, Id: Copy + Eq + Hash + 'a>(
    map: &FxHashMap<Id, Id>,
    ids: impl IntoIterator<Item = &'a mut Id>,
) {
    for id in ids {
        *id = map.get(id).copied().unwrap_or(*id);
    }
}

/// Edits each entry of a table, and files it under the key that the edit returns.
fn rebuild<Id: Eq + Hash, T>(table: &mut Table<Id, T>, edit: impl Fn(&mut T) -> Id) {
    *table = std::mem::take(table).into_values().map(|mut entry| (edit(&mut entry), entry)).collect();
}

impl Renaming {
    pub fn apply(&self, unit: &mut Program) {
        if self.files.is_empty() && self.records.is_empty() && self.vars.is_empty() && self.procs.is_empty() {
            return;
        }
        rebuild(&mut unit.files, |file| self.file(file));
        rebuild(&mut unit.records, |record| self.record(record));
        rebuild(&mut unit.vars, |var| self.var(var));
        rebuild(&mut unit.procs, |proc| self.proc(proc));
    }

    fn file(&self, file: &mut SourceFile) -> FileId {
        replace(&self.files, file.included_at.iter_mut().map(|span| &mut span.file).chain([&mut file.id]));
        replace(&self.vars, file.directives.layouts.iter_mut().map(|layout| &mut layout.array));
        file.id
    }

    pub fn record(&self, record: &mut Record) -> RecordId {
        record.fields.iter_mut().for_each(|field| self.ty(&mut field.ty));
        replace(&self.records, [&mut record.id]);
        record.id
    }

    fn var(&self, var: &mut Var) -> VarId {
        self.ty(&mut var.ty);
        let bounds = var.bounds.iter_mut().flat_map(|it| [&mut it.lower, &mut it.upper]);
        bounds.chain([&mut var.initial]).flatten().for_each(|it| self.node(NodeMut::Expr(it)));
        replace(&self.files, [&mut var.location.file]);
        replace(&self.procs, &mut var.owner);
        replace(&self.vars, [&mut var.id]);
        var.id
    }

    fn proc(&self, proc: &mut Proc) -> ProcId {
        let entry_params = proc.entries.iter_mut().flat_map(|entry| &mut entry.params);
        replace(&self.vars, entry_params.chain(&mut proc.params).chain(&mut proc.result));
        let mut imports: Vec<_> = proc.imports.drain(..).collect();
        replace(&self.vars, imports.iter_mut().map(|(var, _)| var));
        proc.imports.extend(imports);
        self.block(&mut proc.body);
        replace(&self.files, [&mut proc.location.file]);
        replace(&self.procs, proc.host.iter_mut().chain([&mut proc.id]));
        proc.id
    }

    fn block(&self, block: &mut Block) {
        replace(&self.files, block.span.as_mut().map(|span| &mut span.file));
        for stmt in &mut block.stmts {
            self.stmt(stmt);
            stmt.parts_mut(&mut |part| self.node(part));
            stmt.blocks_mut().into_iter().for_each(|inner| self.block(inner));
        }
    }

    fn stmt(&self, stmt: &mut Stmt) {
        let origin = stmt.origin.iter_mut().map(|origin| &mut origin.span.file);
        replace(&self.files, origin.chain([&mut stmt.location.file]));
        let advice = stmt.loop_facts_mut().and_then(|facts| facts.advice.as_mut());
        replace(&self.vars, advice.into_iter().flat_map(Advice::variables_mut));
        match &mut stmt.kind {
            StmtKind::Declare(all) => replace(&self.vars, all.iter_mut().map(|it| &mut it.var)),
            StmtKind::For(it) => replace(&self.vars, [&mut it.index]),
            StmtKind::Scope(it) => {
                replace(&self.vars, it.bindings.iter_mut().map(|(var, _)| var).chain(&mut it.locals));
            }
            StmtKind::Forall(it) => replace(&self.vars, it.indices.iter_mut().map(|(var, _)| var)),
            StmtKind::Io(it) => self.io_items(&mut it.items),
            StmtKind::Opaque(it) => self.opaque(it),
            _ => {}
        }
    }

    fn io_items(&self, items: &mut [IoItem]) {
        for item in items {
            if let IoItem::Loop { index, items, .. } = item {
                replace(&self.vars, [index]);
                self.io_items(items);
            }
        }
    }

    fn opaque(&self, opaque: &mut Opaque) {
        replace(&self.vars, opaque.reads.iter_mut().chain(&mut opaque.writes));
        replace(&self.procs, &mut opaque.calls);
    }

    fn node(&self, mut node: NodeMut) {
        match &mut node {
            NodeMut::Expr(Expr { kind, ty }) => {
                self.ty(ty);
                match kind {
                    ExprKind::Procedure(id, _) => replace(&self.procs, [id]),
                    ExprKind::Opaque(it) => self.opaque(it),
                    ExprKind::Call(call) => {
                        if let Callee::Direct(id, _) = &mut call.callee {
                            replace(&self.procs, [id]);
                        }
                    }
                    _ => {}
                }
            }
            NodeMut::Place(Place { kind, ty }) => {
                self.ty(ty);
                if let PlaceKind::Var(id) = kind {
                    replace(&self.vars, [id]);
                }
            }
        }
        node.parts(&mut |part| self.node(part));
    }

    fn ty(&self, ty: &mut Type) {
        match ty {
            // Types share their parts, and are not to be copied for nothing.
            _ if self.records.is_empty() => {}
            Type::Record(id) => replace(&self.records, [id]),
            Type::Pointer { target: inner, .. } | Type::Array { element: inner, .. } => {
                self.ty(Arc::make_mut(inner));
            }
            _ => {}
        }
    }
}
