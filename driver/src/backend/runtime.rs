//! The runtime library, which pcc carries inside itself.
//!
//! Its MPI shim and its Fortran module must be compiled by the user's own compilers. That is done once, into
//! the user's cache folder, under a key of all that the result depends on.

use super::Rest;
use crate::cli::flags;
use crate::tool::{self, Tool};
use crate::{files, threads};
use anyhow::{Context, Result};
use itertools::Itertools;
use pcc_dialects::ir::{ProcId, Program, VarId};
use pcc_printer::LibraryNames;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

const CORE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/pcc_runtime.o"));
const HEADER: &str = include_str!("../../../runtime/include/pcc_runtime.h");
pub(super) const SHIM: &str = include_str!("../../../runtime/include/pcc_mpi.c");
const MODULE: &str = include_str!("../../../runtime/include/pcc_runtime.f90");
const PUBLIC_HEADER: &str = include_str!("../../../runtime/include/pcc.h");
const PUBLIC_MODULE: &str = include_str!("../../../runtime/include/pcc.f90");
const WRAPPED: &str = include_str!("../../../runtime/include/wrapped.txt");
const START_ALONE: &str = include_str!("start_alone.c");

/// The flags under which a Fortran module's callers and the module must agree.
const INTERFACE_FLAGS: &str = "-fdefault-* -freal-* -finteger-* -ff2c -fpack-derived";

pub struct Runtime {
    /// Holds the header and the objects that every program needs.
    common: PathBuf,
    /// Holds the Fortran module and its archive.
    fortran: Option<PathBuf>,
}

impl Runtime {
    /// `fortran_flags` are those of the program's Fortran units, if it has any.
    pub fn prepare(fortran_flags: Option<&[String]>) -> Result<Self> {
        let (common, fortran) = threads::both(prepare_common, || fortran_flags.map(prepare_fortran));
        Ok(Self { common: common?, fortran: fortran.transpose()? })
    }

    pub fn include_flags(&self) -> Vec<String> {
        let folders = [self.common.join("include")].into_iter().chain(self.fortran.clone());
        folders.map(|folder| format!("-I{}", folder.display())).collect()
    }

    /// What goes after the program's own objects. A library function that the program defines for itself, under
    /// that very name, is not intercepted.
    pub fn link_flags(&self, program: &Program, rest: &Rest) -> Vec<String> {
        self.link_flags_with(program, rest, self.common.join("pcc_mpi.o"))
    }

    /// The same, with another build of the MPI shim.
    pub fn link_flags_with(&self, program: &Program, rest: &Rest, shim: PathBuf) -> Vec<String> {
        let renamed =
            if super::may_rename(program, rest) { LibraryNames::new(program) } else { Default::default() };
        let is_defined = |name: &str| {
            program.procs.contains_key(&ProcId::new(name))
                || program.vars.get(&VarId::new(name)).is_some_and(|var| !var.flags.external)
        };
        let wrap = |name| match is_defined(name) && !renamed.is_renamed(name) {
            true => format!("--defsym=__real_{name}={name}"),
            false => format!("--wrap={name}"),
        };
        let wrapped = WRAPPED.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
        let fortran = self.fortran.iter().map(|folder| folder.join("libpcc_fortran.a"));
        let objects = fortran.chain([shim, self.common.join("pcc_core.o")]);
        let mut flags = objects.map(|path| path.display().to_string()).collect_vec();
        flags.push(format!("-Wl,{}", wrapped.map(wrap).join(",")));
        flags.extend(["-lpthread", "-ldl", "-lm"].map(String::from));
        flags
    }

    /// An object that lets rank 0 alone run a serial program.
    pub fn start_alone(&self) -> String {
        self.common.join("start_alone.o").display().to_string()
    }
}

/// Whether a symbol belongs to the environment for hand-written code.
pub fn is_public(symbol: &str) -> bool {
    ["__pcc_MOD_", "pcc_fortran_"].iter().any(|prefix| symbol.starts_with(prefix))
        || (symbol.starts_with("pcc_") && PUBLIC_HEADER.contains(&format!(" {symbol}(")))
}

