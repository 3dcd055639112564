//! Follows the conditions under which a failed check ends the program, while such code is taken for switched off.

use super::*;
use crate::analysis::control::has_side_effects;
use crate::analysis::coverage::Case;
use itertools::Itertools;

/// The most exits that are followed in a region, and the most cases in one condition.
const MOST_EXITS: usize = 512;
const MOST_CASES: usize = 16;

/// The program may end at each point that the frames allow.
#[derive(Clone, Debug)]
pub struct Exit {
    pub context: Vec<Frame>,
    /// The frames say all of the check's own condition.
    pub is_foreseen: bool,
    /// That condition has not been added yet.
    is_open: bool,
}

impl Exit {
    pub(super) fn within(&self, context: Vec<Frame>) -> Self {
        Self { context, ..*self }
    }
}

/// Alternatives that cover the runs in which a condition has one value; `exact` if they cover no others.
pub(super) struct Cases {
    all: Vec<Case>,
    exact: bool,
}

impl Cases {
    fn unknown() -> Self {
        Self { all: vec![vec![]], exact: false }
    }

    fn either(self, other: Self) -> Self {
        Self { all: [self.all, other.all].concat(), exact: self.exact && other.exact }
    }

    fn both(self, other: Self) -> Self {
        let pairs = self.all.iter().cartesian_product(&other.all);
        Self { all: pairs.map(|(a, b)| [&a[..], b].concat()).collect(), exact: self.exact && other.exact }
    }
}

impl<'p> Walker<'_, 'p> {
    /// Notes an exit whose condition is that of the branch around it.
    pub(super) fn open_exit(&mut self) {
        self.add_exit(Exit { context: self.context.clone(), is_foreseen: false, is_open: true });
    }

    /// Notes the exits of code that is known by its touches alone.
    pub(super) fn unfollowed_exits(&mut self, touches: &Touches) {
        if touches.has_checks {
            self.add_exit(Exit { context: vec![], is_foreseen: false, is_open: false });
        }
    }

    pub(super) fn add_exit(&mut self, exit: Exit) {
        match self.exits.get_mut(MOST_EXITS) {
            _ if self.quiet => {}
            Some(last) => (last.is_foreseen, last.is_open) = (false, false),
            None => self.exits.push(exit),
        }
    }

    pub(super) fn assertion(&mut self, condition: &Expr) {
        let (fails, since) = (self.cases(condition, false), self.exits.len());
        self.value(condition);
        self.open_exit();
        self.narrow_exits(since, &fails);
    }

    /// The exits from position `since` on are reached only in these cases.
    pub(super) fn narrow_exits(&mut self, since: usize, cases: &Cases) {
        for exit in self.exits.split_off(since) {
            let is_foreseen = if exit.is_open { cases.exact } else { exit.is_foreseen };
            for case in &cases.all {
                let context = [&exit.context[..], &[Rc::new(FrameKind::When(case.clone()))]].concat();
                self.add_exit(Exit { context, is_foreseen, is_open: false });
            }
        }
    }

    /// When a condition has the `wanted` value. Unlike [`Facts`], this keeps alternatives apart.
    pub(super) fn cases(&mut self, condition: &Expr, wanted: bool) -> Cases {
        let cases = match &condition.bare().kind {
            _ if has_side_effects(Node::Expr(condition)) => Cases::unknown(),
            ExprKind::Unary(UnaryOp::Not, operand) => self.cases(operand, !wanted),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let [left, right] = [left, right].map(|side| self.cases(side, wanted));
                if (*op == BinaryOp::And) == wanted { left.both(right) } else { left.either(right) }
            }
            ExprKind::Binary(op, left, right) if left.ty.is_integer() && right.ty.is_integer() => {
                let sides = [left, right].map(|side| self.quietly(|this| this.integer(side)));
                comparison(*op, &sides, wanted).map_or_else(Cases::unknown, |all| Cases {
                    exact: sides.iter().all(|side| self.is_followed(side)),
                    all: all.into_iter().chain(sides.iter().flat_map(|it| wrapping(it, &left.ty))).collect(),
                })
            }
            _ => Cases::unknown(),
        };
        if cases.all.len() > MOST_CASES { Cases::unknown() } else { cases }
    }
}

fn comparison(op: BinaryOp, [left, right]: &[Poly; 2], wanted: bool) -> Option<Vec<Case>> {
    use BinaryOp::*;
    let (above, below) = (left - right, right - left);
    Some(match (op, wanted) {
        (Ge, true) | (Lt, false) => vec![vec![above]],
        (Gt, true) | (Le, false) => vec![vec![&above + -1]],
        (Le, true) | (Gt, false) => vec![vec![below]],
        (Lt, true) | (Ge, false) => vec![vec![&below + -1]],
        (Eq, true) | (Ne, false) => vec![vec![above, below]],
        (Ne, true) | (Eq, false) => vec![vec![&above + -1], vec![&below + -1]],
        _ => return None,
    })
}

/// The cases in which an unsigned operand has wrapped round, so that a comparison may go either way.
fn wrapping(operand: &Poly, ty: &Type) -> Vec<Case> {
    let negative = vec![&-operand + -1];
    match ty {
        Type::Int { signed: false, bytes: 8.. } => vec![negative],
        Type::Int { signed: false, .. } => vec![negative, vec![operand + -(1 << 32)]],
        _ => vec![],
    }
}
