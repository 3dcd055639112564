//! Copies statements with other expressions in place of some of their variables.

use super::nest::parts;
use crate::analysis::Analysis;
use crate::make;
use crate::renaming::has_word;
use pcc_dialects::ir::*;

pub struct Renaming<'a, 'p> {
    pub an: &'a Analysis<'p>,
    /// The 64-bit value that each index has.
    pub values: Vec<(VarId, Expr)>,
    /// Places, and those that stand in for them.
    pub places: Vec<(Place, Place)>,
}

impl Renaming<'_, '_> {
    /// The copy of a plain statement. Its declarations become assignments.
    pub fn statement(&self, stmt: &Stmt) -> Vec<Stmt> {
        let block = |block| parts(block).into_iter().flat_map(|it| self.statement(it)).collect();
        let at = stmt.location;
        match &stmt.kind {
            StmtKind::If { condition, then, otherwise } => {
                vec![make::branch(self.expr(condition), block(then), block(otherwise), at)]
            }
            StmtKind::Declare(all) => {
                let set = |Declarator { var, value }: &Declarator| {
                    Some(make::assign(
                        self.place(&Place::var(&self.an.program[*var])),
                        self.expr(value.as_ref()?),
                        at,
                    ))
                };
                all.iter().filter_map(set).collect()
            }
            kind => {
                let mut copy = Stmt::new(kind.clone(), at);
                copy.parts_mut(&mut |part| self.rename(part, false));
                vec![copy]
            }
        }
    }

    pub fn expr(&self, expr: &Expr) -> Expr {
        let mut copy = expr.clone();
        self.rename(NodeMut::Expr(&mut copy), false);
        copy
    }

    pub fn place(&self, place: &Place) -> Place {
        let mut copy = place.clone();
        self.rename(NodeMut::Place(&mut copy), false);
        copy
    }

    /// In the arithmetic of a subscript an index stays wide, because narrowing it would stop the vectorizer.
    fn rename(&self, node: NodeMut, is_subscript: bool) {
        match node {
            NodeMut::Place(place) => {
                match self.places.iter().find(|(old, _)| {
                    old == place || old.as_var().is_some_and(|var| self.is_named(var, place))
                }) {
                    Some((_, new)) => *place = new.clone(),
                    None => NodeMut::Place(place).parts(&mut |part| self.rename(part, true)),
                }
            }
            NodeMut::Expr(expr) => {
                unwrap_name(expr);
                if let ExprKind::Named { text, value } = &expr.kind
                    && self.is_mentioned_in(text)
                {
                    *expr = (**value).clone();
                }
                let stays_wide = is_subscript
                    && matches!(expr.ty, Type::Int { signed: true, .. } | Type::Int { bytes: 8, .. });
                if let ExprKind::Load(place) = &expr.kind
                    && let Some(value) = self.value_of(place)
                {
                    *expr = if stays_wide { value.clone() } else { narrowed(value.clone(), &expr.ty) };
                    return;
                }
                let is_linear = matches!(
                    expr.kind,
                    ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, ..)
                        | ExprKind::Unary(UnaryOp::Neg, _)
                        | ExprKind::Paren(_)
                        | ExprKind::Convert { cast: None, .. }
                );
                if let ExprKind::Intrinsic(call) = &mut expr.kind {
                    call.args.iter_mut().for_each(|arg| self.pass_index_by_value(&mut arg.value));
                }
                NodeMut::Expr(expr).parts(&mut |part| self.rename(part, stays_wide && is_linear));
            }
        }
    }

    /// Whether a constant such as `sizeof s` names a variable whose declaration is not copied.
    fn is_mentioned_in(&self, text: &[u8]) -> bool {
        let vars = self.values.iter().map(|it| it.0).chain(self.places.iter().filter_map(|it| it.0.as_var()));
        let mut declared =
            vars.filter_map(|var| self.an.program.vars.get(&var)).filter(|it| it.declaration.is_some());
        declared.any(|var| has_word(text, var.name))
    }

    fn pass_index_by_value(&self, operand: &mut Operand) {
        if let Operand::Reference(place) = operand
            && self.value_of(place).is_some()
        {
            *operand = Operand::Value(place.clone().load());
        }
    }

    fn value_of(&self, place: &Place) -> Option<&Expr> {
        self.values.iter().find(|(var, _)| self.is_named(*var, place)).map(|(_, value)| value)
    }

    fn is_named(&self, var: VarId, place: &Place) -> bool {
        place.as_var().is_some_and(|it| self.an.overlays.twin(it) == self.an.overlays.twin(var))
    }
}

/// Drops the text of a macro or a statement function, which names the old variables.
pub fn unwrap_name(expr: &mut Expr) {
    if let ExprKind::Named { value, .. } = &expr.kind
        && Node::Expr(value).any(&mut |node| matches!(node, Node::Place(_)))
    {
        expr.kind = ExprKind::Paren(value.clone());
    }
}

/// Whether an operation may leave an operand unevaluated, which then must not be copied out of it.
pub fn is_lazy(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Select(_) | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..))
}

/// What a cast calls a type, if it is one of the usual ones.
pub fn type_name(ty: &Type) -> Option<&'static str> {
    Some(match ty {
        Type::Int { bytes: 4, signed: true } => "int",
        Type::Int { bytes: 4, signed: false } => "unsigned",
        Type::Int { bytes: 8, signed: true } => "long",
        Type::Int { bytes: 8, signed: false } => "unsigned long",
        Type::Real { bytes: 4 } => "float",
        Type::Real { bytes: 8 } => "double",
        _ => return None,
    })
}

fn narrowed(value: Expr, ty: &Type) -> Expr {
    if *ty == value.ty {
        return value;
    }
    let name = type_name(ty).unwrap_or("int");
    Expr::new(ExprKind::Convert { value: Box::new(value), cast: Some(name.into()) }, ty.clone())
}
