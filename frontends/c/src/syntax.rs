//! A copy of clang's tree that knows which nodes have text of their own.
//!
//! Each node is given the atoms that its tokens come from. It *has text* if those atoms yield nothing else:
//! with `#define TWICE(x) 2 * x`, the product in `y = TWICE(a);` has text, and in `y = TWICE(a + b);` only the
//! sum has. libclang does not say where in an expansion a token stands, so this is worked out from the top
//! down: a node's edge is *clean* if its token is plain, if the parent's own punctuation stands next to it
//! in the file, or if it is also a clean edge of the parent.

use crate::clang::{Cursor, Kind, Operator, Position};
use crate::files::UserFile;
use crate::text::{Atoms, FileText};
use rustc_hash::FxHashSet;

/// The most levels of statements and operators inside one another. A sum of n terms has n levels.
pub const MAX_DEPTH: usize = 10_000;

/// The place at which the tree passes [`MAX_DEPTH`].
pub struct TooDeep<'u>(pub Position<'u>);

pub struct Node<'u> {
    pub cursor: Cursor<'u>,
    pub kind: Kind,
    /// A label or `case` is a sibling of the statement that it marks. The body of a branch or loop is always
    /// a `Compound`.
    pub children: Vec<Node<'u>>,
    /// A statement's include its semicolon. Empty for a node that is not in the function's text.
    pub atoms: Atoms,
    pub clean_start: bool,
    pub clean_end: bool,
    /// This is a `Compound` around a body that is written without braces.
    pub bare: bool,
    /// This is an implicit conversion, or another node without tokens of its own.
    pub implicit: bool,
}

