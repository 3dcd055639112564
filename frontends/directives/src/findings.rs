//! What the directives of a unit were found to mean, until it is written into the unit.

use crate::Parsed;
use crate::site::Site;
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Findings {
    /// Loops are named by their addresses, so the unit must not change in between.
    advice: FxHashMap<*const Stmt, Advice>,
    layouts: Table<VarId, (FileId, Vec<Spread>)>,
    tasks: Table<(Location, bool), TaskAdvice>,
    /// Tables of effects, each as a path and a text.
    effects: Vec<(String, String)>,
}

impl Findings {
    pub fn advice(&mut self, stmt: &Stmt) -> &mut Advice {
        self.advice.entry(stmt).or_default()
    }

    /// The advice of the loop that a directive stands before.
    pub fn advise(&mut self, site: Site) -> Parsed<&mut Advice> {
        let advice = self.advice(site.next_loop()?);
        advice.line = if advice.line == 0 { site.line.line } else { advice.line };
        Ok(advice)
    }

    /// The advice on a statement as a task, or on the merged task that starts with it.
    pub fn advise_task(&mut self, stmt: &Stmt, merged: bool) -> &mut TaskAdvice {
        let Location { line, column, .. } = stmt.location;
        self.tasks.entry((stmt.location, merged)).or_insert(TaskAdvice {
            line,
            column,
            merged,
            ..TaskAdvice::default()
        })
    }

    pub fn layout(&self, array: VarId) -> Option<&[Spread]> {
        self.layouts.get(&array).map(|(_, dims)| &dims[..])
    }

    pub fn lay_out(&mut self, site: Site, array: &Var, dims: Vec<Spread>) -> Parsed {
        match self.layouts.insert(array.id, (site.file.id, dims.clone())) {
            Some((_, earlier)) if earlier != dims => {
                Err(format!("`{}` already has another distribution", array.name))
            }
            _ => Ok(()),
        }
    }

    /// Adds a table of one line, which has the directive's line number.
    pub fn describe(&mut self, site: Site, entry: &str) {
        self.effects.push((site.file.path.clone(), "\n".repeat(site.line.line as usize - 1) + entry));
    }

    pub fn apply(mut self, unit: &mut Program) {
        for proc in unit.procs.values_mut() {
            proc.body.walk_mut(&mut |stmt| {
                if let Some((advice, facts)) =
                    self.advice.remove(&(&raw const *stmt)).zip(stmt.loop_facts_mut())
                {
                    facts.advice = Some(advice);
                }
            });
        }
        for (array, (file, dims)) in self.layouts {
            unit.files[&file].directives.layouts.push(Layout { array, dims });
        }
        for ((at, _), advice) in self.tasks {
            unit.files.get_mut(&at.file).into_iter().for_each(|file| file.directives.tasks.push(advice));
        }
        if let Some((_, file)) = unit.files.first_mut() {
            file.build.effects.extend(self.effects);
        }
    }
}