fn prepare_common() -> Result<PathBuf> {
    let key = (env!("PCC_RUNTIME_HASH"), HEADER, PUBLIC_HEADER, SHIM, START_ALONE, identity(Tool::MpiCc)?);
    cached(key, |folder| {
        files::write_scratch(&folder.join("pcc_core.o"), CORE)?;
        // The debug information of Rust's library would be most of every executable.
        tool::run(Tool::Objcopy.command()?.current_dir(folder).args(["--strip-debug", "pcc_core.o"]))?
            .show()?;
        files::write_scratch(&folder.join("include/pcc_runtime.h"), HEADER.as_bytes())?;
        files::write_scratch(&folder.join("include/pcc.h"), PUBLIC_HEADER.as_bytes())?;
        for (name, text) in [("pcc_mpi.c", SHIM), ("start_alone.c", START_ALONE)] {
            compile(Tool::MpiCc.command()?.arg("-Iinclude"), folder, name, text)?;
        }
        Ok(())
    })
}

fn prepare_fortran(unit_flags: &[String]) -> Result<PathBuf> {
    let flags = unit_flags.iter().filter(|flag| flags::matches(flag, INTERFACE_FLAGS)).collect_vec();
    cached((MODULE, PUBLIC_MODULE, &flags, identity(Tool::Fc)?), |folder| {
        compile(Tool::Fc.command()?.args(&flags), folder, "pcc_runtime.f90", MODULE)?;
        compile(Tool::Fc.command()?.args(&flags), folder, "pcc.f90", PUBLIC_MODULE)?;
        // As an archive it does no harm in the link of a C program.
        let archive = ["rcs", "libpcc_fortran.a", "pcc_runtime.o", "pcc.o"];
        tool::run(Tool::Ar.command()?.current_dir(folder).args(archive))?.show()
    })
}

pub(super) fn compile(compiler: &mut Command, folder: &Path, name: &str, text: &str) -> Result<()> {
    files::write_scratch(&folder.join(name), text.as_bytes())?;
    tool::run(compiler.current_dir(folder).args(["-O2", "-fPIC", "-w", "-c", name]))?.show()
}

/// What tells one installation of a compiler from another, found without the cost of running it.
fn identity(tool: Tool) -> Result<impl Hash> {
    let path = tool.path()?;
    let metadata = path.metadata()?;
    let wrapped_compiler = ["OMPI_CC", "MPICH_CC", "I_MPI_CC", "LOADEDMODULES"].map(std::env::var_os);
    Ok((path.canonicalize()?, std::fs::read_link(&path).ok(), path, metadata.modified()?, wrapped_compiler))
}

/// The folder that `fill` makes for this key. It takes its name only when it is complete, so that runs side
/// by side see all of it or nothing.
fn cached(key: impl Hash, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    let name = format!("{:016x}", hasher.finish());
    let cache = cache_folder();
    if let Some(entry) = cache.as_ref().map(|cache| cache.join(&name)).filter(|entry| entry.is_dir()) {
        return Ok(entry);
    }
    let draft = match cache.and_then(|cache| tempfile::tempdir_in(cache).ok()) {
        Some(draft) => draft,
        None => tempfile::tempdir_in(files::scratch_folder()?)?,
    };
    fill(draft.path())?;
    let entry = draft.path().with_file_name(name);
    match std::fs::rename(draft.path(), &entry) {
        Err(error) if !entry.is_dir() => Err(error).context(format!("cannot write {}", entry.display())),
        _ => Ok(entry),
    }
}

/// `None` if the user has none, or it cannot be made.
pub fn cache_folder() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let usual =
        || Some(variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")))?.join("pcc"));
    let folder = std::path::absolute(variable("PCC_CACHE").or_else(usual)?).ok()?;
    std::fs::create_dir_all(&folder).ok().map(|()| folder)
}
