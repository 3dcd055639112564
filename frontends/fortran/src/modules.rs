//! The modules that each file defines and uses, and the order that they put the files in.

use crate::Options;
use crate::sources::Sources;
use itertools::Itertools;
use pcc_dialects::ir::SourceError;
use pcc_flang::{INTRINSIC_MODULES, Kind, MODULE_ENDING, Node, Tree};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// A submodule is named `ancestor@name`, like gfortran's file for it.
#[derive(Default)]
pub struct Modules {
    pub provides: Vec<String>,
    /// Each with the place that first names it, as an error that lacks its message.
    requires: Vec<(String, SourceError)>,
}

impl Modules {
    pub fn of(tree: &Tree, sources: &Sources) -> Self {
        let word = |name: Node| String::from_utf8_lossy(name.text()).into_owned();
        let mut modules = Self::default();
        let mut used = Vec::new();
        for unit in tree.root().children() {
            let header = || unit.child(0).child(0);
            match unit.kind() {
                Kind::Module => modules.provides.push(word(header().child(0))),
                Kind::Submodule => {
                    let [ancestor, parent] = header().child(0).members();
                    let qualified = |name| format!("{}@{}", word(ancestor), word(name));
                    modules.provides.push(qualified(header().child(1)));
                    used.push((parent.present().map_or(word(ancestor), qualified), ancestor));
                }
                _ => {}
            }
            for [name, is_intrinsic] in unit.all(Kind::UseStmt).map(Node::members) {
                used.extend((is_intrinsic.value() == Some(0)).then(|| (word(name), name)));
            }
        }
        let used = used.into_iter().filter(|(name, _)| !modules.provides.contains(name));
        let used = used.unique_by(|(name, _)| name.clone());
        modules.requires = used.map(|(name, at)| (name, sources.error_at(at))).collect();
        modules
    }

    pub fn required_from_others(&self) -> Vec<String> {
        self.requires.iter().map(|(name, _)| name).filter(|name| !is_intrinsic(name)).cloned().collect()
    }
}

const MISSING: &str = "is in none of the input files: add the file that defines it";

/// Whether an error only says that the file which defines a module has not been read.
pub fn lacks_module(error: &SourceError) -> bool {
    error.message.ends_with(MISSING)
}

fn is_intrinsic(module: &str) -> bool {
    INTRINSIC_MODULES.iter().any(|(name, _)| *name == module)
}

/// The files' indices, each after those whose modules it uses.
pub fn compile_order(files: &[&Modules], folder: &ModuleFolder) -> Result<Vec<usize>, Vec<SourceError>> {
    let providers =
        files.iter().enumerate().flat_map(|(at, file)| file.provides.iter().map(move |it| (&**it, at)));
    let mut sorter = Sorter {
        files,
        folder,
        providers: providers.collect(),
        states: vec![State::Unseen; files.len()],
        order: Vec::new(),
        errors: Vec::new(),
    };
    (0..files.len()).for_each(|file| sorter.visit(file));
    if sorter.errors.is_empty() { Ok(sorter.order) } else { Err(sorter.errors) }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    Open,
    Placed,
}

struct Sorter<'a> {
    files: &'a [&'a Modules],
    folder: &'a ModuleFolder,
    providers: FxHashMap<&'a str, usize>,
    states: Vec<State>,
    order: Vec<usize>,
    errors: Vec<SourceError>,
}

impl Sorter<'_> {
    fn visit(&mut self, file: usize) {
        if self.states[file] != State::Unseen {
            return;
        }
        self.states[file] = State::Open;
        for (module, place) in &self.files[file].requires {
            let mut fault = |why| {
                self.errors.push(SourceError { message: format!("module `{module}` {why}"), ..place.clone() })
            };
            match self.providers.get(&**module) {
                Some(&other) if self.states[other] == State::Open => {
                    fault("is in a file that needs this one compiled first")
                }
                Some(&other) => self.visit(other),
                None if is_intrinsic(module) || self.folder.has(module) => {}
                None => fault(MISSING),
            }
        }
        self.states[file] = State::Placed;
        self.order.push(file);
    }
}

/// The ending of module files that outlast a run, which sets them apart from gfortran's.
const KEPT_ENDING: &str = ".pcc.mod";

/// A temporary home for module files, so that gfortran's are never read or replaced.
pub struct ModuleFolder {
    temporary: tempfile::TempDir,
    lasting: Option<PathBuf>,
}

impl ModuleFolder {
    pub fn new(options: &Options) -> io::Result<Self> {
        let folder = Self { temporary: tempfile::tempdir()?, lasting: options.modules.clone() };
        [folder.own(), folder.intrinsic(), folder.backend()].iter().try_for_each(fs::create_dir)?;
        for (name, bytes) in INTRINSIC_MODULES {
            fs::write(folder.intrinsic().join(format!("{name}{MODULE_ENDING}")), bytes)?;
        }
        let included = options.flags.iter().filter_map(|flag| flag.strip_prefix("-I")).map(Path::new);
        let searched = [Path::new(".")].into_iter().chain(included).chain(folder.lasting.as_deref());
        // The folder that is searched first is copied last.
        searched.rev().try_for_each(|earlier| folder.take_from(earlier))?;
        Ok(folder)
    }

    fn take_from(&self, earlier: &Path) -> io::Result<()> {
        for entry in fs::read_dir(earlier).into_iter().flatten().flatten() {
            if let Some(module) = entry.file_name().to_string_lossy().strip_suffix(KEPT_ENDING) {
                fs::copy(entry.path(), self.file(module))?;
            }
        }
        Ok(())
    }

    /// Saves a module for later runs, if that is asked for. They may be reading the old file meanwhile.
    pub fn keep(&self, module: &str) -> io::Result<()> {
        let Some(lasting) = &self.lasting else { return Ok(()) };
        let draft = tempfile::NamedTempFile::new_in(lasting)?;
        fs::copy(self.file(module), &draft)?;
        draft.persist(lasting.join(format!("{module}{KEPT_ENDING}")))?;
        Ok(())
    }

    pub fn has(&self, module: &str) -> bool {
        self.file(module).exists()
    }

    fn file(&self, module: &str) -> PathBuf {
        self.own().join(format!("{}{MODULE_ENDING}", module.replace('@', "-")))
    }

    pub fn own(&self) -> PathBuf {
        self.temporary.path().join("own")
    }

    pub fn intrinsic(&self) -> PathBuf {
        self.temporary.path().join("intrinsic")
    }

    pub fn backend(&self) -> PathBuf {
        self.temporary.path().join("backend")
    }
}