impl<'u> Node<'u> {
    /// Copies a tree. Without a file, no node has text.
    pub fn new(cursor: Cursor<'u>, file: Option<&UserFile<'u>>) -> Result<Self, TooDeep<'u>> {
        let mut builder = Builder { file, empty_statements: FxHashSet::default() };
        let mut root = builder.copy(cursor, cursor.kind(), 0)?;
        if let Some(text) = file.and_then(|file| file.text.as_ref()).filter(|_| !root.atoms.is_empty()) {
            root.take_semicolons(text, &builder.empty_statements);
            root.clean_start = !text.is_macro(root.atoms.start);
            root.clean_end = !text.is_macro(root.atoms.end - 1);
            root.mark_children(text);
        }
        Ok(root)
    }

    pub fn has_text(&self) -> bool {
        self.clean_start && self.clean_end
    }

    /// Whether this is a block whose braces are plain tokens.
    pub fn has_plain_braces(&self, text: &FileText) -> bool {
        let Atoms { start, end } = self.atoms;
        self.kind == Kind::Compound
            && !self.bare
            && start < end
            && !text.is_macro(start)
            && !text.is_macro(end - 1)
    }

    /// The expression inside any parentheses and implicit conversions.
    pub fn peeled(&self) -> &Self {
        let transparent =
            self.implicit || matches!(self.kind, Kind::Paren | Kind::Operator(Operator::Extension));
        if transparent { self.children[0].peeled() } else { self }
    }

    pub fn operands(&self) -> impl DoubleEndedIterator<Item = &Self> {
        self.children.iter().filter(|child| child.cursor.is_expression() && child.kind != Kind::ExprStmt)
    }

    /// Whether every statement inside has been found in the function's own text.
    pub fn is_located(&self) -> bool {
        let is_operand = self.cursor.is_expression() && !matches!(self.kind, Kind::ExprStmt | Kind::Compound);
        is_operand || (!self.atoms.is_empty() && self.children.iter().all(Self::is_located))
    }

    /// Visits this node and then those inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.children.iter().for_each(|child| child.walk(visit));
    }

    fn wrapped(self, kind: Kind) -> Self {
        let (cursor, atoms) = (self.cursor, self.atoms.clone());
        let bare = kind == Kind::Compound;
        Self {
            cursor,
            kind,
            children: vec![self],
            atoms,
            clean_start: false,
            clean_end: false,
            bare,
            implicit: false,
        }
    }

    /// Appends this statement to a block, with its labels as statements of their own.
    fn flatten_into(mut self, block: &mut Vec<Self>) {
        while matches!(self.kind, Kind::Label | Kind::Case | Kind::Default)
            && let Some(marked) = self.children.pop()
        {
            let values_end = self.children.last().map_or(0, |value| value.atoms.end);
            if !self.atoms.is_empty() {
                self.atoms.end = marked.atoms.start.max(values_end).max(self.atoms.start + 1);
            }
            block.push(std::mem::replace(&mut self, marked));
        }
        block.push(self);
    }

    /// Extends each statement over its semicolon, which clang leaves out.
    fn take_semicolons(&mut self, text: &FileText, empty_statements: &FxHashSet<usize>) {
        self.children.iter_mut().for_each(|child| child.take_semicolons(text, empty_statements));
        let end = &mut self.atoms.end;
        match self.kind {
            Kind::ExprStmt
            | Kind::Do
            | Kind::Goto
            | Kind::ComputedGoto
            | Kind::Break
            | Kind::Continue
            | Kind::Return
            | Kind::Asm
                if *end > 0 =>
            {
                // Any macro that follows may hold it.
                while text.is_macro(*end) {
                    *end += 1;
                }
                *end += usize::from(text.is(*end, ";") && !empty_statements.contains(end));
            }
            // The colon may be in the macro that follows.
            Kind::Label | Kind::Case | Kind::Default if *end > 0 => {
                *end += usize::from(!text.is(*end - 1, ":") && text.is_macro(*end));
            }
            Kind::If | Kind::For | Kind::While | Kind::Switch | Kind::Compound | Kind::OtherStmt
                if *end > 0 =>
            {
                *end = self.children.last().map_or(*end, |last| last.atoms.end.max(*end));
            }
            _ => {}
        }
    }

    /// Whether the first token is the first child's, and whether the last token is the last child's.
    fn edges_shared_with_children(&self) -> (bool, bool) {
        match self.kind {
            _ if self.implicit || self.bare => (true, true),
            Kind::Operator(Operator::Binary(_) | Operator::Assign(_)) | Kind::Conditional => (true, true),
            Kind::Operator(Operator::Step { postfix, .. }) => (postfix, !postfix),
            Kind::Call | Kind::Subscript | Kind::Member | Kind::ExprStmt => (true, false),
            Kind::Operator(_) | Kind::Cast | Kind::If | Kind::For | Kind::While | Kind::Switch => {
                (false, true)
            }
            Kind::Variable => (false, self.cursor.initializer().is_some()),
            _ => (false, false),
        }
    }

    fn mark_children(&mut self, text: &FileText) {
        let (shares_start, shares_end) = self.edges_shared_with_children();
        let holds_only_statements = self.bare || self.has_plain_braces(text);
        let count = self.children.len();
        let mut floor = self.atoms.start;
        for index in 0..count {
            let ceiling = self.children.get(index + 1).map_or(self.atoms.end, |next| next.atoms.start);
            let child = &mut self.children[index];
            let Atoms { start, end } = child.atoms;
            if start == end {
                continue;
            }
            child.clean_start = if index == 0 && shares_start {
                self.clean_start
            } else if holds_only_statements {
                start >= floor
            } else {
                // A body may follow a header that is a macro, as in `EACH(i, n) STEP(i);`.
                let follows_header =
                    child.kind == Kind::Compound && start > self.atoms.start && text.is_macro(start - 1);
                !text.is_macro(start)
                    || (start >= floor && follows_header)
                    || (start > floor && text.plain(start - 1).is_some_and(can_precede_child))
            };
            child.clean_end = if index + 1 == count && shares_end {
                self.clean_end
            } else if holds_only_statements {
                end <= ceiling
            } else {
                let is_complete =
                    child.kind != Kind::Compound || text.is(end - 1, ";") || text.is(end - 1, "}");
                (!text.is_macro(end - 1) && is_complete) || (end < ceiling && text.plain(end).is_some())
            };
            floor = floor.max(end);
            child.mark_children(text);
        }
    }
}

