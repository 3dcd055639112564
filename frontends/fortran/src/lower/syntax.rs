//! What is read from the parse tree alone: where statements lie, and which node declares what.

use super::*;
use std::ops::Range;

/// The parts of declarations that Flang's symbols do not keep as written.
#[derive(Default)]
pub struct Declarations<'t> {
    /// The specification of each of an array's dimensions.
    pub shapes: FxHashMap<SymbolId, Vec<Node<'t>>>,
    /// The lengths, of a string or a parameterized type, that are not constant.
    pub lengths: FxHashMap<SymbolId, Vec<Node<'t>>>,
    /// The expression of each statement function.
    pub statement_functions: FxHashMap<SymbolId, Node<'t>>,
    /// The procedures that are declared EXTERNAL, and so are no intrinsics whatever their names.
    pub externals: FxHashSet<SymbolId>,
}

impl<'t> Declarations<'t> {
    pub fn of(tree: &'t Tree<'t>) -> Self {
        let symbol = |name: Node| name.symbol().map(|id| tree[id].ultimate);
        let mut found = Self::default();
        for node in tree.root().descendants() {
            match node.kind() {
                Kind::TypeDeclarationStmt => {
                    let [ty, attributes, entities] = node.members();
                    for entity in entities.children() {
                        found.note_lengths(symbol(entity.child(0)), ty);
                        found.note_lengths(symbol(entity.child(0)), entity);
                    }
                    let names = || entities.children().filter_map(|entity| symbol(entity.child(0)));
                    names().for_each(|name| found.note_shape(Some(name), attributes));
                    if attributes.all(Kind::External).next().is_some() {
                        found.externals.extend(names());
                    }
                }
                Kind::EntityDecl | Kind::ObjectDecl | Kind::Declaration | Kind::CommonBlockObject => {
                    found.note_shape(symbol(node.child(0)), node.child(1));
                }
                Kind::FunctionStmt => {
                    found.note_lengths(
                        symbol(node.child(1)).map(|id| tree[id].result.unwrap_or(id)),
                        node.child(0),
                    );
                }
                Kind::ExternalStmt => found.externals.extend(node.all(Kind::Name).filter_map(symbol)),
                Kind::StmtFunctionStmt => {
                    found.statement_functions.extend(symbol(node.child(0)).map(|name| (name, node.child(2))));
                }
                _ => {}
            }
        }
        found
    }

    fn note_lengths(&mut self, symbol: Option<SymbolId>, specification: Node<'t>) {
        let lengths = specification.all(Kind::TypeParamValue).filter_map(|it| it.all(Kind::Expr).next());
        for (length, symbol) in lengths.filter(|it| it.value().is_none()).zip(symbol.into_iter().cycle()) {
            self.lengths.entry(symbol).or_default().push(length);
        }
    }

    fn note_shape(&mut self, symbol: Option<SymbolId>, specification: Node<'t>) {
        let is_dimension = |node: &Node| {
            matches!(node.kind(), Kind::ExplicitShapeSpec | Kind::AssumedShapeSpec | Kind::AssumedImpliedSpec)
        };
        let dimensions: Vec<_> = specification.descendants().filter(is_dimension).collect();
        if let Some(symbol) = symbol.filter(|_| !dimensions.is_empty()) {
            self.shapes.insert(symbol, dimensions);
        }
    }
}

/// The statements in a node that were written: Flang adds an END DO to each labelled DO.
pub fn statements(node: Node) -> impl DoubleEndedIterator<Item = Node> {
    node.all(Kind::Statement).filter(|it| it.source().is_some() || it.child(0).kind() != Kind::EndDoStmt)
}

/// The statements in a node, less those that are part of a logical IF or a FORALL statement.
pub fn whole_statements(node: Node) -> impl Iterator<Item = Node> {
    let mut end = None;
    statements(node).filter(move |it| {
        let own = it.source().map(|range| range.end);
        own.is_none() || std::mem::replace(&mut end, own) != own
    })
}

/// The labels that something in a node may jump to.
pub fn jump_targets(node: Node) -> impl Iterator<Item = i64> {
    use Kind::*;
    let labels = node.descendants().flat_map(|node| {
        let holder = match node.kind() {
            GotoStmt | ArithmeticIfStmt | AssignStmt | AltReturnSpec | EndLabel | EorLabel | ErrLabel => {
                Some(node)
            }
            ComputedGotoStmt => Some(node.child(0)),
            AssignedGotoStmt => Some(node.child(1)),
            _ => None,
        };
        holder.into_iter().flat_map(Node::children)
    });
    labels.filter(|node| node.kind() == Number).filter_map(Node::value)
}

impl Lowerer<'_> {
    /// The cooked range of a statement, with its label.
    pub(super) fn labelled_range(&self, statement: Node) -> Range<u32> {
        statement.source().unwrap_or_else(|| {
            // Flang replaces the END DO of a labelled DO by a CONTINUE, and forgets where it was.
            let earlier =
                statement.preceding().filter(|it| it.kind() == Kind::Statement).find_map(Node::source);
            let start = self.next_statement(earlier.map_or(0, |range| range.end));
            let length =
                self.tree.cooked[start as usize..].iter().take_while(|it| !b";\n".contains(it)).count();
            start..start + length as u32
        })
    }

    /// The start of the first statement after this cooked offset.
    pub(super) fn next_statement(&self, after: u32) -> u32 {
        let mut in_directive = false;
        let gap = self.tree.cooked[after as usize..].iter().take_while(|&&byte| {
            in_directive = byte == b'!' || (in_directive && byte != b'\n');
            in_directive || b" ;\n".contains(&byte)
        });
        after + gap.count() as u32
    }

    /// The cooked ranges of a statement's label, which may be empty, and of the rest.
    pub(super) fn split_label(&self, statement: Node) -> (Range<u32>, Range<u32>) {
        let Range { start, end } = self.labelled_range(statement);
        let text = &self.tree.cooked[start as usize..end as usize];
        let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (start..start + digits as u32, end - text[digits..].trim_ascii_start().len() as u32..end)
    }

    /// The cooked range of a statement or construct, without its first label; `None` if it holds no statement.
    pub(super) fn range(&self, node: Node) -> Option<Range<u32>> {
        let (first, last) = (statements(node).next()?, statements(node).next_back()?);
        Some(self.split_label(first).1.start..self.labelled_range(last).end)
    }

    /// A statement's text without its label, unless it is a FORMAT, which is nothing without one.
    pub(super) fn statement_text(&self, statement: Node) -> Text {
        let text = self.sources.text(self.split_label(statement).1);
        match statement.value().filter(|_| statement.child(0).kind() == Kind::FormatStmt) {
            Some(label) => [format!("{label} ").as_bytes(), &text].concat().into(),
            None => text,
        }
    }
}
