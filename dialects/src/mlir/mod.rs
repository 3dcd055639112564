//! The dialects in MLIR, and the conversion between a module and its typed form.
//!
//! `ops/` has one table for each dialect, which says how each Rust type is laid out as an operation. The same
//! table drives [`write`] and [`read`], so the two directions cannot drift apart. To add an operation, define
//! it in ODS and add a line to its table.

mod attributes;
mod data;
mod ffi;
mod ops;
mod read;
mod table;
mod types;
mod write;

pub use ffi::{catch_diagnostics, new_context, printing_flags};

use crate::ir::{Program, SourceError};
use bstr::ByteSlice;
use ffi::{Builder, Operation, Shape};
use melior::Context;
use melior::ir::{Location, Module};

/// The version of the IR's format. It goes up when an older pcc could misread a newer module.
pub const FORMAT_VERSION: i64 = 1;
const VERSION_ATTRIBUTE: &str = "loop.version";
const MACHINE_ATTRIBUTE: &str = "loop.machine";

/// The reference page of the dialects, generated from ODS.
pub const REFERENCE: &str = include_str!(concat!(env!("OUT_DIR"), "/dialects.md"));

pub fn to_module<'c>(context: &'c Context, program: &Program) -> Module<'c> {
    let mut module = Module::new(Location::unknown(context));
    rewrite_module(&mut module, program);
    module
}

/// Replaces all that `module` holds by `program`.
pub fn rewrite_module(module: &mut Module<'_>, program: &Program) {
    let body = ffi::clear(module);
    let root = Operation::of(module);
    let builder = Builder::of(root);
    root.set_attribute(VERSION_ATTRIBUTE, builder.attribute(Shape::Int(FORMAT_VERSION)));
    if let Some(machine) = &program.machine {
        root.set_attribute(MACHINE_ATTRIBUTE, builder.attribute(Shape::String(machine.as_bytes())));
    }
    ops::write_program(&mut write::Writer::new(builder, body, program), program);
}

/// The typed form of a module that has passed [`verify`]. This makes the checks that ODS cannot state, such
/// as that variables are declared and that an indexed place is an array.
pub fn from_module(module: &Module<'_>) -> Result<Program, SourceError> {
    let root = Operation::of(module);
    match root.attribute(VERSION_ATTRIBUTE).map(|version| version.shape()) {
        None => {}
        Some(Shape::Int(version)) => check_version(version).map_err(|message| root.error(message))?,
        Some(_) => return Err(root.error(format!("'{VERSION_ATTRIBUTE}' must be an integer"))),
    }
    let machine = match root.attribute(MACHINE_ATTRIBUTE).map(|machine| machine.shape()) {
        None => None,
        Some(Shape::String(text)) => Some(text.to_str_lossy().into_owned()),
        Some(_) => return Err(root.error(format!("'{MACHINE_ATTRIBUTE}' must be a string"))),
    };
    Ok(Program { machine, ..ops::read_program(root)? })
}

/// Runs the verifiers that ODS defines.
pub fn verify(module: &Module<'_>) -> Result<(), SourceError> {
    Operation::of(module).verify()
}

/// Reads and verifies the text of a module. `path` names it in errors.
pub fn parse_module<'c>(context: &'c Context, text: &[u8], path: &str) -> Result<Module<'c>, SourceError> {
    if let Some(line) = nested_too_deep(text) {
        let message = format!("brackets are nested more than {} deep", read::MAX_DEPTH);
        return Err(SourceError { path: path.into(), line, column: 1, message });
    }
    ffi::parse(context, text, path).map_err(|error| {
        // A newer format may not even parse, and then its version is the error worth telling.
        let newer = stated_version(text).and_then(|version| check_version(version).err());
        SourceError { path: path.into(), message: newer.unwrap_or(error.message), ..error }
    })
}

/// The text of a module that has passed [`verify`].
pub fn print_module(module: &Module<'_>) -> String {
    Operation::of(module).print()
}

/// The first line with so many open brackets that MLIR's parser, which recurses, might overflow the stack.
fn nested_too_deep(text: &[u8]) -> Option<u32> {
    let mut depth = 0usize;
    for (number, line) in (1..).zip(text.lines()) {
        let (mut in_string, mut bytes) = (false, line.iter());
        while let Some(byte) = bytes.next() {
            match (byte, in_string) {
                (b'"', _) => in_string = !in_string,
                (b'\\', true) => _ = bytes.next(),
                (b'-', false) if bytes.as_slice().starts_with(b">") => _ = bytes.next(),
                (b'/', false) => break,
                (b'{' | b'[' | b'(' | b'<', false) if depth == read::MAX_DEPTH => return Some(number),
                (b'{' | b'[' | b'(' | b'<', false) => depth += 1,
                (b'}' | b']' | b')' | b'>', false) => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
    }
    None
}

fn check_version(version: i64) -> Result<(), String> {
    if version <= FORMAT_VERSION {
        return Ok(());
    }
    Err(format!(
        "this IR has format version {version}, but this pcc reads up to {FORMAT_VERSION}; use a newer pcc"
    ))
}

fn stated_version(text: &[u8]) -> Option<i64> {
    let (_, after) = text.split_once_str(&format!("{VERSION_ATTRIBUTE} = "))?;
    after.split(|byte| !byte.is_ascii_digit()).next()?.to_str().ok()?.parse().ok()
}
