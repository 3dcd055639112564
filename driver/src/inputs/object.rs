//! Objects that carry their IR.
//!
//! The IR is in a section that is never loaded, as a header line with its length and then its text. A linker
//! joins such sections end to end, so a linked file holds the IR of exactly the objects that went into it.

use crate::files;
use crate::tool::{self, Tool};
use anyhow::{Context, Result};
use object::{Object, ObjectSection, ObjectSymbol};
use std::collections::BTreeSet;
use std::path::Path;

const SECTION: &str = ".pcc.ir";
const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn attach_ir(object: &Path, ir: &str) -> Result<()> {
    let section = files::scratch_folder()?.join("ir");
    files::write_scratch(&section, format!("{VERSION} {}\n{ir}", ir.len()).as_bytes())?;
    let addition = format!("--add-section={SECTION}={}", section.display());
    tool::run(Tool::Objcopy.command()?.arg(addition).arg(object))?.show()
}

/// What pcc needs to know about an object or a linked file.
#[derive(Debug, Default)]
pub struct Contents {
    pub name: String,
    /// The IR of each unit in it.
    pub ir: Vec<Vec<u8>>,
    pub defines: BTreeSet<String>,
    /// The symbols that it takes from other objects, or may share with them, as COMMON blocks are.
    pub uses: BTreeSet<String>,
}

/// Reads an object or a program; `None` for anything else, such as a shared library or a linker script.
pub fn read(name: &str, bytes: &[u8]) -> Result<Option<Contents>> {
    let file = object::File::parse(bytes).ok();
    let Some(file) = file.filter(|file| file.kind() != object::ObjectKind::Dynamic) else { return Ok(None) };
    let mut contents = Contents { name: name.into(), ..Contents::default() };
    if let Some(section) = file.section_by_name(SECTION) {
        let context =
            || format!("{name} was made by another version of pcc, or is damaged; compile it again");
        contents.ir = split_ir(section.data().with_context(context)?).with_context(context)?;
    }
    for symbol in file.symbols().filter(|symbol| symbol.is_global()) {
        let name = symbol.name().unwrap_or_default();
        if symbol.is_undefined() || symbol.is_common() {
            contents.uses.insert(name.into());
        }
        if !symbol.is_undefined() {
            contents.defines.insert(name.into());
        }
    }
    Ok(Some(contents))
}

/// Reads the objects in the archive at `path`; `None` if it is no archive.
pub fn read_archive(path: &str, bytes: &[u8]) -> Result<Option<Vec<Contents>>> {
    let Ok(archive) = object::read::archive::ArchiveFile::parse(bytes) else { return Ok(None) };
    let mut objects = Vec::new();
    for member in archive.members() {
        let damaged = || format!("the archive {path} is damaged");
        let member = member.with_context(damaged)?;
        let name = String::from_utf8_lossy(member.name());
        let data = if member.is_thin() {
            &files::read(Path::new(path).with_file_name("").join(&*name))?
        } else {
            member.data(bytes).with_context(damaged)?
        };
        objects.extend(read(&format!("{path}({name})"), data)?);
    }
    Ok(Some(objects))
}

fn split_ir(mut section: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut units = Vec::new();
    while !section.is_empty() {
        let (header, rest) = section.split_at(section.iter().position(|&byte| byte == b'\n')? + 1);
        let length = str::from_utf8(header).ok()?.strip_prefix(VERSION)?.trim().parse().ok()?;
        let (text, rest) = rest.split_at_checked(length)?;
        units.push(text.to_vec());
        section = rest;
    }
    Some(units)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joined_sections_come_apart_again() {
        let section = format!("{VERSION} 3\na\nb{VERSION} 1\nc");
        assert_eq!(split_ir(section.as_bytes()).unwrap(), [&b"a\nb"[..], b"c"]);
        assert_eq!(split_ir(&section.as_bytes()[..section.len() - 1]), None);
        assert_eq!(split_ir(b"0.0.0 1\nc"), None);
    }
}
