//! A safe view of libclang. Nothing outside this module calls it.
//!
//! Every handle borrows the [`Unit`] that it points into and cannot leave the thread that loaded the
//! library, which is all that libclang's accessors ask for. They answer "null" for a handle of the wrong kind.

#![allow(unsafe_code, non_upper_case_globals)]

mod cursor;
mod types;

pub use cursor::{Cursor, Kind, Operator};
pub use types::{CType, Shape};

use bstr::BString;
use clang_sys::*;
use pcc_dialects::ir::SourceError;
use std::ffi::{CStr, CString};
use std::marker::PhantomData;
use std::ops::Range;
use std::path::Path;
use std::ptr::null_mut;
use std::sync::{Arc, OnceLock};

/// The LLVM installation that pcc was built with.
const LLVM_PREFIX: &str = match option_env!("MLIR_SYS_220_PREFIX") {
    Some(prefix) => prefix,
    None => "/usr/lib/llvm-22",
};

/// The folder of `stddef.h` and the other headers that come with clang.
pub fn builtin_headers() -> String {
    format!("{LLVM_PREFIX}/lib/clang/22/include")
}

/// Loads the library on first use, so that a Fortran compile does not pay for it.
pub fn load_library() -> Result<(), String> {
    static LIBRARY: OnceLock<Result<Arc<SharedLibrary>, String>> = OnceLock::new();
    let library = LIBRARY.get_or_init(|| {
        // SAFETY: both settings exist only as variables. Rust's own readers of the environment take a lock,
        // and libclang, which does not, runs only after this initializer.
        unsafe {
            std::env::set_var("LIBCLANG_PATH", format!("{LLVM_PREFIX}/lib"));
            // Parse on the caller's stack, which is far larger than the one that libclang would make.
            std::env::set_var("LIBCLANG_NOTHREADS", "1");
        }
        load_manually().map(Arc::new).map_err(|cause| format!("{cause}; install libclang-22-dev"))
    });
    set_library(Some(library.clone()?));
    Ok(())
}

/// Takes over a string that libclang returned.
fn bytes(string: CXString) -> BString {
    unsafe {
        let text = clang_getCString(string);
        let copy = if text.is_null() { BString::default() } else { CStr::from_ptr(text).to_bytes().into() };
        clang_disposeString(string);
        copy
    }
}

/// Clang prints `typeof`, which is no keyword under `-std=c99`, however the source spells it.
fn with_reserved_keywords(printed: BString) -> BString {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    if printed.contains(&b'"') {
        return printed;
    }
    let words = printed.chunk_by(|left, right| is_in_word(left) && is_in_word(right));
    words.flat_map(|word| if word == b"typeof" { b"__typeof__" } else { word }).copied().collect()
}

/// The elements of an array that libclang returned, which is null when it is empty.
unsafe fn elements<'a, T>(first: *const T, count: usize) -> &'a [T] {
    if first.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(first, count) } }
}

/// A parsed translation unit.
pub struct Unit {
    index: CXIndex,
    raw: CXTranslationUnit,
}

impl Unit {
    /// `header` is the name and the text of a file that exists only in memory.
    pub fn parse(path: &Path, arguments: &[String], header: (&str, &str)) -> Result<Self, String> {
        load_library()?;
        let terminated = |text: &[u8]| CString::new(text).map_err(|_| "an argument holds a zero byte");
        let path = terminated(path.as_os_str().as_encoded_bytes())?;
        let arguments =
            arguments.iter().map(|it| terminated(it.as_bytes())).collect::<Result<Vec<_>, _>>()?;
        let pointers: Vec<_> = arguments.iter().map(|it| it.as_ptr()).collect();
        let (name, text) = (terminated(header.0.as_bytes())?, header.1);
        let mut header = CXUnsavedFile {
            Filename: name.as_ptr(),
            Contents: text.as_ptr().cast(),
            Length: text.len() as _,
        };
        let mut unit = Self { index: unsafe { clang_createIndex(0, 0) }, raw: null_mut() };
        let status = unsafe {
            clang_parseTranslationUnit2(
                unit.index,
                path.as_ptr(),
                pointers.as_ptr(),
                pointers.len() as i32,
                &mut header,
                1,
                CXTranslationUnit_DetailedPreprocessingRecord,
                &mut unit.raw,
            )
        };
        if status == CXError_Success { Ok(unit) } else { Err(format!("libclang failed with code {status}")) }
    }

