//! Compiles one unit of a module.

use super::mirror::Mirror;
use super::runtime::Runtime;
use crate::cli::flags::{self, STRICT};
use crate::tool::{self, Finished, Tool};
use crate::units::unit_of;
use crate::{files, progress};
use anyhow::Result;
use itertools::Itertools;
use pcc_dialects::ir::{FileId, Language, Program, SUPPORT_MODULE, SourceFile};
use std::path::{Path, PathBuf};

pub struct Unit<'a> {
    pub file: &'a SourceFile,
    /// Whether the program is built with OpenMP.
    pub has_threads: bool,
    /// Whether it has `threadprivate` variables, and names no library's thread-local ones.
    pub owns_thread_storage: bool,
    /// The path and the text of each file that it includes, and lastly its own.
    sources: Vec<(&'a str, &'a [u8])>,
}

impl<'a> Unit<'a> {
    /// Joins each unit's text with the files that the unit includes.
    pub fn all(program: &'a Program, texts: impl Iterator<Item = (FileId, &'a [u8])>) -> Vec<Self> {
        let included = program.files.values().filter(|file| file.included_at.is_some());
        let mut included =
            included.map(|it| (unit_of(program, it).id, (&it.path[..], &it.bytes[..]))).into_group_map();
        let unit = |(id, text)| {
            let file: &SourceFile = &program[id];
            let mut sources = included.remove(&id).unwrap_or_default();
            sources.push((&file.path, text));
            Self { file, has_threads: false, owns_thread_storage: false, sources }
        };
        texts.map(unit).collect()
    }

    pub(super) fn mirror(&self) -> Result<Mirror<'a>> {
        Mirror::new(&self.file.build.directory, &self.sources)
    }

    /// Returns the path of the object. Fortran modules are written to `modules`, and found there.
    pub fn compile(&self, modules: &Path, runtime: Option<&Runtime>) -> Result<(PathBuf, Finished)> {
        let SourceFile { path, language, build, .. } = self.file;
        progress::step(path);
        let mirror = self.mirror()?;
        let name = Path::new(path).file_stem().unwrap_or_default();
        let object = files::scratch_folder()?.join(format!("{}.o", name.display()));

        let calls_mpi = build.provides.iter().chain(&build.requires).any(|it| it == SUPPORT_MODULE);
        let wrapper = if language.is_fortran() { Tool::MpiFc } else { Tool::MpiCc };
        let mut command = if calls_mpi { wrapper } else { Tool::compiler(*language) }.command()?;
        command.current_dir(mirror.working_folder()).env("PWD", mirror.working_folder());
        let mut flags = mirror.redirect(&build.flags);
        if runtime.is_some() || calls_mpi || self.has_threads {
            flags.retain(|flag| !flags::matches(flag, "-Werror* -pedantic* -Wpedantic -std=f*"));
            command.args(self.has_threads.then_some(super::OPENMP));
            // With the default model, gcc 12 can address such a variable in a way that the linker rejects.
            command.args(self.owns_thread_storage.then_some("-ftls-model=local-exec"));
        }
        if runtime.is_some() || calls_mpi {
            command
                .args(runtime.into_iter().flat_map(Runtime::include_flags))
                .args(generated_code_flags(*language));
            // An excerpt would come from the generated file, at the user's line number.
            command.args(language.is_fortran().then_some("-fno-diagnostics-show-caret"));
        }
        // The real folders come last, for the modules of objects without IR and headers that are not held.
        let folder = Path::new(&build.directory);
        let search = if language.is_fortran() { "-I" } else { "-idirafter" };
        let real = [folder.join(path).with_file_name(""), folder.to_owned()];
        flags.extend(real.iter().filter(|it| it.is_dir()).map(|it| format!("{search}{}", it.display())));
        if language.is_fortran() {
            // Recording the switches would put a temporary path into the debug information.
            command.arg("-I").arg(modules).arg("-J").arg(modules).arg("-gno-record-gcc-switches");
            if build.flags.ends_with(&STRICT.map(String::from)) {
                flags.extend(scalar_math_flags()?);
            }
        }
        command.args(flags).args(flags::naming_language(path));
        command.arg("-c").arg(mirror.name_of(path)).arg("-o").arg(&object);
        let mut finished = tool::run(&mut command)?;
        finished.messages = mirror.restore_paths(&finished.messages);
        Ok((object, finished))
    }
}

/// Zero-fills uninitialised locals, on which ranks could otherwise diverge. Large Fortran arrays stay static.
pub fn generated_code_flags(language: Language) -> &'static [&'static str] {
    if language.is_fortran() { &["-finit-local-zero"] } else { &["-ftrivial-auto-var-init=zero"] }
}

/// Keeps gfortran from vector versions of libm, whose results depend on where a loop's block starts. It
/// learns of them from a header that only `-nostdinc` turns off, along with its own modules.
pub fn scalar_math_flags() -> Result<[String; 2]> {
    let modules = Tool::Fc.ask("-print-file-name=finclude")?;
    Ok(["-nostdinc".into(), format!("-fintrinsic-modules-path={modules}")])
}
