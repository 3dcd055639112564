//! Gives each statement of an owner-executed nest a nest of its own, so that each can run where its plane is.
//!
//! ```text
//! do j = 1, m                 do j = 1, m; u(j,0) = u(j,n); end do
//!   u(j,0) = u(j,n)     =>    do j = 1, m; u(j,n+1) = u(j,1); end do
//!   u(j,n+1) = u(j,1)
//! end do
//! ```

use crate::analysis::Analysis;
use crate::distribution::separable;
use crate::edits::Edits;
use crate::{Options, Pass};
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "split-boundary-loops",
    summary: "Splits a nest that sets several boundary planes, so that each plane's owner sets its own.",
    options: &[],
    run,
};

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    let mut owned = vec![];
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| {
            if stmt
                .loop_facts()
                .and_then(|it| it.placement.as_ref())
                .is_some_and(|it| it.order == Order::Owner)
            {
                owned.push(stmt);
            }
        });
    }
    if owned.is_empty() {
        return Ok(());
    }
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    for stmt in owned {
        if let Some(parts @ 2..) = separable(&an, stmt) {
            edits.replace(stmt, move |stmt| (0..parts).map(|part| nest_of(&stmt, part)).collect());
        }
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

/// The nest with only one of its innermost statements.
fn nest_of(stmt: &Stmt, part: usize) -> Stmt {
    let mut copy = stmt.clone();
    if let StmtKind::For(counted) = &mut copy.kind {
        let kept = match &counted.body.stmts[..] {
            [inner] => nest_of(inner, part),
            all => all[part].clone(),
        };
        counted.body = Block::of(vec![kept]);
        copy.origin = None;
    }
    copy
}
