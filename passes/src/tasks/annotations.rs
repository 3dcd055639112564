//! Looks up what the user's `acpt` lines say of a task.

use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;

/// By the place of a statement, and whether it is for the merged task that starts there.
pub struct Annotations(FxHashMap<(Location, bool), TaskAdvice>);

impl Annotations {
    pub fn new(program: &Program) -> Self {
        let of_file = |file: &SourceFile| {
            let (file, all) = (file.id, file.directives.tasks.clone());
            all.into_iter()
                .map(move |it| ((Location { file, line: it.line, column: it.column }, it.merged), it))
        };
        Self(program.files.values().flat_map(of_file).collect())
    }

    pub fn get(&self, at: Location, is_merged: bool) -> TaskAdvice {
        self.0.get(&(at, is_merged)).copied().unwrap_or_default()
    }
}