    /// Its children are the file-scope declarations, and all macro definitions, expansions and includes.
    pub fn root(&self) -> Cursor<'_> {
        Cursor::new(unsafe { clang_getTranslationUnitCursor(self.raw) })
    }

    pub fn main_file(&self) -> File<'_> {
        unsafe {
            let name = clang_getTranslationUnitSpelling(self.raw);
            let file = clang_getFile(self.raw, clang_getCString(name));
            clang_disposeString(name);
            File(file, PhantomData)
        }
    }

    pub fn errors(&self) -> Vec<SourceError> {
        self.diagnostics(CXDiagnostic_Error)
    }

    /// Whether the parser gave up, as it does on a missing header.
    pub fn stopped_early(&self) -> bool {
        !self.diagnostics(CXDiagnostic_Fatal).is_empty()
    }

    fn diagnostics(&self, least: CXDiagnosticSeverity) -> Vec<SourceError> {
        let read = |index| unsafe {
            let diagnostic = clang_getDiagnostic(self.raw, index);
            let error = (clang_getDiagnosticSeverity(diagnostic) >= least).then(|| {
                let message = bytes(clang_getDiagnosticSpelling(diagnostic)).to_string();
                self.error_at(Position(clang_getDiagnosticLocation(diagnostic), PhantomData), message)
            });
            clang_disposeDiagnostic(diagnostic);
            error
        };
        (0..unsafe { clang_getNumDiagnostics(self.raw) }).filter_map(read).collect()
    }

    pub fn error_at(&self, position: Position, message: String) -> SourceError {
        let (file, (line, column)) = match position.in_file() {
            Some((file, _)) => (file, position.line_and_column()),
            None => (self.main_file(), (0, 0)),
        };
        SourceError { path: file.path(), line, column, message }
    }

    /// Each file, once for each time that the preprocessor read it.
    pub fn files_entered(&self) -> Vec<File<'_>> {
        extern "C" fn push(file: CXFile, _: *mut CXSourceLocation, _: u32, files: CXClientData) {
            unsafe { &mut *files.cast::<Vec<File>>() }.push(File(file, PhantomData));
        }
        let mut files = Vec::new();
        unsafe { clang_getInclusions(self.raw, push, (&raw mut files).cast()) };
        files
    }

    pub fn is_system_header(&self, file: File) -> bool {
        unsafe { clang_Location_isInSystemHeader(self.end_of(file)) != 0 }
    }

    pub fn contents(&self, file: File) -> &[u8] {
        let mut length = 0;
        unsafe { elements(clang_getFileContents(self.raw, file.0, &mut length).cast(), length) }
    }

    /// The text that conditionals leave out, from the directive that starts it to the one that ends it.
    pub fn skipped(&self, file: File) -> Vec<Range<u32>> {
        unsafe {
            let list = clang_getSkippedRanges(self.raw, file.0);
            let ranges =
                elements((*list).ranges, (*list).count as usize).iter().map(|it| offsets(*it)).collect();
            clang_disposeSourceRangeList(list);
            ranges
        }
    }

    /// The file's tokens before preprocessing, comments included.
    pub fn tokens(&self, file: File) -> Vec<Range<u32>> {
        let whole =
            unsafe { clang_getRange(clang_getLocationForOffset(self.raw, file.0, 0), self.end_of(file)) };
        map_tokens(self.raw, whole, |token| offsets(unsafe { clang_getTokenExtent(self.raw, token) }))
    }

    fn end_of(&self, file: File) -> CXSourceLocation {
        unsafe { clang_getLocationForOffset(self.raw, file.0, self.contents(file).len() as u32) }
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        unsafe {
            clang_disposeTranslationUnit(self.raw);
            clang_disposeIndex(self.index);
        }
    }
}

fn map_tokens<T>(unit: CXTranslationUnit, range: CXSourceRange, read: impl Fn(CXToken) -> T) -> Vec<T> {
    let (mut first, mut count) = (null_mut(), 0);
    unsafe {
        clang_tokenize(unit, range, &mut first, &mut count);
        let all = elements(first, count as usize).iter().copied().map(read).collect();
        clang_disposeTokens(unit, first, count);
        all
    }
}

fn offsets(range: CXSourceRange) -> Range<u32> {
    let offset = |location| Position(location, PhantomData).in_file().map_or(0, |(_, offset)| offset);
    unsafe { offset(clang_getRangeStart(range))..offset(clang_getRangeEnd(range)) }
}

#[derive(Clone, Copy)]
pub struct File<'u>(CXFile, PhantomData<&'u Unit>);

/// Equal for two paths to one file.
pub type FileKey = [u64; 3];

impl File<'_> {
    pub fn path(self) -> String {
        bytes(unsafe { clang_getFileName(self.0) }).to_string()
    }

    pub fn key(self) -> FileKey {
        let mut id = CXFileUniqueID::default();
        unsafe { clang_getFileUniqueID(self.0, &mut id) };
        id.data
    }
}

/// The place of a token, which may come from a macro.
#[derive(Clone, Copy)]
pub struct Position<'u>(CXSourceLocation, PhantomData<&'u Unit>);

impl<'u> Position<'u> {
    /// The file and offset of the token, or of the outermost macro that it comes from.
    pub fn in_file(self) -> Option<(File<'u>, u32)> {
        let (mut file, mut offset) = (null_mut(), 0);
        unsafe { clang_getExpansionLocation(self.0, &mut file, null_mut(), null_mut(), &mut offset) };
        (!file.is_null()).then_some((File(file, PhantomData), offset))
    }

    pub fn line_and_column(self) -> (u32, u32) {
        let (mut line, mut column) = (0, 0);
        unsafe { clang_getExpansionLocation(self.0, null_mut(), &mut line, &mut column, null_mut()) };
        (line, column)
    }

    pub fn is_from_macro(self) -> bool {
        let (mut file, mut offset) = (null_mut(), 0);
        unsafe { clang_getSpellingLocation(self.0, &mut file, null_mut(), null_mut(), &mut offset) };
        self.in_file().is_none_or(|(used_in, used_at)| (used_in.0, used_at) != (file, offset))
    }
}

impl PartialEq for Position<'_> {
    fn eq(&self, other: &Self) -> bool {
        unsafe { clang_equalLocations(self.0, other.0) != 0 }
    }
}
