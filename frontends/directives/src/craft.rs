//! The directives of Cray's CRAFT.
//!
//! A program means what it does on one processor, and the ranks share that work. SHARED fixes layouts and
//! DOSHARED names the loops to divide. MASTER, CRITICAL and BARRIER order the processors, which the serial
//! order does already, so they are only checked.

use crate::Parsed;
use crate::findings::{Dimension, Findings};
use crate::one_processor::synchronizes;
use crate::own::run_length;
use crate::site::Site;
use crate::words::Words;
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;

const KEYWORDS: &[&str] = &[
    "shared",
    "do shared",
    "geometry",
    "master",
    "end master",
    "critical",
    "end critical",
    "barrier",
    "no barrier",
    "atomic update",
    "pe_private",
    "pe_resident",
    "unknown_shared",
    "serial_only",
    "parallel_only",
];

/// Ways to deal out iterations without an ON clause. pcc deals them by its own.
const SCHEDULES: &[&str] = &["on", "random", "uniform", "chunksize", "numchunks", "guided"];

/// Whether a line is CRAFT's. Other compilers' `!DIR$` lines share its sentinel.
pub fn is_craft(line: &DirectiveLine) -> bool {
    Words::new(&line.text).known(KEYWORDS).is_some()
}

#[derive(Default)]
pub struct Reader<'p> {
    geometries: FxHashMap<String, Vec<Dimension>>,
    shared: Vec<VarId>,
    /// The MASTER and CRITICAL regions that have begun and not ended.
    open: Vec<(&'static str, Site<'p>)>,
    /// The directives that make iterations wait for one another.
    ordering: Vec<Site<'p>>,
    loops: Vec<SharedLoop<'p>>,
}

struct SharedLoop<'p> {
    site: Site<'p>,
    levels: Vec<(&'p Stmt, &'p str)>,
    /// The array that it runs on, and the subscripts.
    on: Option<(VarId, Vec<Words<'p>>)>,
}

impl<'p> Reader<'p> {
    pub fn read(&mut self, site: Site<'p>, findings: &mut Findings) -> Parsed {
        let mut words = Words::new(&site.line.text);
        let Some(keyword) = words.known(KEYWORDS) else {
            return words.misspelling(KEYWORDS).map_or(Ok(()), Err);
        };
        let variable = |words: &mut Words| site.variable(words.name()?);
        match keyword {
            "shared" => self.shared(site, &mut words, findings)?,
            "do shared" => self.shared_loop(site, &mut words)?,
            "geometry" => {
                let all = words.list(|it| Ok((it.name()?.to_lowercase(), dimensions(it)?)))?;
                self.geometries.extend(all);
            }
            "master" | "critical" => self.open.push((keyword, site)),
            "end master" | "end critical" => {
                let region = &keyword["end ".len()..];
                let begun = self.open.pop_if(|(open, at)| *open == region && at.proc_id() == site.proc_id());
                begun.ok_or_else(|| format!("no {} region is open here", region.to_uppercase()))?;
                words.take(",");
                if region == "master" && words.take("copy") {
                    words.group(variable)?;
                }
            }
            "pe_private" | "pe_resident" | "unknown_shared" => _ = words.list(variable)?,
            _ => {}
        }
        self.ordering.extend(matches!(keyword, "critical" | "atomic update").then_some(site));
        words.end()
    }

