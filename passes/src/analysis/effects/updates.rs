//! Recognises the statements that a reduction is made of.

use pcc_dialects::ir::*;

/// If `assign` folds values into its scalar target, how, and those values.
pub fn update_in(assign: &Assign, language: Language) -> Option<(Combiner, Vec<&Expr>)> {
    update_of_elements(assign, language).filter(|_| !assign.target.ty.is_array())
}

/// The same for a target that may be an array or a section, as in `f(:, i) = f(:, i) + d`.
pub(super) fn update_of_elements(assign: &Assign, language: Language) -> Option<(Combiner, Vec<&Expr>)> {
    let Assign { target, op, value } = assign;
    // A target that is written out twice must be the same place both times.
    if !target.ty.element().is_arithmetic() || (op.is_none() && changes_state(Node::Place(target))) {
        return None;
    }
    let is_truth = matches!(target.ty, Type::Logical { .. }) && value.ty.is_integer();
    let (combiner, operands) = match op {
        // These evaluate their operand whatever the target holds.
        Some(BinaryOp::BitOr) if is_truth => return Some((Combiner::Or, vec![value])),
        Some(BinaryOp::BitAnd) if is_truth => return Some((Combiner::And, vec![value])),
        Some(op) => (combiner_of(*op).filter(|_| same_arithmetic(&target.ty, &value.ty))?, vec![value]),
        None => folded(target, value)?,
    };
    let fits = match (target.ty.element(), combiner) {
        (Type::Logical { .. }, Combiner::And | Combiner::Or | Combiner::Eqv | Combiner::Neqv) => true,
        (Type::Logical { .. }, _) => false,
        (ty, Combiner::And | Combiner::Or) => ty.is_integer() && language == Language::C,
        _ => true,
    };
    // `found = found || search()` calls `search` only until it succeeds.
    let is_lazy = matches!(combiner, Combiner::And | Combiner::Or);
    let is_unsafe =
        |operand: &&Expr| Node::Expr(operand).any(&mut |node| is_lazy && may_fault_or_act(node, language));
    (fits && !operands.iter().any(is_unsafe)).then_some((combiner, operands))
}

/// `if (candidate > best) { best = candidate; where = i; }`, in any of its spellings.
pub struct Extreme<'p> {
    pub combiner: Combiner,
    pub best: &'p Place,
    pub candidate: &'p Expr,
    /// In `if (guard && candidate > best)`, what must hold for the candidate to count.
    pub guard: Option<&'p Expr>,
    /// The other assignments, which record where the extreme is.
    pub companions: Vec<&'p Assign>,
}

pub fn extreme_with_companions(stmt: &Stmt) -> Option<Extreme<'_>> {
    let StmtKind::If { condition, then, otherwise } = &stmt.kind else { return None };
    let as_assign = |stmt| match stmt {
        &Stmt { kind: StmtKind::Assign(ref it), .. } if it.op.is_none() && it.target.ty.is_arithmetic() => {
            Some(it)
        }
        _ => None,
    };
    let assigns: Vec<&Assign> = then.stmts.iter().map(as_assign).collect::<Option<_>>()?;
    let changes = assigns
        .iter()
        .any(|it| changes_state(Node::Expr(&it.value)) || changes_state(Node::Place(&it.target)));
    if !otherwise.stmts.is_empty() || changes {
        return None;
    }
    let (guard, condition) = match &unconverted(condition).kind {
        ExprKind::Binary(BinaryOp::And, guard, comparison) => (Some(&**guard), &**comparison),
        _ => (None, condition),
    };
    let (position, (combiner, strict)) = assigns
        .iter()
        .enumerate()
        .find_map(|(at, it)| Some((at, compares(condition, &it.value, &it.target)?)))?;
    let mut companions = assigns;
    let Assign { target: best, value: candidate, .. } = companions.remove(position);
    // Ties go to the first block, which is right for a strict test only. A value that is computed only for
    // a new extreme must be harmless to compute for a block's own extremes too.
    let is_plain = |it: &&Assign| {
        it.target.as_var().is_some()
            && !Node::Expr(&it.value)
                .any(&mut |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Call(_), .. })))
    };
    let fits =
        companions.is_empty() || (strict && best.as_var().is_some() && companions.iter().all(is_plain));
    fits.then_some(Extreme { combiner, best, candidate, guard, companions })
}

/// If `condition` holds when `candidate` beats `best`: whether that is a minimum or a maximum, and whether
/// `best` then surely changes.
fn compares(condition: &Expr, candidate: &Expr, best: &Place) -> Option<(Combiner, bool)> {
    let ExprKind::Binary(op, left, right) = &unconverted(condition).kind else { return None };
    let (is_less, strict) = match op {
        BinaryOp::Lt => (true, true),
        BinaryOp::Le => (true, false),
        BinaryOp::Gt => (false, true),
        BinaryOp::Ge => (false, false),
        _ => return None,
    };
    // The comparison must order the values as the variable's own type does.
    let is_promoted = match (&left.ty, &best.ty) {
        (Type::Int { bytes: wide, signed: true }, Type::Int { bytes, .. }) => wide > bytes,
        (compared, _) => compared.is_floating(),
    };
    let is_exact = left.ty == best.ty || (is_promoted && unconverted(candidate).ty == best.ty);
    // Rounding a wider candidate keeps the order, but may turn a win into a tie.
    let is_rounded = left.ty.is_floating() && best.ty.is_floating();
    let is_pair = |new: &Expr, old: &Expr| unconverted(new) == unconverted(candidate) && loads(old, best);
    let is_min =
        [(is_pair(left, right), is_less), (is_pair(right, left), !is_less)].into_iter().find(|it| it.0)?.1;
    (is_exact || is_rounded)
        .then_some((if is_min { Combiner::Min } else { Combiner::Max }, strict && is_exact))
}

