//! C source to the `loop` dialect.
//!
//! A unit goes through four steps:
//!
//! 1. libclang (`clang`) parses it with the predefined macros and the include path that `backend` has asked the
//!    back-end compiler for.
//! 2. `files` reads the user's files as `text`: tokens, macro expansions and directives.
//! 3. `syntax` copies each function's tree, and finds which nodes have text of their own.
//! 4. `lower` turns the trees into the typed IR. What it cannot model, or could not print again, becomes
//!    opaque at the nearest expression or statement that has text.

mod backend;
mod clang;
mod conditionals;
mod files;
mod for_parts;
mod lower;
mod macros;
mod syntax;
mod text;

use backend::Backend;
use pcc_dialects::ir::{Program, SourceError};
use std::path::Path;

pub use syntax::MAX_DEPTH;

/// Clang and the lowering both recurse on the syntax tree. Only the pages that they touch cost memory.
const STACK_BYTES: usize = 1 << 30;

#[derive(Clone, Debug)]
pub struct Options {
    /// The back-end compiler, which is asked for its predefined macros and include path.
    pub compiler: String,
    /// Flags as for gcc, one word each: `-Idir`, `-DX=1`, `-std=c99`, `-O2`, `-march=native`.
    pub flags: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { compiler: "cc".into(), flags: Vec::new() }
    }
}

/// Reads the units that are compiled with the same options, on any number of threads.
pub struct Parser {
    backend: Result<Backend, String>,
}

impl Parser {
    /// What goes wrong here is reported for each unit.
    pub fn new(options: &Options) -> Self {
        // The compiler takes about as long to answer as libclang does to load.
        let backend = std::thread::scope(|scope| {
            _ = std::thread::Builder::new().spawn_scoped(scope, clang::load_library);
            Backend::ask(options)
        });
        Self { backend }
    }

    /// Reads one translation unit. The program is not sealed.
    pub fn parse(&self, path: &Path) -> Result<Program, Vec<SourceError>> {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, || self.parse_on_this_thread(path))
                .map_err(|error| whole_file_error(path, format!("cannot start the C parser: {error}")))?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn parse_on_this_thread(&self, path: &Path) -> Result<Program, Vec<SourceError>> {
        let fail = |message| whole_file_error(path, message);
        let source = std::fs::File::open(path).and_then(|file| file.metadata());
        if source.map_err(|error| fail(format!("cannot read the file: {error}")))?.is_dir() {
            return Err(fail("this is a folder, not a C file".into()));
        }
        let backend = self.backend.as_ref().map_err(|cause| fail(cause.clone()))?;
        let (mut arguments, (name, macros)) = (backend.clang_arguments(), backend.predefined());
        let mut unit = clang::Unit::parse(path, &arguments, (name, &macros)).map_err(fail)?;
        if unit.stopped_early() {
            arguments.extend(backend.private_headers());
            unit = clang::Unit::parse(path, &arguments, (name, &macros)).map_err(fail)?;
        }
        let errors = unit.errors();
        let understood = errors.is_empty();
        if !understood && (unit.stopped_early() || !backend.accepts(path)) {
            return Err(errors);
        }
        lower::lower(&unit, understood).map_err(|error| vec![error])
    }
}

fn whole_file_error(path: &Path, message: String) -> Vec<SourceError> {
    vec![SourceError { path: path.display().to_string(), line: 0, column: 0, message }]
}