    /// `a(:block, :), s`, or `(geometry) :: a, b`.
    fn shared(&mut self, site: Site, words: &mut Words, findings: &mut Findings) -> Parsed {
        let common = self.distribution(words)?;
        words.take("::");
        let entity = |words: &mut Words<'_>| {
            // The star says that a dummy argument arrives in this distribution.
            words.take("*");
            Ok((words.name()?.to_owned(), self.distribution(words)?))
        };
        for (name, own) in words.list(entity)? {
            self.shared.push(site.variable(&name)?.id);
            if let Some(dims) = own.or_else(|| common.clone()) {
                findings.lay_out(site, site.array(&name, dims.len())?, dims)?;
            }
        }
        Ok(())
    }

    fn distribution(&self, words: &mut Words) -> Parsed<Option<Vec<Dimension>>> {
        let mut named = *words;
        match named.group(Words::name).as_deref() {
            Ok([name]) => {
                *words = named;
                let known = self.geometries.get(&name.to_lowercase()).cloned();
                known
                    .map(Some)
                    .ok_or_else(|| format!("there is no geometry `{name}`; a dimension is `:` or `:BLOCK`"))
            }
            _ => (words.peek() == "(").then(|| dimensions(words)).transpose(),
        }
    }

    /// `(k, i) ON c(i, k)`
    fn shared_loop(&mut self, site: Site<'p>, words: &mut Words<'p>) -> Parsed {
        let mut levels = vec![];
        let mut next = Some(site.next_loop()?);
        for name in words.group(Words::name)? {
            let Some((stmt, StmtKind::For(counted))) = next.map(|it| (it, &it.kind)) else {
                return Err(format!("a tightly nested DO loop over `{name}` must follow"));
            };
            let (program, index) = (site.unit.program, counted.index);
            let found = site.proc.and_then(|it| program.name_in(it, index)).unwrap_or(program[index].name);
            if !found.eq_ignore_ascii_case(name) {
                return Err(format!("the loop at this level is over `{found}`, not `{name}`"));
            }
            levels.push((stmt, name));
            let code = counted
                .body
                .stmts
                .iter()
                .filter(|it| !matches!(it.kind, StmtKind::Inert(_) | StmtKind::Label(_)));
            next = code.exactly_one().ok();
        }
        let mut on = None;
        if words.end().is_err() && words.keyword(SCHEDULES)? == "on" {
            let (name, subscripts) = (words.name()?, words.group(Words::expression)?);
            let array = site.array(name, subscripts.len())?.id;
            // Its declaration may be in another file's module.
            self.shared.push(array);
            on = Some((array, subscripts));
        }
        words.optional_group(Words::expression)?;
        // In a serial region a shared loop is a private one.
        if self.open.is_empty() {
            self.loops.push(SharedLoop { site, levels, on });
        }
        Ok(())
    }

    pub fn finish(self, unit: &Program, findings: &mut Findings) -> Result<(), SourceError> {
        if let Some((region, site)) = self.open.first() {
            return Err(site.error(format!("this {} region has no end", region.to_uppercase())));
        }
        // Every other loop is private: each processor runs all of it.
        for proc in unit.procs.values().filter(|_| !self.shared.is_empty() || !self.loops.is_empty()) {
            proc.body.walk(&mut |stmt| {
                if stmt.loop_facts().is_some() {
                    findings.advice(stmt).divide.get_or_insert(false);
                }
            });
        }
        self.loops.iter().for_each(|shared| self.advise(shared, findings));
        Ok(())
    }

    fn advise(&self, SharedLoop { site, levels, on }: &SharedLoop, findings: &mut Findings) {
        // The subscript that ties a level to a dimension that is cut.
        let tie = |index: &str| {
            let (array, subscripts) = on.as_ref()?;
            let is_cut = |dim: usize| findings.layout(*array).is_none_or(|dims| dims[dim] != Spread::Whole);
            subscripts
                .iter()
                .enumerate()
                .find(|(dim, it)| it.mentions(index) && is_cut(*dim))
                .map(|(_, it)| *it)
        };
        let ties = levels.iter().map(|(_, index)| tie(index)).collect_vec();
        let is_untied = ties.iter().all(Option::is_none);
        let is_ordered = self.waits(site.file, levels[0].0);
        for (level, ((stmt, index), tie)) in levels.iter().zip(ties).enumerate() {
            let advice = findings.advice(stmt);
            advice.line = site.line.line;
            // On a fixed plane, the cost model says whether its owner runs the loop.
            advice.divide = match on {
                Some(_) => (!is_untied).then_some(tie.is_some()),
                None => Some(level == 0),
            };
            advice.offset = tie.and_then(|subscript| subscript.offset_from(index));
            // Variables that are not shared have a copy on each processor, so nothing is asserted of them.
            if !is_ordered && advice.independent.is_none() {
                advice.independent = Some(Arrays::Only(self.shared_in(site.unit.program, stmt)));
            }
        }
    }

    /// The shared arrays that a loop names.
    fn shared_in(&self, program: &Program, stmt: &Stmt) -> Vec<VarId> {
        let mut named = vec![];
        stmt.walk(&mut |inner| {
            if let StmtKind::Assign(Assign { target, .. }) = &inner.kind {
                named.extend(target.variable());
            }
        });
        // Each procedure has variables of its own for the members of a COMMON block.
        let is_shared = |var: &VarId| {
            let storage = program[*var].storage;
            let is_twin =
                |it: &VarId| matches!(storage, Storage::Overlay { .. }) && program[*it].storage == storage;
            self.shared.iter().any(|it| it == var || is_twin(it))
        };
        named.into_iter().unique().filter(is_shared).collect()
    }

    /// Whether a loop's iterations may take turns at shared data, so that DOSHARED does not make them independent.
    fn waits(&self, file: &SourceFile, stmt: &Stmt) -> bool {
        let holds = |it: &Site| {
            it.file.id == file.id
                && stmt.span().is_none_or(|span| (span.start..span.end).contains(&it.line.start))
        };
        let mut may_wait = self.ordering.iter().any(holds);
        stmt.walk(&mut |inner| {
            inner.walk_nodes(&mut |node| {
                if let Node::Expr(call @ Expr { kind: ExprKind::Call(_), .. }) = node {
                    // A subroutine may hold a critical section or take a lock.
                    may_wait |= call.ty == Type::Void || synchronizes(call);
                }
            })
        });
        may_wait
    }
}

/// `(:, 2:BLOCK, :BLOCK(4))`. A weight asks for a share of the processors, and counts as 1 if only others have one.
fn dimensions(words: &mut Words) -> Parsed<Vec<Dimension>> {
    let mut dims = words.group(dimension)?;
    if dims.iter().any(|it| it.weight.is_some()) {
        dims.iter_mut().filter(|it| it.spread != Spread::Whole).for_each(|it| _ = it.weight.get_or_insert(1));
    }
    Ok(dims)
}

fn dimension(words: &mut Words) -> Parsed<Dimension> {
    let weight =
        words.peek().starts_with(|it: char| it.is_ascii_digit()).then(|| words.number()).transpose()?;
    words.expect(":")?;
    if [",", ")"].contains(&words.peek()) {
        return Ok(Spread::Whole.into());
    }
    words.keyword(&["block"])?;
    let spread = run_length(words)?.map_or(Spread::Block, Spread::Cyclic);
    Ok(Dimension { spread, offset: 0, weight: weight.and_then(|it| it.try_into().ok()) })
}
