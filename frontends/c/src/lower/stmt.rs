//! Statements, but for loops and declarations.

use super::Lowering;
use crate::clang::Kind;
use crate::syntax::Node;
use pcc_dialects::ir::*;

impl<'u> Lowering<'_, 'u> {
    /// A statement without its origin. If it is `anchored`, it will get one.
    pub(super) fn statement(&mut self, node: &Node<'u>, anchored: bool) -> Stmt {
        Stmt::new(self.statement_kind(node, anchored), self.location(node))
    }

    fn statement_kind(&mut self, node: &Node<'u>, anchored: bool) -> StmtKind {
        let children = &node.children;
        match node.kind {
            Kind::ExprStmt => evaluation(self.value(&children[0])),
            Kind::Declarations => self.declarations(node),
            Kind::Empty => StmtKind::Inert(";".into()),
            Kind::Compound => StmtKind::Scope(Scope { body: self.block(node, anchored), ..Scope::default() }),
            Kind::If => StmtKind::If {
                condition: self.value(&children[0]),
                then: self.block(&children[1], anchored),
                otherwise: children.get(2).map(|it| self.block(it, anchored)).unwrap_or_default(),
            },
            Kind::Switch => self.switch(node, anchored),
            Kind::For | Kind::While | Kind::Do => self.repetition(node, anchored),
            Kind::Case | Kind::Default => {
                self.function.has_nested_case = true;
                StmtKind::Inert(self.case_label(node))
            }
            Kind::Label => StmtKind::Label(node.cursor.name()),
            Kind::Goto => {
                let label = node.cursor.children().first().map(|label| label.name());
                StmtKind::Jump(Jump::Goto(label.unwrap_or_default()))
            }
            Kind::Break => StmtKind::Jump(Jump::Break(None)),
            Kind::Continue => StmtKind::Jump(Jump::Continue(None)),
            Kind::Return => StmtKind::Return(children.first().map(|value| self.stored_value(value))),
            Kind::ComputedGoto => {
                let operands = self.unprinted(|this| this.operand_values(node));
                self.ask_for_text("a computed goto");
                StmtKind::Opaque(Opaque { operands, jumps: true, ..Opaque::default() })
            }
            Kind::Asm => self.assembly(node),
            // An attribute alone, such as `fallthrough`, only silences a warning.
            Kind::OtherStmt => StmtKind::Inert(self.text_of(node).unwrap_or_else(|| ";".into())),
            // The first part of a `for`.
            _ => evaluation(self.value(node)),
        }
    }

    fn switch(&mut self, node: &Node<'u>, anchored: bool) -> StmtKind {
        let is_case = |node: &Node| matches!(node.kind, Kind::Case | Kind::Default);
        let value = self.value(&node.children[0]);
        let body = &node.children[1];
        let cases_have_text = body.children.iter().filter(|it| is_case(it)).all(Node::has_text);
        let text = self.text().filter(|text| anchored && cases_have_text && body.has_plain_braces(text));

        let outer = std::mem::take(&mut self.function.has_nested_case);
        let mut arms = Vec::new();
        let mut rest = &body.children[..];
        while !rest.is_empty() {
            let (cases, after) = rest.split_at(rest.iter().take_while(|it| is_case(it)).count());
            let (stmts, after) = after.split_at(after.iter().take_while(|it| !is_case(it)).count());
            rest = after;
            let opening = cases.last().map_or(body.atoms.start, |case| case.atoms.end.saturating_sub(1));
            let closing = rest.first().map_or(body.atoms.end.saturating_sub(1), |case| case.atoms.start);
            let span = text.and_then(|text| self.span(text.between(opening, closing)));
            let labels = bstr::join(" ", cases.iter().map(|case| self.case_label(case)));
            arms.push((labels.into(), Block { span, ..Block::of(self.statements(stmts, span.is_some())) }));
        }
        if std::mem::replace(&mut self.function.has_nested_case, outer) {
            self.ask_for_text("a switch that jumps into a nested statement");
        }
        let has_default = body.children.iter().any(|it| it.kind == Kind::Default);
        StmtKind::Switch(Switch { value, arms, has_default })
    }

    fn case_label(&mut self, node: &Node<'u>) -> Text {
        if node.kind == Kind::Default {
            return "default:".into();
        }
        let mut ends = Vec::new();
        for end in &node.children {
            let spelling = self.text_of(end).or_else(|| Some(end.cursor.integer_value()?.to_string().into()));
            if spelling.is_none() {
                self.ask_for_text("a case whose value cannot be written out");
            }
            ends.extend(spelling);
        }
        [b"case ", &bstr::join(" ... ", ends)[..], b":"].concat().into()
    }
}

/// An expression whose value is not used.
fn evaluation(value: Expr) -> StmtKind {
    match value.kind {
        ExprKind::Assign { assign, .. } => StmtKind::Assign(*assign),
        ExprKind::Paren(inner) if matches!(inner.bare().kind, ExprKind::Assign { .. }) => evaluation(*inner),
        _ => StmtKind::Eval(value),
    }
}
