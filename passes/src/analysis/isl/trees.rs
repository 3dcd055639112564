//! isl's AST builder: the loops that visit a schedule's instances in order, and the expressions for their bounds.

use super::{Handle, Relation, Set, take};
use super::{isl_set_coalesce, isl_set_copy, isl_set_remove_divs};
use std::ffi::{CStr, c_char, c_int};
use std::marker::PhantomData;

unsafe extern "C" {
    fn isl_set_params(set: Handle) -> Handle;
    fn isl_set_intersect_params(set: Handle, parameters: Handle) -> Handle;
    fn isl_set_dim_min(set: Handle, dim: c_int) -> Handle;
    fn isl_set_dim_max(set: Handle, dim: c_int) -> Handle;
    fn isl_pw_aff_coalesce(value: Handle) -> Handle;
    fn isl_id_get_name(id: Handle) -> *const c_char;
    fn isl_id_free(id: Handle) -> Handle;
    fn isl_ast_build_from_context(known: Handle) -> Handle;
    fn isl_ast_build_free(build: Handle) -> Handle;
    fn isl_ast_build_expr_from_set(build: Handle, set: Handle) -> Handle;
    fn isl_ast_build_expr_from_pw_aff(build: Handle, value: Handle) -> Handle;
    fn isl_ast_build_node_from_schedule_map(build: Handle, schedule: Handle) -> Handle;
    fn isl_ast_expr_free(expr: Handle) -> Handle;
    fn isl_ast_expr_get_type(expr: Handle) -> c_int;
    fn isl_ast_expr_get_id(expr: Handle) -> Handle;
    fn isl_ast_expr_get_val(expr: Handle) -> Handle;
    fn isl_ast_expr_get_op_type(expr: Handle) -> c_int;
    fn isl_ast_expr_get_op_n_arg(expr: Handle) -> c_int;
    fn isl_ast_expr_get_op_arg(expr: Handle, position: c_int) -> Handle;
    fn isl_ast_node_free(node: Handle) -> Handle;
    fn isl_ast_node_get_type(node: Handle) -> c_int;
    fn isl_ast_node_for_get_init(node: Handle) -> Handle;
    fn isl_ast_node_for_get_cond(node: Handle) -> Handle;
    fn isl_ast_node_for_get_inc(node: Handle) -> Handle;
    fn isl_ast_node_for_get_body(node: Handle) -> Handle;
    fn isl_ast_node_if_get_cond(node: Handle) -> Handle;
    fn isl_ast_node_if_get_then_node(node: Handle) -> Handle;
    fn isl_ast_node_if_has_else_node(node: Handle) -> c_int;
    fn isl_ast_node_if_get_else_node(node: Handle) -> Handle;
    fn isl_ast_node_block_get_children(node: Handle) -> Handle;
    fn isl_ast_node_user_get_expr(node: Handle) -> Handle;
    fn isl_ast_node_list_size(list: Handle) -> c_int;
    fn isl_ast_node_list_get_at(list: Handle, position: c_int) -> Handle;
    fn isl_ast_node_list_free(list: Handle) -> Handle;
}

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Int(i64),
    /// A parameter, a statement, or `cN`: the counter of the loop over dimension N of the schedule.
    Name(String),
    Apply(Operator, Vec<Term>),
}

/// In the order of isl's `isl_ast_expr_op_type`.
#[derive(Clone, Copy, Debug, PartialEq, strum::FromRepr)]
pub enum Operator {
    And,
    AndThen,
    Or,
    OrElse,
    Max,
    Min,
    Minus,
    Add,
    Sub,
    Mul,
    ExactQuotient,
    FlooredQuotient,
    /// The dividend is not negative.
    Quotient,
    Remainder,
    /// It is only compared with zero.
    TestedRemainder,
    LazySelect,
    Select,
    Eq,
    Le,
    Lt,
    Ge,
    Gt,
    Call,
}

#[derive(Debug, PartialEq)]
pub enum Tree {
    For { counter: String, first: Term, last: Term, step: i64, body: Vec<Tree> },
    If { condition: Term, then: Vec<Tree>, otherwise: Vec<Tree> },
    Instance { statement: String, indices: Vec<Term> },
}

/// The builders are methods of what is known about the parameters, which simplifies their results.
impl Set<'_> {
    /// The values of the parameters for which the set has points, and perhaps a few more.
    pub fn parameters(&self) -> Self {
        // SAFETY: isl consumes the copy.
        Self(unsafe { isl_set_coalesce(isl_set_remove_divs(isl_set_params(self.share()))) }, PhantomData)
    }

    pub fn given(&self, parameters: &Self) -> Self {
        // SAFETY: isl consumes the copies.
        Self(unsafe { isl_set_intersect_params(self.share(), parameters.share()) }, PhantomData)
    }

    /// The test for the parameters to lie in a set.
    pub fn test(&self, parameters: &Self) -> Option<Term> {
        // SAFETY: isl consumes the copy.
        self.build(|build| unsafe { term(isl_ast_build_expr_from_set(build, parameters.share())) })
    }

    /// The least and the greatest value in a set of one dimension, where it has any.
    pub fn extent(&self, values: &Self) -> Option<[Term; 2]> {
        let values = values.given(self);
        let [least, greatest] = [isl_set_dim_min, isl_set_dim_max].map(|extreme| {
            // SAFETY: isl consumes the copy.
            self.build(|build| unsafe {
                term(isl_ast_build_expr_from_pw_aff(build, isl_pw_aff_coalesce(extreme(values.share(), 0))))
            })
        });
        Some([least?, greatest?])
    }

    /// The code that runs a schedule's instances in order.
    pub fn scan(&self, schedule: &Relation) -> Option<Vec<Tree>> {
        // SAFETY: isl consumes the copy.
        self.build(|build| unsafe { trees(isl_ast_build_node_from_schedule_map(build, schedule.share())) })
    }

    fn share(&self) -> Handle {
        // SAFETY: the set is live or null.
        unsafe { isl_set_copy(self.0) }
    }

    fn build<T>(&self, make: impl FnOnce(Handle) -> Option<T>) -> Option<T> {
        // SAFETY: the builder is made here, lent to `make`, and freed.
        unsafe { consume(isl_ast_build_from_context(self.share()), isl_ast_build_free, make) }
    }
}

