//! Clang's tree to the typed IR.
//!
//! Everything that is lowered must print again from its operations. When a construct cannot (it is not
//! modelled, or its spelling is lost in a macro), the lowering *asks for text*. The nearest enclosing
//! expression or statement that has text of its own answers by becoming opaque, and keeps what was lowered
//! as its operands, so the analyses still see every access.

mod block;
mod declare;
mod expr;
mod loops;
mod opaque;
mod place;
mod procedure;
mod stmt;
mod symbols;
mod types;
mod unmodelled;

use crate::clang::{Cursor, Kind, Unit};
use crate::conditionals;
use crate::files::Files;
use crate::macros::Macros;
use crate::syntax::{MAX_DEPTH, Node, TooDeep};
use crate::text::{DirectiveKind, FileText};
use pcc_dialects::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// Lowers a unit. If clang has not `understood` it, though the back end does, every function is opaque.
pub fn lower(unit: &Unit, understood: bool) -> Result<Program, SourceError> {
    let top_level = unit.root().children();
    let mut program = Program::default();
    let files = Files::read(unit, &top_level, &mut program.files);
    let mut lowering = Lowering {
        program,
        files: &files,
        macros: Macros::new(&top_level),
        symbols: symbols::Symbols::default(),
        records: FxHashMap::default(),
        function: Function::default(),
        wants_text: None,
        inside_opaque: false,
    };
    let is_the_users = |it: &Cursor| {
        matches!(it.kind(), Kind::Variable | Kind::Function) && files.holding(it.position()).is_some()
    };
    let declarations: Vec<_> = top_level.iter().copied().filter(is_the_users).collect();
    lowering.file_scope(&declarations, understood).map_err(|TooDeep(position)| {
        let message = format!(
            "statements and operators are nested more than {MAX_DEPTH} deep here; split the expression or the function"
        );
        unit.error_at(position, message)
    })?;
    let mut program = lowering.program;
    for file in files.iter() {
        file.text.iter().for_each(|text| conditionals::resolve_cutting(&mut program, file.id, text));
    }
    Ok(program)
}

struct Lowering<'a, 'u> {
    program: Program,
    files: &'a Files<'u>,
    macros: Macros<'u>,
    symbols: symbols::Symbols<'u>,
    records: FxHashMap<Cursor<'u>, RecordId>,
    function: Function<'a, 'u>,
    /// What has asked for text and not yet been answered, in the words of the report.
    wants_text: Option<&'static str>,
    /// Whether the current node is part of something opaque, and so will never be printed.
    inside_opaque: bool,
}

/// What is known about the function being lowered.
#[derive(Default)]
struct Function<'a, 'u> {
    id: Option<ProcId>,
    /// None if its text cannot be edited.
    source: Option<(FileId, &'a FileText<'u>)>,
    /// Whether macros change within it, so that a macro's name must not move.
    redefines_macros: bool,
    /// The `for` loops that omit a part, with the parts that they have.
    for_parts: FxHashMap<Cursor<'u>, [bool; 3]>,
    /// The file-scope variables that it names.
    imports: Table<VarId, Name>,
    local_names: FxHashSet<Name>,
    /// Code that runs at no statement: cleanup functions, and side effects in the types of parameters.
    unplaced: Vec<Expr>,
    /// Whether a `case` was met inside a statement of the current `switch`.
    has_nested_case: bool,
}

impl<'a, 'u> Lowering<'a, 'u> {
    fn ask_for_text(&mut self, what: &'static str) {
        self.wants_text.get_or_insert(what);
    }

    /// Asks for text unless `spelling` can be printed as it is.
    fn respell(&mut self, spelling: &[u8]) {
        if !self.macros.can_respell(spelling) {
            self.ask_for_text("a macro whose expansion cannot be written out");
        }
    }

    /// Runs `lower`, and returns what asked for text in it instead of passing that on.
    fn catching<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (T, Option<&'static str>) {
        let outer = self.wants_text.take();
        let lowered = lower(self);
        (lowered, std::mem::replace(&mut self.wants_text, outer))
    }

    /// Runs `lower` on code that only the analyses will see.
    fn unprinted<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.inside_opaque, true);
        let (lowered, _) = self.catching(lower);
        self.inside_opaque = outer;
        lowered
    }

    fn text(&self) -> Option<&'a FileText<'u>> {
        self.function.source.filter(|_| !self.inside_opaque).map(|(_, text)| text)
    }

    /// The node's own text on one line, if it has any.
    fn text_of(&self, node: &Node) -> Option<Text> {
        let text = self.text().filter(|_| node.has_text())?;
        (!text.has_directive(&text.span(&node.atoms), DirectiveKind::Define))
            .then(|| text.one_line(&node.atoms))
    }

    fn span(&self, bytes: Range<u32>) -> Option<Span> {
        self.function.source.map(|(file, _)| Span { file, start: bytes.start, end: bytes.end })
    }

    fn location(&self, node: &Node) -> Location {
        let [start, _] = node.cursor.extent();
        self.files.location(start)
    }
}
