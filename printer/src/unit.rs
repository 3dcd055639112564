//! Prints whole files: their procedures, the headers that changed, and what a unit needs at its top.

use crate::c::library_names::LibraryNames;
use crate::check::error_at;
use crate::fortran::craft::ModuleDirectives;
use crate::includes::{self, close_over_includers, pragma_once};
use crate::names::Names;
use crate::openmp::attributes::Attributes;
use crate::openmp::{dormant, stubs};
use crate::splice::Splicer;
use crate::text::{Editor, Source, StandIn};
use crate::vocabulary::{OPENMP_PREFIX, Vocabulary};
use crate::{Options, c, fortran, support};
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::ops::Range;

/// What the units of a program share.
pub struct Units<'a> {
    program: &'a Program,
    options: Options,
    /// The files of each unit, itself included.
    sources: Table<FileId, Vec<Source<'a>>>,
    procs: FxHashMap<FileId, Vec<(Span, &'a Proc)>>,
    vocabulary: Vocabulary,
    attributes: Attributes<'a>,
    module_directives: ModuleDirectives<'a>,
    library_names: LibraryNames,
    /// The files whose bytes are no longer the user's.
    changed: Vec<FileId>,
}

/// One unit while it is printed.
struct Unit<'a> {
    shared: &'a Units<'a>,
    root: &'a Source<'a>,
    headers: Vec<&'a Source<'a>>,
    inlined: FxHashSet<FileId>,
    /// The Fortran headers that are printed wherever they are included, which is in many procedures.
    repeated: FxHashSet<FileId>,
    runtime_names: BTreeSet<Name>,
    support_names: BTreeSet<Name>,
    openmp_names: BTreeSet<Name>,
    hidden_intrinsics: BTreeSet<Name>,
}

enum Edit<'a> {
    Procedure(Span, &'a Proc),
    Inline(Range<usize>, &'a Source<'a>),
    Replace(Range<usize>, Vec<u8>),
}

impl<'a> Units<'a> {
    pub fn new(program: &'a Program, options: Options, changed: Vec<FileId>) -> Self {
        let mut sources = Table::<_, Vec<_>>::default();
        for file in program.files.values() {
            let includers = std::iter::successors(Some(file), |file| Some(&program[file.included_at?.file]));
            let unit = includers.last().unwrap_or(file);
            sources.entry(unit.id).or_default().push(Source::new(file, &unit.build));
        }
        let mut procs = FxHashMap::<_, Vec<_>>::default();
        for (span, proc) in program.procs.values().filter_map(|proc| Some((proc.body.span?, proc))) {
            procs.entry(span.file).or_default().push((span, proc));
        }
        let vocabulary = Vocabulary::new(program, sources.values().flatten());
        Self {
            program,
            options,
            sources,
            procs,
            vocabulary,
            attributes: Attributes::new(program),
            module_directives: ModuleDirectives::new(program),
            library_names: if options.mpi { LibraryNames::new(program) } else { LibraryNames::default() },
            changed,
        }
    }

    /// The files that have OpenMP of their own, each with its text once that is switched off.
    pub fn silenced_files(&self) -> Vec<(FileId, Text)> {
        self.sources.values().flatten().filter_map(|it| Some((it.file.id, dormant::silenced(it)?))).collect()
    }

    pub fn print(&'a self, file: &SourceFile) -> Result<Vec<u8>, SourceError> {
        let (roots, headers): (Vec<_>, Vec<_>) =
            self.sources[&file.id].iter().partition(|it| it.file.id == file.id);
        let mut unit = Unit {
            shared: self,
            root: roots[0],
            headers,
            inlined: FxHashSet::default(),
            repeated: FxHashSet::default(),
            runtime_names: BTreeSet::new(),
            support_names: BTreeSet::new(),
            openmp_names: BTreeSet::new(),
            hidden_intrinsics: BTreeSet::new(),
        };
        unit.choose_inlined()?;
        let text = unit.edit(unit.root, unit.all_edits(unit.root))?.finish();
        Ok(text![file.bytes[..unit.root.start], unit.preamble()?, text])
    }
}

