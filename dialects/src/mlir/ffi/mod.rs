//! Safe handles on MLIR's C interface.
//!
//! melior's own wrappers take strings as UTF-8 and allocate on most calls; the conversion needs bytes, and
//! runs millions of times. Each handle is a non-null pointer to something that lives for `'c`.
#![allow(unsafe_code)]

mod attribute;
mod operation;

pub use attribute::*;
pub use operation::*;

use crate::ir::SourceError;
use melior::Context;
use melior::ir::Module;
use melior::ir::operation::OperationPrintingFlags;
use mlir_sys::*;
use std::ffi::c_void;

// Defined in glue/dialects.cpp.
unsafe extern "C" {
    fn pccLoadDialects(context: MlirContext);
    fn pccParseModule(context: MlirContext, text: MlirStringRef, path: MlirStringRef) -> MlirModule;
    fn pccTypeName(ty: MlirType) -> MlirStringRef;
    fn pccTypeParameters(ty: MlirType) -> MlirAttribute;
}

/// A context that has pcc's dialects and no others. It starts no threads.
pub fn new_context() -> Context {
    let context = Context::new_with_threading(false);
    unsafe { pccLoadDialects(context.to_raw()) };
    context
}

/// How pcc prints IR: with no aliases, so that each line stands alone, and without verifying it again.
pub fn printing_flags() -> OperationPrintingFlags {
    let flags = OperationPrintingFlags::new().use_local_scope();
    unsafe { mlirOpPrintingFlagsAssumeVerified(flags.to_raw()) };
    flags
}

/// Runs `action`, which yields `None` on failure, and turns the first error that MLIR reports into a value.
pub fn catch_diagnostics<T>(context: &Context, action: impl FnOnce() -> Option<T>) -> Result<T, SourceError> {
    catch(context.to_raw(), action)
}

fn catch<T>(context: MlirContext, action: impl FnOnce() -> Option<T>) -> Result<T, SourceError> {
    unsafe extern "C" fn keep_first(diagnostic: MlirDiagnostic, first: *mut c_void) -> MlirLogicalResult {
        unsafe {
            if mlirDiagnosticGetSeverity(diagnostic) == MlirDiagnosticSeverity_MlirDiagnosticError {
                (*first.cast::<Option<SourceError>>()).get_or_insert_with(|| {
                    let message = printed(|append, text| mlirDiagnosticPrint(diagnostic, append, text));
                    error_at(mlirDiagnosticGetLocation(diagnostic), message)
                });
            }
        }
        MlirLogicalResult { value: 1 }
    }

    let mut first: Option<SourceError> = None;
    let slot = (&raw mut first).cast();
    let handler = unsafe { mlirContextAttachDiagnosticHandler(context, Some(keep_first), slot, None) };
    let outcome = action();
    unsafe { mlirContextDetachDiagnosticHandler(context, handler) };
    outcome.ok_or_else(|| first.unwrap_or_else(|| unplaced("MLIR failed without saying why".into())))
}

pub fn parse<'c>(context: &'c Context, text: &[u8], path: &str) -> Result<Module<'c>, SourceError> {
    // MLIR's lexer stops at a NUL just past the end.
    let terminated = [text, b"\0"].concat();
    let (text, path) = (string_ref(&terminated[..text.len()]), string_ref(path.as_bytes()));
    catch_diagnostics(context, || unsafe {
        Module::from_option_raw(pccParseModule(context.to_raw(), text, path))
    })
}

fn error_at(location: MlirLocation, message: String) -> SourceError {
    match position(location) {
        Some(Position { file, line, column }) => SourceError { path: file.into(), line, column, message },
        None => unplaced(message),
    }
}

fn unplaced(message: String) -> SourceError {
    SourceError { path: "<module>".into(), line: 0, column: 0, message }
}

/// What one of MLIR's printing functions writes.
fn printed(print: impl FnOnce(MlirStringCallback, *mut c_void)) -> String {
    unsafe extern "C" fn append(piece: MlirStringRef, text: *mut c_void) {
        unsafe { (*text.cast::<Vec<u8>>()).extend_from_slice(bytes(piece)) }
    }

    let mut text = Vec::<u8>::new();
    print(Some(append), (&raw mut text).cast());
    String::from_utf8(text).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

fn string_ref(bytes: &[u8]) -> MlirStringRef {
    MlirStringRef { data: bytes.as_ptr().cast(), length: bytes.len() }
}

/// # Safety
/// The string must live for `'c`.
unsafe fn bytes<'c>(string: MlirStringRef) -> &'c [u8] {
    if string.length == 0 {
        &[]
    } else {
        unsafe { std::slice::from_raw_parts(string.data.cast(), string.length) }
    }
}

/// # Safety
/// The identifier's context must live for `'c`.
unsafe fn identifier<'c>(identifier: MlirIdentifier) -> &'c str {
    str::from_utf8(unsafe { bytes(mlirIdentifierStr(identifier)) }).unwrap_or("\u{fffd}")
}
