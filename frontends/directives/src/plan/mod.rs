//! Plan files: the set L of divided loops and the set A of transfers, written out and read back.
//!
//! ```text
//! loop shift.f90:11 level 0 offset 0
//! array u halo dim 2 from left width 1
//! ```
//!
//! L becomes advice before the passes run. A is compared with what they find, since a transfer that a plan
//! leaves out cannot be left out of the program.

mod choices;

pub use choices::write_plan;

use crate::Parsed;
use crate::words::Words;
use choices::{SourceLoops, place, spelled, transfers};
use itertools::Itertools;
use pcc_dialects::ir::*;
use std::path::Path;

pub struct Plan {
    path: String,
    loops: Table<Location, PlannedLoop>,
    transfers: Vec<(Name, Transfer)>,
}

struct PlannedLoop {
    /// Its line in the plan.
    line: u32,
    on_owner: bool,
    offset: Option<i64>,
}

impl Plan {
    pub fn read(path: &str, text: &str, program: &Program) -> Result<Self, Vec<SourceError>> {
        let mut plan = Self { path: path.into(), loops: Table::default(), transfers: vec![] };
        let (loops, mut errors) = (SourceLoops::new(program), vec![]);
        for (line, text) in (1..).zip(text.lines()) {
            let mut words = Words::new(text.split('#').next().unwrap_or_default());
            if words.end().is_ok() {
                continue;
            }
            let outcome = words.keyword(&["loop", "array"]).and_then(|keyword| match keyword {
                "loop" => plan.add_loop(words, line, program, &loops),
                _ => plan.add_transfer(words, program),
            });
            errors.extend(outcome.err().map(|message| plan.error(line, message)));
        }
        if errors.is_empty() { Ok(plan) } else { Err(errors) }
    }

    fn error(&self, line: u32, message: String) -> SourceError {
        SourceError { path: self.path.clone(), line, column: 1, message }
    }

    fn add_loop(&mut self, words: Words, line: u32, program: &Program, loops: &SourceLoops) -> Parsed {
        let (file, rest) =
            words.rest().split_once(':').ok_or("expected the loop's place, as in `heat.c:12`")?;
        let mut words = Words::new(rest);
        let (number, column) = (words.number()?, words.take(":").then(|| words.number()).transpose()?);
        let is_named = |at: &&Location| {
            let path = program.files.get(&at.file).map(|it| Path::new(&it.path));
            let is_same_file =
                path.is_some_and(|path| path.ends_with(file) || Path::new(file).ends_with(path));
            is_same_file && i64::from(at.line) == number && column.is_none_or(|it| it == i64::from(at.column))
        };
        // A header has its loops once for each unit that includes it.
        let mut named = loops.all.keys().filter(is_named).unique_by(|at| at.file).copied().collect_vec();
        if named.is_empty() {
            return Err(format!("no loop starts at {file}:{number}"));
        }
        let (mut on_owner, mut offset) = (false, None);
        while words.end().is_err() {
            match words.keyword(&["level", "offset", "owner"])? {
                "level" => {
                    let level = words.number()?;
                    let inner = named.iter().map(|at| loops.at_level(*at, level)).collect::<Option<_>>();
                    named = inner.ok_or_else(|| format!("the nest has no single loop at level {level}"))?;
                }
                "offset" => offset = Some(words.number()?),
                _ => on_owner = true,
            }
        }
        let twice =
            named.into_iter().find_map(|at| self.loops.insert(at, PlannedLoop { line, on_owner, offset }));
        twice.map_or(Ok(()), |earlier| Err(format!("line {} has this loop already", earlier.line)))
    }

    fn add_transfer(&mut self, words: Words, program: &Program) -> Parsed {
        use TransferKind::*;
        let (name, rest) = words.rest().split_once(char::is_whitespace).unwrap_or((words.rest(), ""));
        let variable = name.split('.').next().unwrap_or_default();
        if variable != "memory" && !program.vars.values().any(|var| var.name == variable) {
            return Err(format!("the program has no array `{name}`"));
        }
        let mut words = Words::new(rest);
        let kind = match words.keyword(&["halo", "bcast", "allgatherv", "gatherv", "alltoallv"])? {
            "halo" => Halo,
            "bcast" => Bcast,
            "allgatherv" => Allgatherv,
            "gatherv" => Gatherv,
            _ => Alltoallv,
        };
        let mut transfer = Transfer { kind, dim: None, direction: None, width: None };
        let count = |words: &mut Words| {
            u32::try_from(words.number()?).map_err(|_| "a count cannot be negative".to_owned())
        };
        while words.end().is_err() {
            match words.keyword(&["dim", "from", "width"])? {
                "dim" => transfer.dim = Some(count(&mut words)?),
                "width" => transfer.width = Some(count(&mut words)?.into()),
                _ if words.keyword(&["left", "right"])? == "left" => {
                    transfer.direction = Some(Direction::Left)
                }
                _ => transfer.direction = Some(Direction::Right),
            }
        }
        self.transfers.push((name.into(), transfer));
        Ok(())
    }

    /// Tells each loop whether it is to be divided.
    pub fn advise(&self, program: &mut Program) {
        for proc in program.procs.values_mut() {
            proc.body.walk_mut(&mut |stmt| {
                let planned = self.loops.get(&stmt.location);
                if let Some(facts) = stmt.loop_facts_mut() {
                    let advice = facts.advice.get_or_insert_default();
                    advice.divide = (!planned.is_some_and(|it| it.on_owner)).then_some(planned.is_some());
                    advice.offset = planned.and_then(|it| it.offset);
                }
            });
        }
    }

    /// Whether the passes have divided the plan's loops, with no more than its transfers.
    pub fn check(&self, program: &Program) -> Result<(), Vec<SourceError>> {
        let loops = SourceLoops::new(program);
        let refusal =
            |(at, planned): (&Location, &PlannedLoop)| {
                let found = loops.all.get(at).filter(|it| !planned.on_owner && !it.is_divided)?;
                let why = found.reason.map(|it| format!(": {}", it.message)).unwrap_or_default();
                Some(self.error(
                    planned.line,
                    format!("the loop at {} cannot be divided{why}", place(program, *at)),
                ))
            };
        let mut errors = self.loops.iter().filter_map(refusal).collect_vec();
        for (name, needed, users) in
            transfers(program).into_iter().filter(|_| errors.is_empty()).collect_vec()
        {
            let allows = |(array, listed): &(Name, Transfer)| {
                *array == name
                    && listed.width >= needed.width
                    && *needed == Transfer { width: needed.width, ..listed.clone() }
            };
            if !self.transfers.iter().any(allows) {
                let (user, line) = (place(program, users[0]), spelled(name, needed));
                errors.push(self.error(0, format!("{user} needs a transfer that the plan omits: `{line}`")));
            }
        }
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }
}
