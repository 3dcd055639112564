//! Whether loops can store straight into a statement's target, where the back end might make a temporary or allocate.

use super::Expander;
use super::elements::ranges;
use super::rearrangements::shape;
use crate::analysis::control::constant;
use crate::analysis::reallocated;
use crate::make;
use pcc_dialects::ir::*;

impl Expander<'_, '_> {
    /// The loops, if they can store straight into a statement's target.
    pub(super) fn in_place(&self, stmt: &Stmt, loops: Vec<Stmt>) -> Option<Vec<Stmt>> {
        let at = stmt.location;
        let loops = match make::joined(BinaryOp::And, self.tests_for_no_temporary(stmt)?) {
            Some(are_apart) => vec![make::branch(are_apart, loops, vec![stmt.clone()], at)],
            None => loops,
        };
        Some(match &stmt.kind {
            StmtKind::Assign(assign) => match self.keeps_allocation(assign)? {
                Some([exists, fits]) => {
                    let fitting = make::branch(fits, loops, vec![stmt.clone()], at);
                    vec![make::branch(exists, vec![fitting], vec![stmt.clone()], at)]
                }
                None => loops,
            },
            _ => loops,
        })
    }

    /// For an assignment that may reallocate its target, the two tests that it does not.
    fn keeps_allocation(&self, assign: &Assign) -> Option<Option<[Expr; 2]>> {
        let Some(handle) = reallocated(assign) else { return Some(None) };
        let size = |[first, last, step]: [Expr; 3]| {
            (constant(&step) == Some(1)).then(|| Expr::binary(BinaryOp::Sub, last, first))
        };
        let (own, given) = (ranges(&assign.target)?, shape(&assign.value)?);
        let is_itself = own == given;
        let pairs = own.into_iter().zip(given);
        let tests = pairs
            .map(|(own, given)| Some(make::test(BinaryOp::Eq, size(own)?, size(given)?)))
            .collect::<Option<Vec<_>>>()?;

        Some(
            make::joined(BinaryOp::And, tests)
                .filter(|_| !is_itself)
                .map(|fits| [make::inquiry(Inquiry::Exists, handle), fits]),
        )
    }
}