impl<'a> Unit<'a> {
    fn choose_inlined(&mut self) -> Result<(), SourceError> {
        let is_fortran = self.root.language().is_fortran();
        for header in self.headers.clone() {
            if self.edit(header, self.procedures(header).collect())?.has_edited()
                || (!is_fortran && self.shared.changed.contains(&header.file.id))
            {
                self.inlined.insert(header.file.id);
            }
        }
        close_over_includers(&mut self.inlined, &self.headers);
        if is_fortran {
            self.repeated = includes::with_fortran_includers(&self.shared.changed, &self.headers);
        }
        Ok(())
    }

    /// The text of each repeated header that a file includes, unless it is inlined at that place anyway.
    fn repeated_in(&mut self, source: &Source) -> Result<Vec<StandIn>, SourceError> {
        let mut texts = Vec::new();
        if self.repeated.is_empty() {
            return Ok(texts);
        }
        for includes::Include { line, target, .. } in includes::fortran_includes(source, &self.headers) {
            let is_first = |at: Span| {
                at.file == source.file.id && source.line(line.start).contains(&(at.start as usize))
            };
            let is_inlined =
                self.inlined.contains(&target.file.id) && target.file.included_at.is_some_and(is_first);
            // It is taken out meanwhile, since a header with a guard may include itself.
            if !is_inlined && self.repeated.remove(&target.file.id) {
                texts.push((line, self.edit(target, self.all_edits(target))?.finish()));
                self.repeated.insert(target.file.id);
            }
        }
        Ok(texts)
    }

    fn procedures(&self, source: &Source) -> impl Iterator<Item = Edit<'a>> + use<'a> {
        let procs = self.shared.procs.get(&source.file.id).map_or(&[][..], Vec::as_slice);
        let between = self
            .shared
            .options
            .openmp
            .then(|| self.shared.attributes.of_file(source, procs, &self.shared.vocabulary));
        let between = between
            .into_iter()
            .flatten()
            .chain(self.shared.module_directives.of_file(source))
            .map(|(at, line)| Edit::Replace(at..at, line));
        between.chain(procs.iter().map(|&(span, proc)| Edit::Procedure(span, proc)))
    }

