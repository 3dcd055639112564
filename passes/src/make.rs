//! Short ways to make the statements and expressions that passes insert.

use pcc_dialects::ir::*;

pub fn assign(target: Place, value: Expr, at: Location) -> Stmt {
    Stmt::new(StmtKind::Assign(Assign { target, op: None, value }), at)
}

pub fn branch(condition: Expr, then: Vec<Stmt>, otherwise: Vec<Stmt>, at: Location) -> Stmt {
    Stmt::new(StmtKind::If { condition, then: Block::of(then), otherwise: Block::of(otherwise) }, at)
}

/// A Fortran DO loop that is not one of the source's.
pub fn implied_loop(index: VarId, [first, limit, step]: [Expr; 3], body: Vec<Stmt>, at: Location) -> Stmt {
    let (facts, body) = (LoopFacts { implied: true, ..LoopFacts::default() }, Block::of(body));
    let counted =
        For { index, declares: false, first, test: LoopTest::Counted, limit, step, body, facts, name: None };
    Stmt::new(StmtKind::For(Box::new(counted)), at)
}

pub fn dist(op: DistOp, at: Location) -> Stmt {
    Stmt::new(StmtKind::Dist(Box::new(op)), at)
}

pub fn mpi(op: MpiOp, at: Location) -> Stmt {
    Stmt::new(StmtKind::Mpi(Box::new(op)), at)
}

pub fn omp(construct: Construct, clauses: Vec<Clause>, body: Vec<Stmt>, at: Location) -> Stmt {
    Stmt::new(StmtKind::Omp(Box::new(OmpOp { construct, clauses, body: Block::of(body) })), at)
}

/// The condition that always holds.
pub fn always() -> Expr {
    Expr::new(ExprKind::Int(1), Type::LOGICAL)
}

/// A comparison or a logical operation.
pub fn test(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    Expr { ty: Type::LOGICAL, ..Expr::binary(op, left, right) }
}

/// The value as a signed 64-bit integer.
pub fn widened(value: Expr) -> Expr {
    match value.kind {
        _ if value.ty == Type::I64 && !matches!(value.kind, ExprKind::Inquiry(..)) => value,
        ExprKind::Int(_) => Expr { ty: Type::I64, ..value },
        _ => Expr::new(ExprKind::Convert { value: Box::new(value), cast: Some("long".into()) }, Type::I64),
    }
}

/// `expr + by` in signed arithmetic.
pub fn shifted(expr: Expr, by: i64) -> Expr {
    match expr.kind {
        _ if by == 0 => expr,
        ExprKind::Int(known) => Expr::int(known.wrapping_add(by)),
        _ => {
            let expr = if matches!(expr.ty, Type::Int { signed: true, .. }) { expr } else { widened(expr) };
            Expr::binary(if by < 0 { BinaryOp::Sub } else { BinaryOp::Add }, expr, Expr::int(by.abs()))
        }
    }
}

/// Joins conditions by `And` or `Or`.
pub fn joined(op: BinaryOp, conditions: impl IntoIterator<Item = Expr>) -> Option<Expr> {
    conditions.into_iter().reduce(|left, right| test(op, left, right))
}

pub fn inquiry(what: Inquiry, place: &Place) -> Expr {
    let ty = match what {
        Inquiry::Exists => Type::LOGICAL,
        Inquiry::Stride(_) | Inquiry::Bytes => Type::I64,
        Inquiry::Lower(_) | Inquiry::Upper(_) | Inquiry::Extent(_) => Type::I32,
    };
    Expr::new(ExprKind::Inquiry(what, Box::new(place.clone())), ty)
}

/// An array's lower bound, as a constant where it is one.
pub fn lower_bound(array: &Place, dim: usize) -> Expr {
    array.ty.dims()[dim].lower.map_or_else(|| inquiry(Inquiry::Lower(dim as u8), array), Expr::int)
}

pub fn element(array: Place, subscripts: impl IntoIterator<Item = Expr>) -> Place {
    let ty = array.ty.element().clone();
    Place::new(PlaceKind::Index(Box::new(array), subscripts.into_iter().map(Subscript::At).collect()), ty)
}

pub fn args(values: impl IntoIterator<Item = Operand>) -> Vec<Arg> {
    (0..).zip(values).map(|(position, value)| Arg { position, keyword: None, value }).collect()
}

pub fn value(expr: Expr) -> Operand {
    Operand::Value(expr)
}

pub fn int(number: impl Into<i64>) -> Operand {
    value(Expr::int(number.into()))
}

/// A Fortran intrinsic function that is not elemental.
pub fn intrinsic(name: &str, values: impl IntoIterator<Item = Operand>, ty: Type) -> Expr {
    let call = IntrinsicCall { name: name.into(), elemental: false, args: args(values) };
    Expr::new(ExprKind::Intrinsic(Box::new(call)), ty)
}

/// `name(array, kind=8)`
pub fn wide_inquiry(name: &str, array: Operand, ty: Type) -> Expr {
    let mut inquiry = intrinsic(name, [array], ty);
    if let ExprKind::Intrinsic(call) = &mut inquiry.kind {
        call.args.push(Arg { position: 2, keyword: Some("kind".into()), value: int(8) });
    }
    inquiry
}

/// A call of the runtime's function `pcc_NAME`.
pub fn runtime_call(name: &str, values: impl IntoIterator<Item = Operand>, ty: Type) -> Expr {
    provided_call(&format!("pcc_{name}"), values, ty)
}

/// A call of the function `spmd_NAME` in the support code of plain MPI source.
pub fn support_call(name: &str, values: impl IntoIterator<Item = Operand>, ty: Type) -> Expr {
    provided_call(&format!("spmd_{name}"), values, ty)
}

fn provided_call(name: &str, values: impl IntoIterator<Item = Operand>, ty: Type) -> Expr {
    let call = Call { callee: Callee::Runtime(name.into()), args: args(values) };
    Expr::new(ExprKind::Call(Box::new(call)), ty)
}

/// A statement that calls the runtime's routine `pcc_NAME`.
pub fn runtime_statement(name: &str, values: impl IntoIterator<Item = Operand>, at: Location) -> Stmt {
    Stmt::new(StmtKind::Eval(runtime_call(name, values, Type::Void)), at)
}

/// How a runtime routine is given a place's address in a language.
pub fn address(place: Place, language: Language) -> Operand {
    match place.kind {
        _ if language.is_fortran() => Operand::Reference(place),
        PlaceKind::Deref(pointer, None) => Operand::Value(*pointer),
        _ => {
            let ty = Type::pointer(PointerKind::Address, place.ty.element().clone());
            Operand::Value(Expr::new(ExprKind::AddressOf(Box::new(place)), ty))
        }
    }
}
