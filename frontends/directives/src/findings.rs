//! What the directives of a unit were found to mean, until it is written into the unit.

use crate::Parsed;
use crate::site::Site;
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;

/// What a directive says of one dimension of an array or a template.
#[derive(Clone, Copy, Default)]
pub struct Dimension {
    pub spread: Spread,
    /// Subscript `s` lies at cell `s + offset`.
    pub offset: i64,
    /// The processors along it, or a number in proportion to that.
    pub weight: Option<u32>,
}

impl From<Spread> for Dimension {
    fn from(spread: Spread) -> Self {
        Self { spread, ..Self::default() }
    }
}

#[derive(Default)]
pub struct Findings {
    /// Loops are named by their addresses, so the unit must not change in between.
    advice: FxHashMap<*const Stmt, Advice>,
    layouts: Table<VarId, (FileId, Layout)>,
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
        self.layouts.get(&array).map(|(_, layout)| &layout.dims[..])
    }

    pub fn lay_out(&mut self, site: Site, array: &Var, dims: Vec<impl Into<Dimension>>) -> Parsed {
        let dims: Vec<Dimension> = dims.into_iter().map(Into::into).collect();
        let mut layout = Layout::new(array.id, dims.iter().map(|it| it.spread).collect());
        if dims.iter().any(|it| it.offset != 0) {
            layout.offsets = dims.iter().map(|it| it.offset).collect();
        }
        if dims.iter().filter(|it| it.weight.is_some()).count() > 1 {
            layout.weights = dims.iter().map(|it| it.weight.unwrap_or(0)).collect();
        }
        match self.layouts.insert(array.id, (site.file.id, layout.clone())) {
            Some((_, earlier)) if earlier.dims != layout.dims => {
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
        for (file, layout) in self.layouts.into_values() {
            unit.files[&file].directives.layouts.push(layout);
        }
        for ((at, _), advice) in self.tasks {
            unit.files.get_mut(&at.file).into_iter().for_each(|file| file.directives.tasks.push(advice));
        }
        if let Some((_, file)) = unit.files.first_mut() {
            file.build.effects.extend(self.effects);
        }
    }
}
