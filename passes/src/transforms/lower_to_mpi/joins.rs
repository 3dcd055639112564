//! Lowers the choice between a joined partition and the partitions as they were.

use super::{Lowering, resolved};
use crate::distribution::as_mpi;
use crate::fusion::joined;
use crate::transforms::resolve_communication::world::twin_of_test;
use pcc_dialects::ir::*;

impl Lowering<'_> {
    /// Lets the support code make the choice if the joined partition is resolved. If only the others are, the
    /// runtime must not run it on their arrays, and they are returned to stand for the statement.
    pub(super) fn choose_join(&self, stmt: &mut Stmt) -> Option<Block> {
        let header = resolved(&joined(stmt)?.setup).cloned();
        let StmtKind::If { condition, otherwise, .. } = &mut stmt.kind else { return None };
        if let Some(DirectOp::Resolved { blocks, .. }) = header {
            ask_support(NodeMut::Expr(condition), blocks);
            return None;
        }
        let mut is_resolved = self.is_self_contained;
        otherwise.walk(&mut |it| is_resolved |= matches!(as_mpi(it), Some(MpiOp::Direct(_))));
        is_resolved.then(|| std::mem::take(otherwise))
    }
}

fn ask_support(mut node: NodeMut, blocks: u32) {
    if let NodeMut::Expr(Expr { kind: ExprKind::Call(call), .. }) = &mut node
        && let Callee::Runtime(name) = call.callee
        && let Some(twin) = twin_of_test(&name)
    {
        call.callee = Callee::Runtime(format!("spmd_{twin}").as_str().into());
        // Where the runtime has a template, plain source has its blocks.
        if let Some(template) = call.args.first_mut().filter(|_| twin == "in_slabs") {
            template.value = super::int(blocks);
        }
    }
    node.parts(&mut |part| ask_support(part, blocks));
}
