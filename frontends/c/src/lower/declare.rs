//! Declarations of variables: their text, array lengths and initial values.

use super::Lowering;
use super::opaque::has_effects;
use super::place::address_of;
use super::symbols::attribute;
use super::types::dimensions;
use crate::clang::{Cursor, Kind, Shape};
use crate::syntax::{Node, TooDeep};
use pcc_dialects::ir::*;

impl<'u> Lowering<'_, 'u> {
    /// A declaration statement.
    pub(super) fn declarations(&mut self, node: &Node<'u>) -> StmtKind {
        let mut declarators = Vec::new();
        // What the types evaluate, beyond the bounds of the variables.
        let mut evaluated = Vec::new();
        let mut defines_tag = false;
        for (index, part) in node.children.iter().enumerate() {
            match part.kind {
                Kind::Variable if !part.cursor.has_linkage() => {
                    let written =
                        declarators.is_empty().then(|| self.first_declaration_text(node, index)).flatten();
                    if std::mem::take(&mut defines_tag) && written.is_none() {
                        self.ask_for_text("a declaration that defines a type");
                    }
                    declarators.push(self.local(part, written, &mut evaluated));
                }
                Kind::Tag => defines_tag |= part.cursor.is_definition(),
                _ => {
                    if part.kind == Kind::Typedef && self.has_variable_length(part) {
                        evaluated.extend(self.unprinted(|this| this.operand_values(part)));
                    }
                    self.ask_for_text("a declaration of more than variables");
                }
            }
        }
        if declarators.is_empty() || !evaluated.is_empty() {
            self.ask_for_text("a declaration of a variable-length type");
        }
        let declared = if declarators.is_empty() {
            StmtKind::Inert(Text::default())
        } else {
            StmtKind::Declare(declarators)
        };
        if evaluated.is_empty() {
            return declared;
        }
        let location = self.location(node);
        let kinds = evaluated.into_iter().map(StmtKind::Eval).chain([declared]);
        StmtKind::Opaque(self.summarize(kinds.map(|kind| Stmt::new(kind, location)).collect(), true))
    }

    fn has_variable_length(&mut self, declaration: &Node<'u>) -> bool {
        dimensions(&self.ty(declaration.cursor.ty())).any(|dim| dim.extent.is_none())
    }

    /// The source text of the first variable of a statement, with its initializer only if it is static.
    fn first_declaration_text(&self, statement: &Node<'u>, index: usize) -> Option<Text> {
        let text = self.text().filter(|_| statement.clean_start && !self.function.redefines_macros)?;
        let variable = &statement.children[index];
        let value = initializer(variable).filter(|_| !variable.cursor.has_static_storage());
        let (end, terminator) = match (value, statement.children.get(index + 1)) {
            (Some(value), _) => (value.atoms.start.checked_sub(1)?, "="),
            (None, Some(next)) => (Some(variable.atoms.end).filter(|&end| end < next.atoms.start)?, ","),
            (None, None) => (statement.atoms.end.checked_sub(1)?, ";"),
        };
        (end > statement.atoms.start && text.is(end, terminator))
            .then(|| text.one_line(&(statement.atoms.start..end)))
    }

    fn local(&mut self, node: &Node<'u>, written: Option<Text>, evaluated: &mut Vec<Expr>) -> Declarator {
        let var = self.variable(node.cursor);
        let is_static = node.cursor.has_static_storage();
        let declaration = written.or_else(|| self.printed_declaration(node.cursor, is_static));
        if declaration.is_none() {
            self.ask_for_text("a declaration whose type cannot be written out");
        }
        self.program.vars[&var].declaration = declaration;
        evaluated.extend(self.set_bounds(var, node));
        if let Some(function) = attribute(node.cursor, "cleanup") {
            self.add_cleanup(Name::from(&function), var);
        }
        if is_static {
            self.set_initial(node.cursor, initializer(node));
        }
        let value = initializer(node).filter(|_| !is_static).map(|value| self.stored_value(value));
        // A string that fills an array does not decay.
        let ty = &self.program[var].ty;
        Declarator {
            var,
            value: value.map(|it| if ty.is_array() { Expr::new(it.kind, ty.clone()) } else { it }),
        }
    }

    fn printed_declaration(&mut self, variable: Cursor<'u>, with_initializer: bool) -> Option<Text> {
        Some(variable.printed(with_initializer))
            .filter(|text| !text.contains(&b'\n') && self.macros.can_respell(text))
    }

    fn add_cleanup(&mut self, function: Name, var: VarId) {
        let id = self.symbols.functions.get(&function).copied().unwrap_or(ProcId(function));
        let address = address_of(Place::var(&self.program[var]));
        let args = vec![Arg { position: 0, keyword: None, value: Operand::Value(address) }];
        let call = Call { callee: Callee::Direct(id, function), args };
        self.function.unplaced.push(Expr::new(ExprKind::Call(Box::new(call)), Type::Void));
    }

    pub(super) fn parameter(&mut self, cursor: Cursor<'u>) -> Result<VarId, TooDeep<'u>> {
        let var = self.variable(cursor);
        self.program.vars[&var].declaration = self.printed_declaration(cursor, false);
        let evaluated = self.set_bounds(var, &Node::new(cursor, None)?);
        self.function.unplaced.extend(evaluated.into_iter().filter(has_effects));
        Ok(var)
    }

    /// Records the lengths of a variable-length array, or of one that the variable points to. Returns those
    /// that cannot be bounds, because they do more than read or cannot be printed.
    fn set_bounds(&mut self, var: VarId, node: &Node<'u>) -> Vec<Expr> {
        if !self.has_variable_length(node) {
            return vec![];
        }
        // libclang lists the lengths from the innermost out, and then the initializer.
        let mut lengths = node.operands().rev().skip(usize::from(initializer(node).is_some()));
        let (mut bounds, mut unfit) = (Vec::new(), Vec::new());
        let mut layer = node.cursor.ty();
        let has_decayed =
            matches!(layer.canonical().shape(), Shape::Array { .. }) && self.program[var].ty.is_pointer();
        loop {
            layer = match layer.shape() {
                Shape::Pointer(target) => target,
                Shape::Array { element, sized, length } => {
                    let written = sized.then(|| lengths.next()).flatten().filter(|_| length.is_none());
                    let upper = written
                        .and_then(|written| self.upper_bound(written).map_err(|it| unfit.push(it)).ok());
                    bounds.push(Bounds { lower: None, upper });
                    element
                }
                _ => break,
            };
        }
        let var = &mut self.program.vars[&var];
        bounds.drain(..usize::from(has_decayed).min(bounds.len()));
        if bounds.iter().any(|it| it.upper.is_some()) {
            bounds.resize(dimensions(&var.ty).count(), Bounds::default());
            var.bounds = bounds;
        }
        unfit
    }

    /// The last index for a length, or else the length itself.
    fn upper_bound(&mut self, length: &Node<'u>) -> Result<Expr, Expr> {
        let (length, wanted) = self.catching(|this| this.value(length));
        if wanted.is_some() || has_effects(&length) {
            return Err(length);
        }
        let one = Expr::new(ExprKind::Int(1), length.ty.clone());
        Ok(Expr::binary(BinaryOp::Sub, length, one))
    }

    /// A declaration at file scope. A later one may define the variable, or complete its type.
    pub(super) fn global(&mut self, cursor: Cursor<'u>) -> Result<VarId, TooDeep<'u>> {
        let id = self.variable(cursor);
        let value = cursor.initializer().map(|value| Node::new(value, None)).transpose()?;
        let is_first_definition = !cursor.is_extern() && self.program[id].flags.external;
        if value.is_some() || is_first_definition {
            let (ty, declaration) = (self.ty(cursor.ty()), self.printed_declaration(cursor, false));
            let var = &mut self.program.vars[&id];
            (var.ty, var.declaration, var.location) =
                (ty, declaration, self.files.location(cursor.position()));
            var.flags.external = false;
            self.set_initial(cursor, value.as_ref());
        }
        Ok(id)
    }

    fn set_initial(&mut self, variable: Cursor<'u>, value: Option<&Node<'u>>) {
        let var = self.variable(variable);
        let ty = self.program[var].ty.clone();
        let is_small_integer = matches!(ty, Type::Int { bytes: ..=8, .. } | Type::Logical { .. });
        // An external variable without a value may be merged with one that has one, under `-fcommon`.
        let zero = (!variable.has_external_linkage()).then_some(0);
        let number = is_small_integer.then(|| value.map_or(zero, |it| it.cursor.integer_value())).flatten();
        self.program.vars[&var].initial = match number {
            Some(number) => Some(Expr::new(ExprKind::Int(number), ty)),
            None => {
                let has_pointers = self.program.holds_pointers(&ty);
                value
                    .filter(|it| may_hold_address(it, &ty, has_pointers))
                    .map(|it| self.unprinted(|this| this.value(it)))
            }
        };
    }
}

fn initializer<'n, 'u>(variable: &'n Node<'u>) -> Option<&'n Node<'u>> {
    variable.children.last().filter(|_| variable.cursor.initializer().is_some())
}

/// Whether a static's initializer is a pointer, names a variable or function anywhere, or may point at a string.
fn may_hold_address(value: &Node, ty: &Type, has_pointers: bool) -> bool {
    let mut found = ty.is_pointer();
    value.walk(&mut |node| {
        let names_symbol = || node.cursor.referenced().is_some_and(|it| it.kind() != Kind::Enumerator);
        found |= has_pointers && node.kind == Kind::String;
        found |= node.kind == Kind::CompoundLiteral || (node.kind == Kind::Name && names_symbol());
    });
    found
}
