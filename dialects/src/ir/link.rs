//! Joins separately read units into one program, as a linker joins objects.
//!
//! A symbol is either *shared* (an external procedure, a C extern, a module's variable or procedure), and
//! then stands for one thing in all units, or *local* to its unit, and then gets a new name if its own is
//! taken. Records are matched by their contents.

mod rename;
#[cfg(test)]
mod tests;

use super::*;
use indexmap::map::Entry as Slot;
use rename::Renaming;
use rustc_hash::{FxHashMap, FxHashSet};

/// Merges the units in the order given. Renaming changes fingerprints, so this comes before sealing.
pub fn link(units: Vec<Program>) -> Result<Program, SourceError> {
    let mut linker = Linker::new(&units);
    for mut unit in units {
        linker.renaming_for(&unit).apply(&mut unit);
        linker.add(unit)?;
    }
    let mut program = linker.program;
    overlay_common_blocks(&mut program);
    Ok(program)
}

#[derive(Default)]
struct Linker {
    program: Program,
    files: Names,
    /// Variables and procedures. The shared ones are in from the start, so that locals give way to them.
    symbols: Names,
    /// The shared procedures that some unit defines in the ordinary way, and not `inline`.
    strong: FxHashSet<ProcId>,
    /// Where each procedure and ENTRY is defined.
    definitions: FxHashMap<ProcId, Location>,
    main: Option<Location>,
}

impl Linker {
    fn new(units: &[Program]) -> Self {
        let mut linker = Self::default();
        for unit in units {
            for proc in unit.procs.values().filter(|proc| is_shared_proc(proc)) {
                linker.symbols.reserve(proc.id.0);
                if !may_be_inline(proc) {
                    linker.strong.insert(proc.id);
                }
            }
            for var in unit.vars.values().filter(|var| is_shared_var(unit, var)) {
                linker.symbols.reserve(var.id.0);
            }
        }
        linker
    }

    fn renaming_for(&mut self, unit: &Program) -> Renaming {
        let mut renaming = Renaming::default();
        for id in unit.files.keys() {
            renaming.files.extend(self.files.claim(id.0).map(|name| (*id, FileId(name))));
        }
        for proc in unit.procs.values() {
            // A unit calls its own copy of an inline function that is also defined elsewhere.
            let is_copy = may_be_inline(proc)
                && (self.strong.contains(&proc.id) || self.definitions.contains_key(&proc.id));
            if is_copy || !is_shared_proc(proc) {
                renaming.procs.extend(self.symbols.claim(proc.id.0).map(|name| (proc.id, ProcId(name))));
            }
        }
        for var in unit.vars.values().filter(|var| !is_shared_var(unit, var)) {
            renaming.vars.extend(self.symbols.claim(var.id.0).map(|name| (var.id, VarId(name))));
        }
        self.match_records(unit, &mut renaming);
        renaming
    }

    /// Gives each record the first of `id`, `id.2`, ... that is free or holds an equal record. A new name
    /// changes the records that mention it, so this repeats until nothing moves.
    fn match_records(&self, unit: &Program, renaming: &mut Renaming) {
        let mut attempts = FxHashMap::<RecordId, u32>::default();
        loop {
            let clashes = |record: &&Record| {
                let mut renamed = (*record).clone();
                renaming.record(&mut renamed);
                let is_own_id = renamed.id != record.id && unit.records.contains_key(&renamed.id);
                let known = self.program.records.get(&renamed.id);
                is_own_id || known.is_some_and(|it| *it != renamed && is_complete(it) && is_complete(record))
            };
            let clashing: Vec<_> = unit.records.values().filter(clashes).map(|record| record.id).collect();
            if clashing.is_empty() {
                return;
            }
            for id in clashing {
                let attempt = attempts.entry(id).or_insert(1);
                *attempt += 1;
                renaming.records.insert(id, RecordId(variant(id.0, *attempt)));
            }
        }
    }

    fn add(&mut self, unit: Program) -> Result<(), SourceError> {
        let Program { files, records, vars, procs, templates, task_refusals, machine } = unit;
        self.program.task_refusals.extend(task_refusals);
        if !templates.is_empty() && !self.program.templates.is_empty() {
            let path = files.first().map(|(_, file)| file.path.clone()).unwrap_or_default();
            let message = "cannot link modules that were distributed separately".into();
            return Err(SourceError { path, line: 0, column: 0, message });
        }
        self.program.templates.extend(templates);
        self.program.machine = self.program.machine.take().or(machine);
        self.program.files.extend(files);
        for (id, record) in records {
            if !self.program.records.get(&id).is_some_and(is_complete) {
                self.program.records.insert(id, record);
            }
        }
        procs.into_values().try_for_each(|proc| self.add_proc(proc))?;
        vars.into_values().try_for_each(|var| self.add_var(var))
    }

