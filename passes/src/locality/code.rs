//! Makes the variables, loops and arithmetic of restructured code. All its counters have 64 bits.

use crate::edits::{Edits, suffix};
use crate::make::{self, widened};
use crate::renaming::named_in;
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// The most letters of the user's that go into a new name, which in Fortran may have 63.
pub const LONGEST_NAME: usize = 40;

/// The most bytes in a version's arrays. They are local variables, which must leave most of a thread's stack free.
pub const MOST_ON_STACK: i64 = 512 << 10;

pub struct Code<'e, 'p> {
    edits: &'e mut Edits,
    proc: &'p Proc,
    pub at: Location,
    /// The variables made since the innermost scope was opened.
    locals: Vec<VarId>,
}

impl<'e, 'p> Code<'e, 'p> {
    pub fn new(edits: &'e mut Edits, proc: &'p Proc, at: Location) -> Self {
        Self { edits, proc, at, locals: vec![] }
    }

    /// Starts a scope, and gives what [`Self::close`] needs. Each thread that enters one has its own variables.
    pub fn open(&mut self) -> Vec<VarId> {
        std::mem::take(&mut self.locals)
    }

    pub fn close(&mut self, outer: Vec<VarId>, body: Vec<Stmt>) -> Stmt {
        let (mut locals, mut used) = (std::mem::replace(&mut self.locals, outer), FxHashSet::default());
        for stmt in &body {
            used.extend(named_in(stmt));
            stmt.walk(&mut |it| {
                used.extend(if let StmtKind::For(it) = &it.kind { Some(it.index) } else { None })
            });
        }
        locals.retain(|var| used.contains(var));
        Stmt::new(StmtKind::Scope(Scope { locals, body: Block::of(body), ..Scope::default() }), self.at)
    }

    pub fn variable(&mut self, name: &str, ty: &Type) -> Place {
        // The full stop keeps these apart from other passes' variables, which are declared for the whole procedure.
        let place = self.edits.variable(self.proc, &format!("{name}.scoped"), ty);
        self.locals.extend(place.as_var().filter(|var| !self.locals.contains(var)));
        place
    }

    pub fn counter(&mut self, name: &str) -> Place {
        self.variable(name, &Type::I64)
    }

    /// An array whose subscripts start at 0. The last extent is that of the fastest dimension.
    pub fn array(&mut self, name: &str, element: &Type, extents: &[i64]) -> Place {
        let dim = |extent: &i64| Dim { lower: Some(0), extent: Some(*extent as u64) };
        let array = |element, dims| Type::Array { element: Arc::new(element), dims, contiguous: true };
        let dims = extents.iter().rev().map(dim);
        let ty = match self.proc.language {
            Language::C => dims.fold(element.clone(), |inner, dim| array(inner, [dim].into())),
            _ => array(element.clone(), dims.collect()),
        };
        self.variable(&format!("{name}.{}.{}", extents.iter().join("x"), suffix(element)), &ty)
    }

    /// A new scalar or array for the values of a variable. `number` tells variables of one name apart.
    pub fn stand_in(&mut self, var: &Var, number: usize, extents: &[i64]) -> Place {
        let name = format!("{:.LONGEST_NAME$}.{number}", var.name.as_str());
        if extents.is_empty() { self.variable(&name, &var.ty) } else { self.array(&name, &var.ty, extents) }
    }

    /// An element of such an array.
    pub fn element(&self, array: &Place, subscripts: Vec<Expr>) -> Place {
        match self.proc.language {
            Language::C => subscripts.into_iter().fold(array.clone(), |row, at| make::element(row, [at])),
            _ => make::element(array.clone(), subscripts.into_iter().rev()),
        }
    }

    /// Sets all elements of such an array to zero.
    pub fn clear(&mut self, array: &Place, extents: &[i64]) -> Stmt {
        let counters: Vec<Place> = (0..extents.len()).map(|dim| self.counter(&format!("z{dim}"))).collect();
        let element = self.element(array, counters.iter().map(|it| it.clone().load()).collect());
        let around = |body, (counter, extent): (&Place, &i64)| {
            self.count(counter, [int(0), int(extent - 1)], 1, vec![body])
        };
        counters.iter().zip(extents).rev().fold(self.zero(&element), around)
    }

    pub fn zero(&self, target: &Place) -> Stmt {
        self.set(
            target,
            Expr::new(ExprKind::Convert { value: Box::new(int(0)), cast: None }, target.ty.clone()),
        )
    }

    pub fn count(&self, counter: &Place, [first, last]: [Expr; 2], step: i64, body: Vec<Stmt>) -> Stmt {
        let index = counter.as_var().expect("a counter is a variable");
        let mut stmt = make::implied_loop(index, [first, last, int(step)], body, self.at);
        if let StmtKind::For(counted) = &mut stmt.kind {
            counted.facts.settled = true;
            counted.test = if self.proc.language == Language::C { LoopTest::Le } else { LoopTest::Counted };
        }
        stmt
    }

    pub fn set(&self, target: &Place, value: Expr) -> Stmt {
        make::assign(target.clone(), value, self.at)
    }

    /// Runs statements if a condition holds, which `None` always does.
    pub fn when(&self, condition: Option<Expr>, body: Vec<Stmt>) -> Vec<Stmt> {
        match condition {
            Some(condition) => vec![make::branch(condition, body, vec![], self.at)],
            None => body,
        }
    }
}

/// Notes that a loop's iterations are independent.
pub fn vectorized(mut stmt: Stmt) -> Stmt {
    stmt.loop_facts_mut().into_iter().for_each(|facts| facts.vectorizes = true);
    stmt
}

pub fn int(value: i64) -> Expr {
    Expr::int(value)
}

pub fn arithmetic(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    use BinaryOp::*;
    match (op, &left.kind, &right.kind) {
        (Add | Sub, _, ExprKind::Int(0)) | (Mul, _, ExprKind::Int(1)) => left,
        (Add, ExprKind::Int(0), _) | (Mul, ExprKind::Int(1), _) => right,
        (Add | Sub, _, ExprKind::Int(constant)) => {
            shifted(left, if op == Add { *constant } else { -constant })
        }
        (Min, ExprKind::Int(left), ExprKind::Int(right)) => widened(int(*left.min(right))),
        (Max, ExprKind::Int(left), ExprKind::Int(right)) => widened(int(*left.max(right))),
        (Div, ExprKind::Int(left), ExprKind::Int(right @ 1..)) => widened(int(left / right)),
        // Fortran's intrinsics want arguments of one kind.
        (Min | Max | Rem, ..) => Expr::binary(op, widened(left), widened(right)),
        _ => Expr { ty: Type::I64, ..Expr::binary(op, left, right) },
    }
}

/// The sum of a value and a constant, with one constant at most.
fn shifted(value: Expr, by: i64) -> Expr {
    match value.kind {
        ExprKind::Int(constant) => int(constant + by),
        ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), rest, last)
            if let ExprKind::Int(constant) = last.kind =>
        {
            shifted(*rest, if op == BinaryOp::Add { by + constant } else { by - constant })
        }
        _ if by == 0 => value,
        _ => Expr {
            ty: Type::I64,
            ..Expr::binary(if by > 0 { BinaryOp::Add } else { BinaryOp::Sub }, value, int(by.abs()))
        },
    }
}

pub fn plus(left: Expr, right: Expr) -> Expr {
    arithmetic(BinaryOp::Add, left, right)
}

pub fn minus(left: Expr, right: Expr) -> Expr {
    arithmetic(BinaryOp::Sub, left, right)
}