fn combiner_of(op: BinaryOp) -> Option<Combiner> {
    Some(match op {
        BinaryOp::Add | BinaryOp::Sub => Combiner::Sum,
        BinaryOp::Mul => Combiner::Product,
        BinaryOp::Min => Combiner::Min,
        BinaryOp::Max => Combiner::Max,
        BinaryOp::And => Combiner::And,
        BinaryOp::Or => Combiner::Or,
        BinaryOp::Eqv => Combiner::Eqv,
        BinaryOp::Neqv => Combiner::Neqv,
        BinaryOp::BitAnd => Combiner::BitAnd,
        BinaryOp::BitOr => Combiner::BitOr,
        BinaryOp::BitXor => Combiner::BitXor,
        _ => return None,
    })
}

/// Finds `target` among the operands of a chain of one operator, and gives the others.
fn folded<'e>(target: &Place, value: &'e Expr) -> Option<(Combiner, Vec<&'e Expr>)> {
    let value = unconverted(value);
    let (combiner, left, right, commutes) = match &value.kind {
        ExprKind::Binary(op, left, right) => (combiner_of(*op)?, &**left, &**right, *op != BinaryOp::Sub),
        ExprKind::Call(call) => match (&call.callee, &call.args[..]) {
            (
                Callee::Direct(callee, _),
                [Arg { value: Operand::Value(left), .. }, Arg { value: Operand::Value(right), .. }],
            ) => (extreme_function(*callee)?, left, right, true),
            _ => return None,
        },
        ExprKind::Select(parts) => {
            let [condition, then, otherwise] = &**parts;
            let (candidate, flips) = if loads(otherwise, target) { (then, false) } else { (otherwise, true) };
            let (combiner, _) =
                compares(condition, candidate, target).filter(|_| !flips || loads(then, target))?;
            let combiner = match ((combiner == Combiner::Max) != flips, flips && target.ty.is_floating()) {
                (true, false) => Combiner::Max,
                (false, false) => Combiner::Min,
                (true, true) => Combiner::ForgetfulMax,
                (false, true) => Combiner::ForgetfulMin,
            };
            return (!changes_state(Node::Expr(candidate))).then(|| (combiner, vec![candidate]));
        }
        _ => return None,
    };
    let is_truth = matches!(combiner, Combiner::And | Combiner::Or);
    let is_order = matches!(combiner, Combiner::Min | Combiner::Max);
    if !(is_truth || same_arithmetic(&target.ty, &value.ty))
        || (is_order && value.ty.element().is_integer() && value.ty.element() != target.ty.element())
    {
        return None;
    }
    [(left, right), (right, left)].into_iter().take(1 + usize::from(commutes)).find_map(|(inner, other)| {
        let mut operands = match loads(inner, target) {
            true => vec![],
            false => folded(target, inner).filter(|(same, _)| *same == combiner)?.1,
        };
        operands.push(other);
        Some((combiner, operands))
    })
}

fn extreme_function(callee: ProcId) -> Option<Combiner> {
    match callee.0.trim_start_matches("__builtin_") {
        "fmin" | "fminf" | "fminl" => Some(Combiner::Min),
        "fmax" | "fmaxf" | "fmaxl" => Some(Combiner::Max),
        _ => None,
    }
}

/// Integers wrap alike at any width, and reals only round; a mix of the two truncates.
fn same_arithmetic(target: &Type, value: &Type) -> bool {
    match (target.element(), value.element()) {
        (Type::Int { .. }, Type::Int { .. }) | (Type::Logical { .. }, Type::Logical { .. }) => true,
        (Type::Real { .. }, Type::Real { .. } | Type::Int { .. }) => true,
        (Type::Complex { .. }, other) => other.is_arithmetic(),
        _ => false,
    }
}

/// The expression without parentheses, and without conversions that keep the kind of number.
pub(super) fn unconverted(expr: &Expr) -> &Expr {
    match &expr.bare().kind {
        ExprKind::Convert { value, cast: None } if same_arithmetic(&expr.ty, &value.ty) => unconverted(value),
        ExprKind::Convert { value, cast: None }
            if [&expr.ty, &value.ty].iter().all(|it| !it.is_floating() && it.is_arithmetic()) =>
        {
            unconverted(value)
        }
        _ => expr.bare(),
    }
}

fn loads(expr: &Expr, place: &Place) -> bool {
    unconverted(expr).as_load() == Some(place)
}

fn changes_state(node: Node) -> bool {
    node.any(&mut |node| match node {
        Node::Expr(Expr { kind: ExprKind::Assign { .. } | ExprKind::Opaque(_), .. }) => true,
        // A call that is written twice must give one value; only the library's absolute values are known to.
        Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => {
            !matches!(call.callee, Callee::Direct(callee, _) if is_measure(callee))
        }
        _ => false,
    })
}

fn is_measure(callee: ProcId) -> bool {
    let name = callee.0.trim_start_matches("__builtin_");
    matches!(name, "fabs" | "fabsf" | "fabsl" | "abs" | "labs" | "llabs" | "cabs" | "sqrt" | "sqrtf")
}

fn may_fault_or_act(node: Node, language: Language) -> bool {
    match node {
        Node::Expr(Expr { kind: ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor), ty }) => {
            language == Language::C && ty.is_integer() && !matches!(divisor.bare().kind, ExprKind::Int(1..))
        }
        Node::Expr(_) => changes_state(node),
        Node::Place(_) => false,
    }
}