    fn all_edits(&self, source: &'a Source<'a>) -> Vec<Edit<'a>> {
        let mut edits = self.procedures(source).collect_vec();
        if self.inlined.is_empty() {
            return edits;
        }
        let is_inlined = |header: &Source| self.inlined.contains(&header.file.id);
        let mut inlined_lines = Vec::new();
        for &header in self.headers.iter().filter(|header| is_inlined(header)) {
            if let Some(at) = header.file.included_at.filter(|at| at.file == source.file.id) {
                inlined_lines.push(source.line(at.start as usize));
                edits.push(Edit::Inline(source.settle(at.start)..at.end as usize, header));
            }
        }
        let others = includes::includes(source, &self.headers)
            .into_iter()
            .filter(|it| !inlined_lines.contains(&it.line));
        for include in others {
            if is_inlined(include.target) && pragma_once(include.target).is_some() {
                edits.push(Edit::Replace(include.line, Vec::new()));
            } else if is_inlined(source) && include.is_beside {
                let path = includes::path_from(self.root.file, include.target.file);
                edits.push(Edit::Replace(include.line, text![format!("#include \"{}\"", path.display())]));
            }
        }
        edits.extend(
            pragma_once(source).filter(|_| is_inlined(source)).map(|line| Edit::Replace(line, Vec::new())),
        );
        edits
    }

    fn edit(&mut self, source: &'a Source<'a>, mut edits: Vec<Edit<'a>>) -> Result<Editor<'a>, SourceError> {
        edits.sort_by_key(Edit::start);
        let mut editor = Editor::new(source, self.shared.options.line_markers);
        editor.stand_ins = self.repeated_in(source)?;
        for edit in edits {
            // A header that is included twice holds two procedures in one text, and both are frozen.
            if edit.start() < editor.cursor()
                && !matches!(edit, Edit::Procedure(_, proc) if !proc.flags.frozen)
            {
                continue;
            }
            match edit {
                Edit::Procedure(span, proc) => self.procedure(&mut editor, span, proc)?,
                Edit::Inline(directive, header) => {
                    let text = self.edit(header, self.all_edits(header))?.finish();
                    editor.replace(directive, &text);
                }
                Edit::Replace(line, text) => editor.replace(line, &text),
            }
        }
        Ok(editor)
    }

    fn procedure(&mut self, editor: &mut Editor<'a>, span: Span, proc: &'a Proc) -> Result<(), SourceError> {
        let Units { program, options, vocabulary, .. } = self.shared;
        if (span.end as usize) < editor.cursor() {
            return Err(error_at(program, proc.location, "two procedures have the same text"));
        }
        let names = Names::new(program, proc, self.root.file, vocabulary);
        let attributes = self.shared.attributes.of_procedure(proc, editor.source);
        let mut splicer = Splicer::new(editor, names, options.from_ir);
        splicer.procedure(span, attributes)?;
        let needs = splicer.names.needs.take();
        let names = needs.runtime.keys().filter(|name| !Callee::is_standard(name) || **name == ROWS_APART);
        let (support, runtime): (Vec<Name>, Vec<Name>) = names.partition(|name| Callee::is_support(name));
        self.support_names.extend(support);
        self.runtime_names.extend(runtime);
        self.openmp_names.extend(needs.runtime.keys().filter(|name| name.starts_with(OPENMP_PREFIX)));
        self.hidden_intrinsics.extend(needs.intrinsics.keys());
        Ok(())
    }

    /// What goes above the user's first line, where none of their macros can reach it.
    fn preamble(&self) -> Result<Vec<u8>, SourceError> {
        let mut editor = Editor::new(self.root, false);
        let sources = [self.root].into_iter().chain(self.headers.iter().copied());
        support::print(&mut editor, self.shared.program, &self.support_names, sources.clone());
        if self.shared.options.openmp && sources.clone().any(dormant::asks_preprocessor) {
            editor.replace(self.root.start..self.root.start, b"#undef _OPENMP");
        }
        if self.shared.options.openmp
            && self.shared.vocabulary.has_stubs
            && self.root.language() == Language::C
        {
            for line in stubs::preamble(self.shared.program, &self.shared.vocabulary, &self.openmp_names) {
                editor.replace(self.root.start..self.root.start, line.as_bytes());
            }
        }
        if self.root.language().is_fortran() {
            for line in
                fortran::intrinsics_module(self.root.file, &self.shared.vocabulary, &self.hidden_intrinsics)
            {
                editor.insert(&line, None);
            }
        } else if let Some(clash) = self.runtime_names.iter().find_map(|name| self.first_use(name)) {
            return Err(error_at(
                self.shared.program,
                clash,
                "pcc's runtime library has this name too: rename it",
            ));
        } else if self.runtime_names.iter().any(|name| !Callee::is_standard(name)) {
            editor.insert(b"#include <pcc_runtime.h>", None);
        }
        if self.runtime_names.contains(&ROWS_APART.into()) {
            editor.replace(self.root.start..self.root.start, crate::openmp::ROWS_APART_SOURCE);
        }
        if self.root.language() == Language::C {
            let Units { program, library_names, vocabulary, .. } = self.shared;
            let follows_support =
                |file| !self.support_names.is_empty() && sources.clone().any(|it| it.file.id == file);
            let roots = c::roots::without_errno(program, self.root.file, |name| vocabulary.has(name));
            let lines = text![roots.unwrap_or_default(), library_names.renamings(follows_support)];
            if !lines.is_empty() {
                editor.replace(self.root.start..self.root.start, &lines);
            }
        }
        Ok(editor.finish_early())
    }

    fn first_use(&self, name: &str) -> Option<Location> {
        let sources = [self.root].into_iter().chain(self.headers.iter().copied());
        sources.filter(|_| self.shared.vocabulary.has(name)).find_map(|source| {
            let (at, _) = crate::text::words(&source.mask).find(|&(_, word)| word == name.as_bytes())?;
            Some(Location {
                file: source.file.id,
                line: source.line_number(at),
                column: source.column(at) as u32 + 1,
            })
        })
    }
}

impl Edit<'_> {
    fn start(&self) -> usize {
        match self {
            Self::Procedure(span, _) => span.start as usize,
            Self::Inline(range, _) | Self::Replace(range, _) => range.start,
        }
    }
}