    fn add_proc(&mut self, proc: Proc) -> Result<(), SourceError> {
        if proc.flags.main
            && let Some(first) = self.main.replace(proc.location)
        {
            return Err(self.redefinition("the main program", proc.location, first));
        }
        for id in proc.entries.iter().map(|entry| entry.id).chain([proc.id]) {
            if let Some(first) = self.definitions.insert(id, proc.location) {
                let name = if id == proc.id { proc.name } else { id.0 };
                return Err(self.redefinition(&format!("`{name}`"), proc.location, first));
            }
        }
        self.program.procs.insert(proc.id, proc);
        Ok(())
    }

    fn add_var(&mut self, var: Var) -> Result<(), SourceError> {
        let is_c = is_in_c(&self.program, &var);
        let known = match self.program.vars.entry(var.id) {
            Slot::Occupied(slot) => slot.into_mut(),
            Slot::Vacant(slot) => {
                slot.insert(var);
                return Ok(());
            }
        };
        // Definitions without a value are the system linker's to judge: `-fcommon` allows them.
        let is_initialized = |var: &Var| !var.flags.external && var.initial.is_some();
        if is_c && is_initialized(known) && is_initialized(&var) {
            let first = known.location;
            return Err(self.redefinition(&format!("`{}`", var.name), var.location, first));
        }
        let volatile = known.flags.volatile || var.flags.volatile;
        let authority = |var: &Var| (!var.flags.external, var.initial.is_some());
        if authority(&var) > authority(known) {
            *known = var;
        }
        known.flags.volatile = volatile;
        Ok(())
    }

    fn redefinition(&self, what: &str, again: Location, first: Location) -> SourceError {
        let path = |at: Location| self.program.files.get(&at.file).map_or("", |file| &file.path);
        SourceError {
            path: path(again).into(),
            line: again.line,
            column: again.column,
            message: format!("{what} is already defined at {}:{}", path(first), first.line),
        }
    }
}

/// The names in use, each with the last number that was tried for a variant of it.
#[derive(Default)]
struct Names(FxHashMap<Name, u32>);

impl Names {
    /// Marks the name as taken, and tells whether it was free.
    fn reserve(&mut self, name: Name) -> bool {
        let count = self.0.len();
        self.0.entry(name).or_insert(1);
        self.0.len() > count
    }

    /// Takes the name if it is free; otherwise takes a variant of it, and returns that.
    fn claim(&mut self, name: Name) -> Option<Name> {
        let mut candidate = name;
        while !self.reserve(candidate) {
            let number = self.0.entry(name).or_default();
            *number += 1;
            candidate = variant(name, *number);
        }
        (candidate != name).then_some(candidate)
    }
}

fn variant(name: Name, number: u32) -> Name {
    format!("{name}.{number}").as_str().into()
}

/// Whether a symbol is a plain link name, and not one that a frontend has qualified.
fn is_link_name(symbol: Name) -> bool {
    symbol.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | '$'))
}

fn is_shared_proc(proc: &Proc) -> bool {
    if proc.language.is_fortran() { !proc.flags.main && proc.host.is_none() } else { is_link_name(proc.id.0) }
}

fn may_be_inline(proc: &Proc) -> bool {
    proc.language == Language::C && proc.flags.frozen
}

fn is_shared_var(unit: &Program, var: &Var) -> bool {
    let has_owner_here = var.owner.is_some_and(|owner| unit.procs.contains_key(&owner));
    is_link_name(var.id.0) || !(has_owner_here || is_in_c(unit, var))
}

fn is_in_c(program: &Program, var: &Var) -> bool {
    program.files.get(&var.location.file).is_some_and(|file| file.language == Language::C)
}

fn is_complete(record: &Record) -> bool {
    record.bytes.is_some() || !record.fields.is_empty()
}

/// A C variable with the link name of a COMMON block is a view of that block.
fn overlay_common_blocks(program: &mut Program) {
    let blocks = program.vars.values().filter_map(|var| match var.storage {
        Storage::Overlay { block, automatic: false, .. } => Some(block),
        _ => None,
    });
    for block in blocks.collect::<Vec<_>>() {
        if let Some(view) = program.vars.get_mut(&VarId(block)).filter(|var| var.storage == Storage::Static) {
            view.storage = Storage::Overlay { block, offset: 0, automatic: false };
            view.flags.external = false;
        }
    }
}
