//! Builds an executable from a module alone, with the user's compilers.

mod mirror;
mod reread;
pub mod runtime;
pub mod serial;
pub mod simulation;
mod unit;

use crate::error::{self, Fault};
use crate::tool::{self, Tool};
use crate::units::units;
use crate::{files, progress, threads};
use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use pcc_dialects::ir::{FileId, Program, SourceFile};
pub use reread::reread;
use runtime::Runtime;
use std::collections::HashSet;
use std::path::PathBuf;
use unit::Unit;
pub use unit::{generated_code_flags, scalar_math_flags};

/// How the program stands towards MPI.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Launch {
    /// It knows nothing of MPI.
    Serial,
    /// Its code calls the runtime.
    Parallel,
    /// Its code calls MPI, and not the runtime.
    Plain,
    /// Its code is serial, and the runtime lets rank 0 alone run it.
    RootAlone,
}

/// The part of a link that has no IR.
#[derive(Debug, Default)]
pub struct Rest {
    /// Inputs and flags for the linker, in the user's order.
    pub words: Vec<String>,
    /// Whether it holds objects, as opposed to shared libraries and flags only.
    pub has_objects: bool,
    pub needs_fortran_library: bool,
    /// How an object without IR reaches into the program, unseen by any analysis.
    pub intrusion: Option<String>,
}

/// The flag that turns OpenMP on.
pub const OPENMP: &str = "-fopenmp";

/// The text to compile for each unit.
pub type Printed = Vec<(FileId, Vec<u8>)>;

/// Whether all code that can refer to the program's names is printed. An object without IR may refer to any.
pub fn may_rename(program: &Program, rest: &Rest) -> bool {
    program.main().is_some() && !rest.has_objects
}

/// Compiles and links printed units, and returns the path of a temporary executable.
/// `shows_warnings` is false where `-c` has shown them before.
pub fn build(
    program: &Program,
    printed: &Printed,
    rest: &Rest,
    launch: Launch,
    shows_warnings: bool,
) -> Result<PathBuf> {
    let fortran = units(program).find(|unit| unit.language.is_fortran());
    let runtime = matches!(launch, Launch::Parallel | Launch::RootAlone)
        .then(|| Runtime::prepare(fortran.map(|it| &it.build.flags[..])));
    let runtime = runtime.transpose()?;
    let called = runtime.as_ref().filter(|_| launch == Launch::Parallel);
    let objects = compile_generated(program, printed, called, shows_warnings)?;
    let mut extra = runtime.as_ref().map(|runtime| runtime.link_flags(program, rest)).unwrap_or_default();
    if let Some(runtime) = runtime.filter(|_| launch == Launch::RootAlone) {
        extra.insert(0, runtime.start_alone());
    }
    link(
        &objects,
        rest,
        (launch != Launch::Serial).then_some(&extra),
        fortran.is_some(),
        program.has_threads(),
    )
}

fn compile_generated(
    program: &Program,
    printed: &Printed,
    called: Option<&Runtime>,
    shows_warnings: bool,
) -> Result<Vec<PathBuf>> {
    let mut units = Unit::all(program, printed.iter().map(|(id, text)| (*id, &text[..])));
    let has_threads = program.has_threads();
    let flags = || program.vars.values().map(|it| it.flags);
    let owns_thread_storage =
        flags().any(|it| it.per_thread) && !flags().any(|it| it.volatile && it.external);
    units
        .iter_mut()
        .for_each(|unit| (unit.has_threads, unit.owns_thread_storage) = (has_threads, owns_thread_storage));
    match compile(&units, called)? {
        Compiled { objects: Some(objects), messages } => {
            error::write_stderr(if shows_warnings { &messages } else { "" });
            Ok(objects)
        }
        Compiled { messages, .. } => {
            // If the user's own text is at fault, this says so.
            compile_originals(&[program])?;
            bail!(Fault(format!("the back-end compiler rejects the generated source:\n{messages}")));
        }
    }
}

/// Builds the units as the user wrote them, with the plain compilers.
pub fn build_original(program: &Program, rest: &Rest) -> Result<PathBuf> {
    let has_fortran = units(program).any(|unit| unit.language.is_fortran());
    link(&compile_originals(&[program])?, rest, None, has_fortran, false)
}

