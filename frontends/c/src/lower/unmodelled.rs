//! The constructs that have no operation, and what each can do.

use super::Lowering;
use super::opaque::add_operand;
use super::place::address_of;
use crate::clang::Kind;
use crate::syntax::Node;
use bstr::ByteSlice;
use pcc_dialects::ir::*;

/// Stands for the instructions of an `asm` statement: a call without source.
const ASSEMBLY: &str = "__asm__";

impl<'u> Lowering<'_, 'u> {
    pub(super) fn unmodelled(&mut self, node: &Node<'u>, ty: Type) -> Expr {
        match node.kind {
            Kind::BraceList => {
                let whole = self.ty(node.cursor.ty());
                self.opaque_operation("a brace initializer", node, whole)
            }
            Kind::LabelAddress => self.opaque_value("the address of a label", vec![], ty),
            Kind::Operator(_) => self.opaque_operation("a part of a complex number", node, ty),
            Kind::StmtExpr => {
                let body = self.unprinted(|this| this.block(&node.children[0], false));
                let opaque =
                    self.summarize(vec![Stmt::new(StmtKind::Group(body), self.location(node))], false);
                self.asking("a statement expression", opaque, ty)
            }
            _ => self.builtin(node, ty),
        }
    }

    fn builtin(&mut self, node: &Node<'u>, ty: Type) -> Expr {
        match self.candidate_arms(node)[..] {
            [] => {}
            [chosen] => return self.value(chosen),
            ref several => {
                let arms = self.unprinted(|this| several.iter().map(|arm| this.value(arm)).collect());
                return self.opaque_value("a generic selection", arms, ty);
            }
        }
        let keyword = keyword(node);
        let is_constant = keyword == "__builtin_offsetof" || keyword == "__builtin_types_compatible_p";
        if is_constant && let Some(constant) = self.folded(node, &ty) {
            return constant;
        }
        if keyword.is_empty()
            && let [tested, .., otherwise] = &node.children[..]
        {
            let arms = self.unprinted(|this| vec![this.value(tested), this.value(otherwise)]);
            return self.opaque_value("a conditional without a middle operand", arms, ty);
        }
        if is_constant || !keyword.starts_with(b"__") {
            return self.opaque_operation("a designated initializer or an offset", node, ty);
        }
        // `va_arg` and the atomic operations write through their operands.
        let operands = self.unprinted(|this| this.operand_values(node));
        let opaque = self.worst_case(Opaque { operands, ..Opaque::default() });
        self.asking("a compiler builtin", opaque, ty)
    }

    /// The arms that a `_Generic` or `__builtin_choose_expr` may stand for; none for any other node.
    /// libclang does not say which arm is chosen, but it has the type of the whole.
    pub(super) fn candidate_arms<'n>(&self, node: &'n Node<'u>) -> Vec<&'n Node<'u>> {
        match (node.kind, &node.children[..]) {
            (Kind::Generic, [_, arms @ ..]) => {
                arms.iter().filter(|arm| arm.cursor.ty() == node.cursor.ty()).collect()
            }
            (Kind::OtherExpr, [test, yes, no]) if keyword(node) == "__builtin_choose_expr" => {
                vec![if test.cursor.integer_value() == Some(0) { no } else { yes }]
            }
            _ => vec![],
        }
    }

    pub(super) fn compound_literal(&mut self, node: &Node<'u>) -> Expr {
        let ty = self.ty(node.cursor.ty());
        self.opaque_operation("a compound literal", node, ty)
    }

    pub(super) fn assembly(&mut self, node: &Node<'u>) -> StmtKind {
        // Any operand that names storage may be an output.
        let operand = |this: &mut Self, it: &Node<'u>| address_of(this.place(it));
        let operands = self.unprinted(|this| {
            let labels_left_out = node.operands().filter(|it| it.kind != Kind::LabelAddress);
            labels_left_out.map(|it| operand(this, it)).collect()
        });
        let mut opaque = self.worst_case(Opaque { operands, ..Opaque::default() });
        opaque.jumps |= node.operands().any(|it| it.kind == Kind::LabelAddress);
        let text = self.text_of(node).unwrap_or_default().replace(" ", "");
        let instructions = text.split_once_str("(").map_or(&b""[..], |(_, rest)| rest);
        if !instructions.starts_with(b"\"\":") && !instructions.starts_with(b"\"\")") {
            opaque.calls.push(ProcId::new(ASSEMBLY));
        }
        self.ask_for_text("inline assembly");
        StmtKind::Opaque(opaque)
    }

    pub(super) fn operand_values(&mut self, node: &Node<'u>) -> Vec<Expr> {
        node.operands().map(|operand| self.value(operand)).collect()
    }

    /// An operation that does nothing but evaluate its operands.
    pub(super) fn opaque_operation(&mut self, what: &'static str, node: &Node<'u>, ty: Type) -> Expr {
        let operands = self.unprinted(|this| this.operand_values(node));
        self.opaque_value(what, operands, ty)
    }

    pub(super) fn opaque_value(&mut self, what: &'static str, operands: Vec<Expr>, ty: Type) -> Expr {
        let mut opaque = Opaque::default();
        operands.into_iter().for_each(|operand| add_operand(&mut opaque, operand));
        self.asking(what, opaque, ty)
    }

    fn asking(&mut self, what: &'static str, opaque: Opaque, ty: Type) -> Expr {
        self.ask_for_text(what);
        Expr::new(ExprKind::Opaque(Box::new(Opaque { what: what.into(), ..opaque })), ty)
    }
}

/// The token that an expression starts with; empty if that is its first operand's.
fn keyword(node: &Node) -> Text {
    let start = |node: &Node| node.cursor.extent()[0] == node.children[0].cursor.extent()[0];
    if !node.children.is_empty() && start(node) { Text::default() } else { node.cursor.first_token() }
}
