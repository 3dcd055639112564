//! The file scope, and function definitions.

use super::loops::for_parts;
use super::symbols::attribute;
use super::{Function, Lowering};
use crate::clang::{Cursor, Kind};
use crate::syntax::{Node, TooDeep};
use crate::text::DirectiveKind;
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// How many file-scope variables a function imports without naming them.
const UNUSED_IMPORTS: usize = 256;

/// Stands for whatever a unit does that clang cannot read: a call without source.
const UNREAD_CODE: &str = "__gcc_extension__";

/// What precedes a function at file scope.
#[derive(Default)]
struct Preceding {
    variables: Table<VarId, Name>,
    /// For each file, the atom after the last function.
    function_ends: FxHashMap<FileId, usize>,
}

impl<'u> Lowering<'_, 'u> {
    pub(super) fn file_scope(
        &mut self,
        declarations: &[Cursor<'u>],
        understood: bool,
    ) -> Result<(), TooDeep<'u>> {
        let mut called_implicitly = FxHashSet::default();
        let (functions, variables): (Vec<Cursor>, _) =
            declarations.iter().partition(|it| it.kind() == Kind::Function);
        for function in functions {
            self.declare_function(function);
            if ["constructor", "destructor"].iter().any(|name| attribute(function, name).is_some()) {
                called_implicitly.insert(self.proc_id(function));
            }
        }
        for variable in variables {
            self.global(variable)?;
        }
        let mut preceding = Preceding::default();
        for &declaration in declarations {
            if declaration.kind() == Kind::Variable {
                preceding.variables.insert(self.variable(declaration), declaration.name());
            } else if let Some(body) = body_of(declaration) {
                let mut proc = self.procedure(declaration, body, &mut preceding, understood)?;
                proc.flags.called_implicitly = !understood || called_implicitly.contains(&proc.id);
                self.program.procs.insert(proc.id, proc);
            }
        }
        Ok(())
    }

    fn procedure(
        &mut self,
        cursor: Cursor<'u>,
        body: Cursor<'u>,
        preceding: &mut Preceding,
        understood: bool,
    ) -> Result<Proc, TooDeep<'u>> {
        let (id, name) = (self.proc_id(cursor), cursor.name());
        let location = self.files.location(cursor.position());
        let file = self.files.holding(cursor.position());
        let body = Node::new(body, file)?;
        let text = file.and_then(|file| file.text.as_ref()).filter(|text| body.has_plain_braces(text));
        let inside = text.map(|text| text.between(body.atoms.start, body.atoms.end - 1));
        let has_directive =
            |kind| text.zip(inside.as_ref()).is_some_and(|(text, it)| text.has_directive(it, kind));
        self.function = Function {
            id: Some(id),
            source: text.map(|text| (location.file, text)),
            redefines_macros: has_directive(DirectiveKind::Define),
            for_parts: if understood { for_parts(cursor, &body) } else { FxHashMap::default() },
            ..Function::default()
        };
        let params: Vec<_> = cursor.parameters().into_iter().map(|it| self.parameter(it)).try_collect()?;

        let lowered = if !understood {
            Err(self.unread_body(&params))
        } else if has_directive(DirectiveKind::Include) || (text.is_some() && !body.is_located()) {
            let block = self.unprinted(|this| this.block(&body, false));
            Err(self.opaque_body(block, "a function that includes a file", location))
        } else {
            self.body(&body, location)
        };
        let span = inside.clone().and_then(|inside| self.span(inside));
        let is_inline_definition = cursor.is_inline() && cursor.has_external_linkage();
        let frozen = text.is_none() || is_inline_definition;
        let block = lowered.unwrap_or_else(|opaque| {
            let text = text.zip(inside).map(|(text, inside)| text.verbatim(&inside)).unwrap_or_default();
            let kind = StmtKind::Opaque(Opaque { text, ..*opaque });
            Block { span, ..Block::of(vec![Stmt { kind, location, origin: span.map(Origin::from) }]) }
        });

        let floor = preceding.function_ends.insert(location.file, body.atoms.end).unwrap_or(0);
        let imports_at = text.and_then(|text| {
            let first = text.atom_at(cursor.extent()[0].in_file()?.1)?;
            Some(text.line_before(first, floor))
        });
        Ok(Proc {
            id,
            name,
            language: Language::C,
            flags: ProcFlags {
                main: id.0 == "main",
                frozen,
                variadic: cursor.is_variadic(),
                ..ProcFlags::default()
            },
            host: None,
            params,
            result: None,
            entries: vec![],
            imports: self.imports(preceding),
            constants: vec![],
            body: block,
            imports_at: imports_at.unwrap_or(0),
            declarations_at: span.map_or(0, |span| span.start),
            location,
        })
    }

    /// A function's statements, or else a bound on what they do together.
    fn body(&mut self, node: &Node<'u>, location: Location) -> Result<Block, Box<Opaque>> {
        let (block, wanted) = self.catching(|this| this.block(node, true));
        let obstacle = if !self.function.unplaced.is_empty() {
            Some("a function with a cleanup attribute, or with side effects in a parameter's type")
        } else if !gotos_are_resolved(&block) {
            Some("a function that jumps into opaque code")
        } else {
            wanted.filter(|_| block.span.is_some())
        };
        match obstacle {
            Some(what) => Err(self.opaque_body(block, what, location)),
            None => Ok(block),
        }
    }

    fn opaque_body(&mut self, block: Block, what: &str, location: Location) -> Box<Opaque> {
        let unplaced = self.function.unplaced.drain(..).map(|it| Stmt::new(StmtKind::Eval(it), location));
        let stmts = block.stmts.into_iter().chain(unplaced).collect();
        Box::new(Opaque { what: what.into(), ..self.summarize(stmts, false) })
    }

    /// Clang drops what it finds in error, so nothing is known about the body.
    fn unread_body(&self, params: &[VarId]) -> Box<Opaque> {
        Box::new(Opaque {
            what: "a file with an extension that only the back-end compiler reads".into(),
            writes: params.to_vec(),
            calls: vec![ProcId::new(UNREAD_CODE)],
            calls_indirectly: true,
            io: true,
            jumps: true,
            ..Opaque::default()
        })
    }

    /// Ends the function, and returns the variables that it names and others that nothing in it hides.
    fn imports(&mut self, preceding: &Preceding) -> Table<VarId, Name> {
        let Function { mut imports, local_names, .. } = std::mem::take(&mut self.function);
        let is_visible = |name: &Name| !local_names.contains(name) && !self.macros.defines(name);
        imports.extend(preceding.variables.iter().take(UNUSED_IMPORTS).filter(|(_, name)| is_visible(name)));
        imports
    }
}

fn body_of(function: Cursor) -> Option<Cursor> {
    let parts = function.is_definition().then(|| function.children())?;
    parts.into_iter().rfind(|part| part.kind() == Kind::Compound)
}

/// Whether each `goto` has exactly one label among the statements.
fn gotos_are_resolved(body: &Block) -> bool {
    let (mut labels, mut targets) = (Vec::new(), Vec::new());
    body.walk(&mut |stmt| match stmt.kind {
        StmtKind::Label(label) => labels.push(label),
        StmtKind::Jump(Jump::Goto(label)) => targets.push(label),
        _ => {}
    });
    let times_defined = labels.into_iter().counts();
    targets.iter().all(|target| times_defined.get(target) == Some(&1))
}