/// Compiles the units as the user wrote them, into temporary objects.
pub fn compile_originals(programs: &[&Program]) -> Result<Vec<PathBuf>> {
    let originals = |program| Unit::all(program, units(program).map(|unit| (unit.id, &unit.bytes[..])));
    let Compiled { objects, messages } =
        compile(&programs.iter().copied().flat_map(originals).collect_vec(), None)?;
    Ok(objects.ok_or(error::Rendered(messages))?)
}

struct Compiled {
    /// `None` if the compiler has rejected a unit.
    objects: Option<Vec<PathBuf>>,
    messages: String,
}

fn compile(units: &[Unit], runtime: Option<&Runtime>) -> Result<Compiled> {
    progress::stage("Compiling", units.len());
    let modules = files::scratch_folder()?;
    let (mut objects, mut messages) = (vec![PathBuf::new(); units.len()], String::new());
    for wave in module_order(&units.iter().map(|unit| unit.file).collect_vec())? {
        let results = threads::map(&wave, |&index| units[index].compile(&modules, runtime));
        for (index, result) in wave.into_iter().zip(results) {
            let (object, finished) = result?;
            messages += &finished.messages;
            if !finished.succeeded {
                return Ok(Compiled { objects: None, messages });
            }
            objects[index] = object;
        }
    }
    Ok(Compiled { objects: Some(objects), messages })
}

/// Groups the units, by index, into waves that use only the Fortran modules of earlier waves. The largest
/// come first in each, so that the cores finish together.
fn module_order(units: &[&SourceFile]) -> Result<Vec<Vec<usize>>> {
    let mut waiting = (0..units.len()).sorted_by_key(|&it| usize::MAX - units[it].bytes.len()).collect_vec();
    let mut waves = Vec::new();
    while !waiting.is_empty() {
        let missing: HashSet<_> = waiting.iter().flat_map(|&it| &units[it].build.provides).collect();
        let is_ready = |index: &mut usize| {
            let build = &units[*index].build;
            build.requires.iter().all(|module| !missing.contains(module) || build.provides.contains(module))
        };
        let wave = waiting.extract_if(.., is_ready).collect_vec();
        let stuck = || waiting.iter().map(|&it| &units[it].path).join(", ");
        ensure!(
            !wave.is_empty(),
            "the Fortran modules of these files use each other in a cycle: {}",
            stuck()
        );
        waves.push(wave);
    }
    Ok(waves)
}

/// With `runtime_flags`, even if there are none, the program uses MPI.
fn link(
    objects: &[PathBuf],
    rest: &Rest,
    runtime_flags: Option<&[String]>,
    has_fortran: bool,
    has_threads: bool,
) -> Result<PathBuf> {
    let linker = match (runtime_flags.is_none(), has_fortran || rest.needs_fortran_library) {
        (true, false) => Tool::Cc,
        (true, true) => Tool::Fc,
        (false, false) => Tool::MpiCc,
        (false, true) => Tool::MpiFc,
    };
    progress::stage("Linking", 1);
    let executable = files::scratch_folder()?.join("a.out");
    let mut command = linker.command()?;
    command
        .args(objects)
        .args(&rest.words)
        .args(runtime_flags.unwrap_or_default())
        .args(has_threads.then_some(OPENMP))
        .arg("-o")
        .arg(&executable);
    let mut finished = tool::run(&mut command)?;
    for folder in objects.iter().filter_map(|object| object.parent()) {
        finished.messages = finished.messages.replace(&format!("{}/", folder.display()), "");
    }
    finished.show()?;
    Ok(executable)
}

#[cfg(test)]
mod tests {
    use super::*;
    use pcc_dialects::ir::{Build, Language};

    fn unit(name: &str, requires: &[&str]) -> SourceFile {
        let requires = requires.iter().map(|it| it.to_string()).collect();
        let build = Build { provides: vec![name.into()], requires, ..Build::default() };
        let (id, language) = (FileId::new(name), Language::FreeFortran);
        SourceFile {
            id,
            path: name.into(),
            language,
            bytes: "".into(),
            included_at: None,
            build,
            directives: Default::default(),
        }
    }

    #[test]
    fn independent_units_share_a_wave() {
        let units = [unit("main", &["a", "b"]), unit("a", &["iso_c_binding"]), unit("b", &["b"])];
        assert_eq!(module_order(&units.each_ref()).unwrap(), [vec![1, 2], vec![0]]);
    }

    #[test]
    fn a_cycle_is_an_error() {
        let error = module_order(&[&unit("a", &["b"]), &unit("b", &["a"])]).unwrap_err();
        assert!(error.to_string().ends_with("in a cycle: a, b"));
    }
}
