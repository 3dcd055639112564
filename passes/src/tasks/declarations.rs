//! Moves C's declarations out of a graph, whose tasks become blocks of their own.
//!
//! ```text
//! double a = f(n);          double a; double b;
//! double b = g(n);    =>    task: a = f(n);   task: b = g(n);
//! ```

use crate::analysis::effects::computed_value;
use crate::make;
use crate::renaming::has_word;
use pcc_dialects::ir::*;

/// Whether a declaration can be made before these statements, with its values assigned where it stood.
pub fn can_hoist(program: &Program, declarators: &[Declarator], across: &[Stmt]) -> bool {
    let is_plain = |declarator: &Declarator| {
        let var = &program[declarator.var];
        let mut element = &var.ty;
        while element.is_array() {
            element = element.element();
        }
        var.storage == Storage::Automatic
            && var.bounds.is_empty()
            && !var.flags.volatile
            && element.is_arithmetic()
            && (computed_value(declarator).is_none() || var.ty.is_arithmetic())
    };
    let names = || declarators.iter().map(|it| program[it.var].name);
    declarators.iter().all(is_plain)
        && !across.iter().any(|stmt| names().any(|it| mentions(program, stmt, it)))
}

/// Whether a name occurs in a statement's text, or in what its macros stand for.
fn mentions(program: &Program, stmt: &Stmt, name: Name) -> bool {
    let is_in = |text: &[u8]| has_word(text, name);
    let text =
        stmt.span().and_then(|it| program.files.get(&it.file)?.bytes.get(it.start as usize..it.end as usize));
    let mut found = text.is_none_or(is_in);
    stmt.walk(&mut |inner| {
        inner.walk_nodes(&mut |node| {
            found |= match node {
                Node::Place(place) => place.as_var().is_some_and(|var| program[var].name == name),
                Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => {
                    matches!(call.callee, Callee::Direct(_, called) if called == name)
                }
                Node::Expr(Expr { kind: ExprKind::Opaque(it), .. }) => is_in(&it.text),
                Node::Expr(_) => false,
            }
        });
    });
    found
}

/// Takes the declarations out of these tasks, and drops the tasks that were nothing else.
pub fn hoist(tasks: &mut Block, vars: &mut Table<VarId, Var>, at: Location) -> Vec<Stmt> {
    let mut hoisted = vec![];
    for mut stmt in std::mem::take(&mut tasks.stmts) {
        if let Some(task) = stmt.as_task_mut() {
            hoisted.extend(hoist(&mut task.body, vars, at));
            tasks.stmts.extend((!task.body.stmts.is_empty()).then_some(stmt));
        } else if let StmtKind::Declare(mut all) = stmt.kind {
            for declarator in all.iter_mut().filter(|it| computed_value(it).is_some()) {
                let var = &mut vars[&declarator.var];
                let is_inferred =
                    var.declaration.as_ref().is_some_and(|it| has_word(it, "__auto_type".into()));
                if std::mem::take(&mut var.flags.constant) || is_inferred {
                    var.declaration = None;
                }
                let assignment = |value| make::assign(Place::var(var), value, stmt.location);
                tasks.stmts.extend(declarator.value.take().map(assignment));
            }
            hoisted.push(Stmt::new(StmtKind::Declare(all), at));
        } else {
            tasks.stmts.push(stmt);
        }
    }
    hoisted
}
