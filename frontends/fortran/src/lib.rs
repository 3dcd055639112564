//! Fortran source to the loop dialect.
//!
//! Flang parses each file and resolves its names and types; [`lower`] turns the result into IR. The program
//! that counts is the one that the back-end compiler sees, so its flags, macros and judgement prevail.

mod backend;
mod dialect;
mod directive_lines;
mod lower;
mod modules;
mod sources;

pub use modules::lacks_module;

use dialect::Dialect;
use modules::{ModuleFolder, Modules};
use pcc_dialects::ir::{Build, Program, SourceError};
use pcc_flang::{Kind, Node, Position, Tree, Unit};
use rustc_hash::FxHashSet;
use sources::Sources;
use std::path::{Path, PathBuf};

/// Flang's parser and the lowering recurse on the depth of expressions and constructs.
const STACK_BYTES: usize = 1 << 30;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The back-end compiler, which is asked for its predefined macros and about its extensions.
    pub compiler: String,
    /// In gfortran's style, one word each.
    pub flags: Vec<String>,
    /// For separate compilation, the folder that keeps each module's description as `NAME.pcc.mod`. Those
    /// of earlier runs are looked for there and in the `-I` folders.
    pub modules: Option<PathBuf>,
    /// Is told the path of each file as its turn comes.
    pub announce: Option<fn(&str)>,
}

/// Reads all the Fortran units of a program, in any order, and returns them in that order.
pub fn parse(paths: &[PathBuf], options: &Options) -> Result<Vec<Program>, Vec<SourceError>> {
    let Some(first) = paths.first() else { return Ok(Vec::new()) };
    std::thread::scope(|scope| {
        let reader = std::thread::Builder::new().stack_size(STACK_BYTES);
        let reader = reader.spawn_scoped(scope, || read_all(paths, options));
        let reader =
            reader.map_err(|why| vec![error_in(first, format!("cannot start to read it: {why}"))])?;
        reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// A file that has been parsed, and waits for the modules that it uses.
struct Parsed {
    unit: Unit,
    dialect: Dialect,
    modules: Modules,
}

fn read_all(paths: &[PathBuf], options: &Options) -> Result<Vec<Program>, Vec<SourceError>> {
    let mut backend = backend::Backend::new(options);
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    for path in paths {
        match read_syntax(path, options, &mut backend) {
            Ok(file) => files.push(Some(file)),
            Err(found) => errors.extend(found),
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    let unwritable = |why| vec![error_in(&paths[0], format!("cannot write module files: {why}"))];
    let folder = ModuleFolder::new(options).map_err(unwritable)?;
    let uses: Vec<_> = files.iter().flatten().map(|file| &file.modules).collect();
    let order = modules::compile_order(&uses, &folder)?;

    let mut programs = vec![Program::default(); paths.len()];
    let mut called_implicitly = FxHashSet::default();
    for index in order {
        options.announce.inspect(|announce| announce(&paths[index].to_string_lossy()));
        let Parsed { mut unit, dialect, modules } = files[index].take().expect("each file comes once");
        unit.analyze(&folder.own(), &folder.intrinsic());
        let tree = unit.tree();
        let sources = Sources::read(&tree, &dialect)?;
        backend.follow(&paths[index], &dialect);
        let errors = sources.errors();
        let is_valid =
            errors.is_empty() || (can_be_lowered(&tree) && backend.accepts_last(&folder.backend()));
        if !is_valid {
            return Err(errors);
        }
        let build = Build {
            line_length: dialect.line_length,
            preprocessed: dialect.preprocessed,
            requires: modules.required_from_others(),
            provides: modules.provides.clone(),
            ..Build::default()
        };
        programs[index] = lower::unit(&tree, &dialect, &sources, &mut called_implicitly);
        programs[index].files = sources.into_files(build);
        backend.drop_skipped_directives(&mut programs[index], &dialect);
        let may_be_used = paths.len() > 1 || options.modules.is_some();
        if !errors.is_empty() && !modules.provides.is_empty() && may_be_used {
            unit.write_modules();
            if !modules.provides.iter().all(|module| folder.has(module)) {
                return Err(errors);
            }
        }
        modules.provides.iter().try_for_each(|module| folder.keep(module)).map_err(unwritable)?;
    }
    for proc in programs.iter_mut().flat_map(|program| program.procs.values_mut()) {
        proc.flags.called_implicitly = called_implicitly.contains(&proc.id);
    }
    Ok(programs)
}

/// Whether a tree with errors still tells truly what each name stands for, and what it shares storage with.
fn can_be_lowered(tree: &Tree) -> bool {
    let line = |at: Position| (at.file, at.line);
    let has_error = |statement: Node| {
        let lines = statement.source().into_iter().flatten().filter_map(|at| tree.locate(at)).map(line);
        let lines: FxHashSet<_> = lines.collect();
        tree.tables.errors.iter().any(|error| error.at.is_none_or(|at| lines.contains(&line(at))))
    };
    let binds_names = |statement: &Node| {
        let kind = statement.child(0).kind();
        matches!(kind, Kind::UseStmt | Kind::SubmoduleStmt | Kind::CommonStmt | Kind::EquivalenceStmt)
    };
    let is_resolved = tree.scopes().next().is_some();
    is_resolved && !tree.root().all(Kind::Statement).filter(binds_names).any(has_error)
}

fn read_syntax(
    path: &Path,
    options: &Options,
    backend: &mut backend::Backend,
) -> Result<Parsed, Vec<SourceError>> {
    let in_file = |message| vec![error_in(path, message)];
    let dialect = Dialect::of(path, &options.flags).map_err(in_file)?;
    std::fs::File::open(path).map_err(|why| in_file(format!("cannot read it: {why}")))?;
    let macros = if dialect.preprocessed { backend.macros().map_err(in_file)? } else { Vec::new() };
    let mut unit = Unit::parse(&dialect.settings(path, macros).map_err(in_file)?);
    let tree = unit.tree();
    let sources = Sources::read(&tree, &dialect)?;
    if !tree.tables.errors.is_empty() {
        return Err(sources.errors());
    }
    sources.check_directives()?;
    let modules = Modules::of(&tree, &sources);
    Ok(Parsed { unit, dialect, modules })
}

/// A fault that is at no one place in its file.
fn error_in(path: &Path, message: String) -> SourceError {
    SourceError { path: path.display().to_string(), line: 0, column: 0, message }
}
