//! Sorts objects and archives into those whose IR joins the program, and the rest.
//!
//! Only the linker knows for certain which members of an archive a link takes. So pcc asks it: it links the
//! serial objects once, and reads the IR that has collected in the result.

use super::object::{self, Contents};
use crate::backend::{self, Rest, serial};
use crate::cli::flags::{self, Role};
use crate::cli::{CommandLine, Input, InputKind, Word};
use crate::files;
use crate::tool::{self, Tool};
use anyhow::{Context, Result};
use pcc_dialects::ir::Program;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The name and the text of a unit's IR.
type Carried = (String, Vec<u8>);

/// A word of the link, with the objects that it stands for.
struct Item {
    word: String,
    objects: Vec<Contents>,
    is_archive: bool,
}

impl Item {
    fn is_all_ir(&self) -> bool {
        !self.objects.is_empty() && self.objects.iter().all(|object| !object.ir.is_empty())
    }
}

/// `programs` are the units that came as source or MLIR.
pub fn resolve(line: &CommandLine, programs: &[&[Program]]) -> Result<(Vec<Carried>, Rest)> {
    let items =
        line.words.iter().filter_map(|word| item(word, line).transpose()).collect::<Result<Vec<_>>>()?;
    let words = items.iter().filter(|item| !item.is_all_ir()).map(|item| item.word.clone()).collect();
    let mut rest = Rest { words, ..Rest::default() };
    let objects = || items.iter().flat_map(|item| &item.objects);
    let name_of =
        |text: &Vec<u8>| objects().find(|it| it.ir.contains(text)).map_or("a library", |it| &it.name);
    if items.iter().all(|item| item.objects.is_empty() || (item.is_all_ir() && !item.is_archive)) {
        let carried = objects().flat_map(|it| it.ir.iter().map(|text| (it.name.clone(), text.clone())));
        return Ok((carried.collect(), rest));
    }

    let serial = backend::compile_originals(&programs.iter().copied().flatten().collect::<Vec<_>>())?;
    let linked = trial_link(&serial, &items)?;
    let is_taken =
        |item: &Item, object: &Contents| !item.is_archive || !object.defines.is_disjoint(&linked.defines);
    let taken = items.iter().flat_map(|item| item.objects.iter().filter(|object| is_taken(item, object)));
    let (foreign, ours): (Vec<_>, Vec<_>) = taken.partition(|object| object.ir.is_empty());

    let mut defined: BTreeSet<_> = ours.iter().flat_map(|object| object.defines.clone()).collect();
    for path in &serial {
        defined.extend(read_object(path)?.defines);
    }
    rest.has_objects = !foreign.is_empty();
    rest.needs_fortran_library =
        foreign.iter().flat_map(|it| &it.uses).any(|it| it.starts_with("_gfortran_"));
    rest.intrusion = foreign.iter().find_map(|object| intrusion(object, &defined));
    Ok((linked.ir.iter().map(|text| (name_of(text).to_owned(), text.clone())).collect(), rest))
}

fn intrusion(foreign: &Contents, defined: &BTreeSet<String>) -> Option<String> {
    let name = &foreign.name;
    if foreign.defines.contains("main") && !defined.contains("main") {
        return Some(format!("{name} holds the main program, and has no IR"));
    }
    // Objects made with -flto keep their symbols where only the compiler can read them.
    if foreign.defines.contains("__gnu_lto_slim") {
        return Some(format!("{name} may call into the program, and has no IR"));
    }
    let symbol = foreign.uses.intersection(defined).next()?;
    Some(format!("{name} uses `{symbol}`, and has no IR"))
}

fn item(word: &Word, line: &CommandLine) -> Result<Option<Item>> {
    let (word, file) = match word {
        Word::Flag(flag) if flags::role(flag) == Role::Meaning => return Ok(None),
        Word::Flag(flag) if flags::role(flag) == Role::Aside && flag != "-v" => return Ok(None),
        Word::Flag(flag) => (flag.clone(), flag.strip_prefix("-l").and_then(|name| find_archive(name, line))),
        Word::Input(Input { kind: InputKind::Source(_) | InputKind::Mlir | InputKind::Database, .. }) => {
            return Ok(None);
        }
        Word::Input(Input { kind: InputKind::Binary, path }) => (path.clone(), Some(path.clone())),
        Word::Input(input) => {
            let object = serial::compile_other_source(input, line)?;
            let objects = vec![Contents { name: input.path.clone(), ..read_object(&object)? }];
            return Ok(Some(Item { word: object.display().to_string(), objects, is_archive: false }));
        }
    };
    let Some(file) = file else { return Ok(Some(Item { word, objects: Vec::new(), is_archive: false })) };
    let bytes = files::read(&file)?;
    Ok(Some(match object::read_archive(&file, &bytes)? {
        Some(objects) => Item { word, objects, is_archive: true },
        None => Item { word, objects: object::read(&file, &bytes)?.into_iter().collect(), is_archive: false },
    }))
}

/// The archive that `-lNAME` stands for, if it is one in a folder of the user's.
fn find_archive(name: &str, line: &CommandLine) -> Option<String> {
    let is_static = line.has("-static") || line.has("-Wl,-Bstatic");
    let candidates = match name.strip_prefix(':') {
        Some(file) => vec![file.into()],
        None if is_static => vec![format!("lib{name}.a")],
        None => vec![format!("lib{name}.so"), format!("lib{name}.a")],
    };
    let more = std::env::var("LIBRARY_PATH").unwrap_or_default() + ":/usr/local/lib";
    let folders = line.values("-L").chain(more.split(':').filter(|folder| !folder.is_empty()));
    let mut paths = folders.flat_map(|folder| candidates.iter().map(move |file| format!("{folder}/{file}")));
    paths.find(|path| Path::new(path).is_file()).filter(|path| !path.ends_with(".so"))
}

fn trial_link(serial: &[PathBuf], items: &[Item]) -> Result<Contents> {
    let linked = files::scratch_folder()?.join("trial");
    let kept_out = "-v -s -Wl,-s -Wl,--strip-all -shared -pie -static-libgfortran";
    let words = items.iter().map(|item| &item.word).filter(|word| !flags::matches(word, kept_out));
    let mut link = Tool::Cc.command()?;
    link.args(serial).args(words).arg("-o").arg(&linked);
    link.args(["-no-pie", "-Wl,--no-gc-sections,--unresolved-symbols=ignore-all"]);
    let finished = tool::run(&mut link)?;
    if !finished.succeeded {
        finished.show()?;
    }
    read_object(&linked)
}

fn read_object(path: &Path) -> Result<Contents> {
    let name = path.display().to_string();
    object::read(&name, &files::read(path)?)?.context("the back-end compiler does not make ELF objects")
}
