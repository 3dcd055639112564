//! Changes that are decided while a program is being analysed, and made once the analysis has let go of it.

use crate::analysis::{Site, site};
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;

type Change = Box<dyn FnOnce(Stmt) -> Vec<Stmt>>;

#[derive(Default)]
struct Around {
    before: Vec<Stmt>,
    changes: Vec<Change>,
    after: Vec<Stmt>,
}

/// Statements and blocks are named by their addresses, so the program must not change in between.
#[derive(Default)]
pub struct Edits {
    stmts: FxHashMap<Site, Around>,
    blocks: FxHashMap<Site, Around>,
    vars: Table<VarId, Var>,
}

/// Makes a block and all in it print from their operations.
pub fn forget_text(block: &mut Block) {
    block.walk_mut(&mut |stmt| {
        stmt.origin = None;
        stmt.blocks_mut().into_iter().for_each(|inner| *inner = Block::of(std::mem::take(&mut inner.stmts)));
    });
}

impl Edits {
    pub fn before(&mut self, stmt: &Stmt, new: impl IntoIterator<Item = Stmt>) {
        self.stmts.entry(site(stmt)).or_default().before.extend(new);
    }

    pub fn after(&mut self, stmt: &Stmt, new: impl IntoIterator<Item = Stmt>) {
        self.stmts.entry(site(stmt)).or_default().after.extend(new);
    }

    pub fn at_start(&mut self, block: &Block, new: impl IntoIterator<Item = Stmt>) {
        self.blocks.entry(site(block)).or_default().before.extend(new);
    }

    pub fn at_end(&mut self, block: &Block, new: impl IntoIterator<Item = Stmt>) {
        self.blocks.entry(site(block)).or_default().after.extend(new);
    }

    /// Replaces a statement, once those inside it have been edited.
    pub fn replace(&mut self, stmt: &Stmt, change: impl FnOnce(Stmt) -> Vec<Stmt> + 'static) {
        self.stmts.entry(site(stmt)).or_default().changes.push(Box::new(change));
    }

    pub fn change(&mut self, stmt: &Stmt, change: impl FnOnce(&mut Stmt) + 'static) {
        self.replace(stmt, |mut stmt| {
            change(&mut stmt);
            vec![stmt]
        });
    }

    pub fn note(&mut self, stmt: &Stmt, change: impl FnOnce(&mut LoopFacts) + 'static) {
        self.change(stmt, |stmt| {
            if let Some(facts) = stmt.loop_facts_mut() {
                change(facts);
            }
        });
    }

    /// A local variable made by pcc. Asking again for the same name and type gives the same variable.
    /// What follows a full stop in the name only tells variables apart, and is not printed.
    pub fn variable(&mut self, proc: &Proc, name: &str, ty: &Type) -> Place {
        self.local(proc, name, &format!("pcc_{}", name.split('.').next().unwrap_or(name)), ty)
    }

    /// The same for a variable that the reader of the source knows by this name.
    pub fn variable_named(&mut self, proc: &Proc, name: &str, ty: &Type) -> Place {
        self.local(proc, name, name, ty)
    }

    fn local(&mut self, proc: &Proc, name: &str, spelling: &str, ty: &Type) -> Place {
        let id = VarId::new(&format!("{}.pcc.{name}.{}", proc.id, suffix(ty)));
        Place::var(self.vars.entry(id).or_insert_with(|| Var {
            id,
            name: spelling.into(),
            ty: ty.clone(),
            storage: Storage::Automatic,
            owner: Some(proc.id),
            flags: VarFlags { generated: true, ..VarFlags::default() },
            bounds: vec![],
            initial: None,
            declaration: None,
            location: proc.location,
        }))
    }

    pub fn apply(mut self, program: &mut Program) {
        if !self.stmts.is_empty() || !self.blocks.is_empty() {
            program.procs.values_mut().for_each(|proc| self.apply_to(&mut proc.body));
        }
        program.vars.extend(self.vars);
    }

    fn apply_to(&mut self, block: &mut Block) {
        let ends = self.blocks.remove(&site(&*block)).unwrap_or_default();
        let mut arounds = vec![];
        for stmt in &mut block.stmts {
            arounds.push(self.stmts.remove(&site(&*stmt)));
            stmt.blocks_mut().into_iter().for_each(|inner| self.apply_to(inner));
        }
        if arounds.iter().all(Option::is_none) && ends.before.is_empty() && ends.after.is_empty() {
            return;
        }
        let mut stmts = ends.before;
        for (stmt, around) in std::mem::take(&mut block.stmts).into_iter().zip(arounds) {
            let Around { before, changes, after } = around.unwrap_or_default();
            let mut current = vec![stmt];
            for change in changes {
                let changed = current.pop().map(change).unwrap_or_default();
                current.extend(changed);
            }
            stmts.extend([before, current, after].into_iter().flatten());
        }
        stmts.extend(ends.after);
        block.stmts = stmts;
    }
}

/// What tells generated variables of different types apart.
pub(crate) fn suffix(ty: &Type) -> String {
    match ty {
        Type::Int { bytes, signed } => format!("{}{bytes}", if *signed { "i" } else { "u" }),
        Type::Real { bytes } => format!("r{bytes}"),
        Type::Complex { bytes } => format!("c{bytes}"),
        Type::Logical { bytes } => format!("l{bytes}"),
        _ => String::new(),
    }
}