/// Whether a child can start right after this token. In `if CONDITION`, the macro also holds the parentheses.
fn can_precede_child(token: &[u8]) -> bool {
    token[0].is_ascii_punctuation() && token[0] != b'_'
        || matches!(token, b"return" | b"else" | b"do" | b"case")
}

struct Builder<'a, 'u> {
    file: Option<&'a UserFile<'u>>,
    /// The atoms that are statements by themselves, and so end no other.
    empty_statements: FxHashSet<usize>,
}

impl<'u> Builder<'_, 'u> {
    fn copy(&mut self, cursor: Cursor<'u>, kind: Kind, depth: usize) -> Result<Node<'u>, TooDeep<'u>> {
        if depth > MAX_DEPTH {
            return Err(TooDeep(cursor.position()));
        }
        let parts = if matches!(kind, Kind::Tag | Kind::Function) { vec![] } else { cursor.children() };
        let mut children = Vec::with_capacity(parts.len());
        for (index, &part) in parts.iter().enumerate() {
            let part_kind = part.kind();
            let repeats_a_tag = part_kind == Kind::Tag && matches!(kind, Kind::Variable | Kind::Typedef);
            if repeats_a_tag || matches!(part_kind, Kind::Annotation | Kind::Parameter) {
                continue;
            }
            let child = self.copy(part, part_kind, depth + 1)?;
            let is_last = index + 1 == parts.len();
            match kind {
                Kind::Compound => statement(child).flatten_into(&mut children),
                Kind::Label | Kind::Case | Kind::Default | Kind::OtherStmt if is_last => {
                    children.push(statement(child))
                }
                Kind::If if index > 0 => children.push(body(child)),
                Kind::Do if index == 0 => children.push(body(child)),
                Kind::For | Kind::While | Kind::Switch if is_last => children.push(body(child)),
                _ => children.push(child),
            }
        }
        // Attributes and pragmas on a statement are hints, and count as the blank space before it.
        if kind == Kind::OtherStmt
            && let Some(inner) = children.pop_if(|inner| inner.kind != Kind::Empty)
        {
            return Ok(inner);
        }
        let extent = cursor.extent();
        let implicit = kind == Kind::OtherExpr
            && matches!(parts[..], [only] if only.is_expression() && only.extent() == extent);
        let atoms = if implicit { children[0].atoms.clone() } else { self.atoms(extent).unwrap_or_default() };
        if kind == Kind::Empty && !atoms.is_empty() {
            self.empty_statements.insert(atoms.end - 1);
        }
        Ok(Node {
            cursor,
            kind,
            children,
            atoms,
            clean_start: false,
            clean_end: false,
            bare: false,
            implicit,
        })
    }

    fn atoms(&self, [start, end]: [Position; 2]) -> Option<Atoms> {
        let file = self.file?;
        let text = file.text.as_ref()?;
        let offset =
            |position: Position| position.in_file().filter(|(it, _)| it.key() == file.key).map(|it| it.1);
        // An end inside a macro's argument is reported as the start of the macro's use.
        let last = offset(end)?.checked_sub(u32::from(!end.is_from_macro()))?;
        let (first, last) = (text.atom_at(offset(start)?)?, text.atom_at(last)?);
        (first <= last).then_some(first..last + 1)
    }
}

fn statement(node: Node) -> Node {
    if node.cursor.is_expression() { node.wrapped(Kind::ExprStmt) } else { node }
}

fn body(node: Node) -> Node {
    if node.kind == Kind::Compound {
        return node;
    }
    let mut block = statement(node).wrapped(Kind::Compound);
    for only in std::mem::take(&mut block.children) {
        only.flatten_into(&mut block.children);
    }
    block
}