/// Reads a handle unless it is null, and frees it.
unsafe fn consume<T>(
    handle: Handle,
    free: unsafe extern "C" fn(Handle) -> Handle,
    read: impl FnOnce(Handle) -> Option<T>,
) -> Option<T> {
    let value = (!handle.is_null()).then(|| read(handle)).flatten();
    // SAFETY: the caller hands over the handle, with the function that frees its kind.
    unsafe { free(handle) };
    value
}

/// Consumes an expression.
unsafe fn term(expr: Handle) -> Option<Term> {
    // SAFETY: each part is read as the kind that isl says it is, and consumed once.
    unsafe {
        consume(expr, isl_ast_expr_free, |expr| match isl_ast_expr_get_type(expr) {
            0 => {
                let operator = Operator::from_repr(isl_ast_expr_get_op_type(expr).try_into().ok()?)?;
                let operands =
                    (0..isl_ast_expr_get_op_n_arg(expr)).map(|at| term(isl_ast_expr_get_op_arg(expr, at)));
                Some(Term::Apply(operator, operands.collect::<Option<_>>()?))
            }
            1 => consume(isl_ast_expr_get_id(expr), isl_id_free, |id| {
                Some(Term::Name(CStr::from_ptr(isl_id_get_name(id)).to_str().ok()?.into()))
            }),
            _ => take(isl_ast_expr_get_val(expr)).map(Term::Int),
        })
    }
}

/// Consumes a node.
unsafe fn trees(node: Handle) -> Option<Vec<Tree>> {
    // SAFETY: each part is read as the kind that isl says it is, and consumed once.
    unsafe {
        consume(node, isl_ast_node_free, |node| match isl_ast_node_get_type(node) {
            1 => {
                let (counter, last) = upper_bound(term(isl_ast_node_for_get_cond(node))?)?;
                let Term::Int(step) = term(isl_ast_node_for_get_inc(node))? else { return None };
                let (first, body) =
                    (term(isl_ast_node_for_get_init(node))?, trees(isl_ast_node_for_get_body(node))?);
                Some(vec![Tree::For { counter, first, last, step, body }])
            }
            2 => Some(vec![Tree::If {
                condition: term(isl_ast_node_if_get_cond(node))?,
                then: trees(isl_ast_node_if_get_then_node(node))?,
                otherwise: match isl_ast_node_if_has_else_node(node) {
                    0 => vec![],
                    _ => trees(isl_ast_node_if_get_else_node(node))?,
                },
            }]),
            3 => consume(isl_ast_node_block_get_children(node), isl_ast_node_list_free, |list| {
                let children =
                    (0..isl_ast_node_list_size(list)).map(|at| trees(isl_ast_node_list_get_at(list, at)));
                Some(children.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
            }),
            5 => {
                let Term::Apply(Operator::Call, parts) = term(isl_ast_node_user_get_expr(node))? else {
                    return None;
                };
                let (Term::Name(statement), indices) = parts.split_first()? else { return None };
                Some(vec![Tree::Instance { statement: statement.clone(), indices: indices.to_vec() }])
            }
            _ => None,
        })
    }
}

/// The counter that a loop's condition tests, and its last value.
fn upper_bound(condition: Term) -> Option<(String, Term)> {
    let Term::Apply(operator, operands) = condition else { return None };
    let [Term::Name(counter), limit] = <[Term; 2]>::try_from(operands).ok()? else { return None };
    match operator {
        Operator::Le => Some((counter, limit)),
        Operator::Lt => Some((counter, Term::Apply(Operator::Sub, vec![limit, Term::Int(1)]))),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::super::Context;
    use super::*;

    #[test]
    fn a_schedule_becomes_a_loop() {
        let isl = Context::default();
        let schedule = isl.relation("[n] -> { S[i] -> [-i] : 0 <= i <= n }");
        let name = |name: &str| Term::Name(name.into());
        let negated = |term| Term::Apply(Operator::Minus, vec![term]);
        let body = vec![Tree::Instance { statement: "S".into(), indices: vec![negated(name("c0"))] }];
        let expected =
            Tree::For { counter: "c0".into(), first: negated(name("n")), last: Term::Int(0), step: 1, body };
        assert_eq!(isl.points("[n] -> { : }").scan(&schedule), Some(vec![expected]));
    }
}
