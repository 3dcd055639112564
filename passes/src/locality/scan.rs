//! Turns sets of instances into the loops that visit them, by way of isl's AST builder.

use super::code::{Code, arithmetic, int, minus, plus, vectorized};
use super::nest::Nest;
use crate::analysis::isl::{Operator, Relation, Set, Term, Tree};
use crate::make::{self, widened};
use itertools::Itertools;
use pcc_cost::Machine;
use pcc_dialects::ir::*;

pub struct Scanner<'n, 'e, 'a, 'p> {
    pub nest: &'n Nest<'a, 'p>,
    pub code: Code<'e, 'p>,
    pub machine: Machine,
    /// What holds of the parameters in the code that is being made.
    pub known: Set<'a>,
    /// What each of isl's names stands for. Later entries hide earlier ones.
    pub names: Vec<(String, Expr)>,
}

type Instance<'v, S> = dyn Fn(&S, usize, Vec<Expr>) -> Option<Vec<Stmt>> + 'v;

/// What the code for a scan is made of.
pub struct Visit<'v, 'n, 'e, 'a, 'p> {
    /// The statements for one instance, from its statement's number and its indices.
    pub instance: &'v Instance<'v, Scanner<'n, 'e, 'a, 'p>>,
    /// Whether the loop over a dimension of time has independent iterations.
    pub is_independent: &'v dyn Fn(usize) -> bool,
    /// A dimension whose loop is worth a second version for when it starts at 0 and has this many trips.
    pub unrolled: Option<(usize, i64)>,
}

impl<'n, 'e, 'a, 'p> Scanner<'n, 'e, 'a, 'p> {
    pub fn scan(&mut self, schedule: &Relation, visit: &Visit<'_, 'n, 'e, 'a, 'p>) -> Option<Vec<Stmt>> {
        self.trees(&self.known.scan(schedule)?, visit)
    }

    /// The least and the greatest value in a set.
    pub fn extent(&self, values: &Set<'a>) -> Option<[Expr; 2]> {
        let [least, greatest] = self.known.extent(values)?;
        Some([self.expr(&least)?, self.expr(&greatest)?])
    }

    /// The same as the bounds of a loop, with the statements that must come before it.
    pub fn range(&mut self, name: &str, values: &Set<'a>, before: &mut Vec<Stmt>) -> Option<[Expr; 2]> {
        let [least, greatest] = self.known.extent(values)?;
        self.bounds(name, [&least, &greatest], before)
    }

    /// Bounds that choose among values get variables: in C the choices would repeat their operands, and in the
    /// loop's test they would hide that it counts.
    fn bounds(&mut self, name: &str, ends: [&Term; 2], before: &mut Vec<Stmt>) -> Option<[Expr; 2]> {
        let [first, last] = [("first", ends[0]), ("last", ends[1])].map(|(end, term)| {
            let value = self.expr(term)?;
            let chooses = |node: Node| matches!(node, Node::Expr(it) if matches!(it.kind, ExprKind::Select(_) | ExprKind::Binary(BinaryOp::Min | BinaryOp::Max, ..)));
            if !Node::Expr(&value).any(&mut |node| chooses(node)) {
                return Some(value);
            }
            let held = self.code.counter(&format!("{name}_{end}"));
            self.hold(&held, value, before);
            Some(held.load())
        });
        Some([first?, last?])
    }

    /// Assigns a value, an extreme of several in steps.
    fn hold(&self, place: &Place, mut value: Expr, stmts: &mut Vec<Stmt>) {
        if let ExprKind::Binary(op @ (BinaryOp::Min | BinaryOp::Max), left, _) = &mut value.kind
            && matches!(left.kind, ExprKind::Binary(inner, ..) if inner == *op)
        {
            self.hold(place, std::mem::replace(left, place.clone().load()), stmts);
        }
        stmts.push(self.code.set(place, value));
    }

    /// Makes code that may count on a formula for the parameters.
    pub fn assuming<T>(&mut self, formula: &str, make: impl FnOnce(&mut Self) -> T) -> T {
        let narrower = self.known.given(&self.nest.points(&format!(": {formula}")));
        let wider = std::mem::replace(&mut self.known, narrower);
        let made = make(self);
        self.known = wider;
        made
    }

    /// The test for the parameters to lie in a set, or no test where that is known.
    pub fn test(&self, parameters: &Set<'a>) -> Option<Option<Expr>> {
        match self.known.test(parameters)? {
            Term::Int(1) => Some(None),
            term => self.condition(&term).map(Some),
        }
    }

    /// Makes code that runs only if a set has points, and that may count on it.
    pub fn if_any(
        &mut self,
        set: &Set<'a>,
        make: impl FnOnce(&mut Self) -> Option<Vec<Stmt>>,
    ) -> Option<Vec<Stmt>> {
        let parameters = set.parameters();
        let narrower = self.known.given(&parameters);
        if narrower.is_empty() {
            return Some(vec![]);
        }
        let (test, wider) = (self.test(&parameters)?, std::mem::replace(&mut self.known, narrower));
        let body = make(self);
        self.known = wider;
        Some(self.code.when(test, body?))
    }

    /// A new variable, which formulas call `origin`.
    pub fn bind(&mut self, origin: &str, name: &str) -> Place {
        let place = self.code.counter(name);
        self.names.push((origin.into(), place.clone().load()));
        place
    }

    pub fn named(&self, name: &str) -> Option<Expr> {
        self.names.iter().rev().find(|(known, _)| known == name).map(|(_, value)| value.clone())
    }

    fn trees(&mut self, trees: &[Tree], visit: &Visit<'_, 'n, 'e, 'a, 'p>) -> Option<Vec<Stmt>> {
        let mut stmts = vec![];
        for tree in trees {
            match tree {
                Tree::Instance { statement, indices } => {
                    let indices = indices.iter().map(|it| self.expr(it)).collect::<Option<_>>()?;
                    stmts.extend((visit.instance)(self, statement[1..].parse().ok()?, indices)?);
                }
                Tree::If { condition, then, otherwise } => {
                    let (then, otherwise) = (self.trees(then, visit)?, self.trees(otherwise, visit)?);
                    stmts.push(make::branch(self.condition(condition)?, then, otherwise, self.code.at));
                }
                Tree::For { counter, first, last, step, body } => {
                    let (dim, range) =
                        (counter[1..].parse().ok()?, self.bounds(counter, [first, last], &mut stmts)?);
                    let place = self.bind(counter, counter);
                    let inner = self.trees(body, visit)?;
                    self.names.pop();
                    let is_vector = !has_loops(body) && (visit.is_independent)(dim);
                    let over = |range| {
                        let stmt = self.code.count(&place, range, *step, inner.clone());
                        if is_vector { vectorized(stmt) } else { stmt }
                    };
                    let whole =
                        visit.unrolled.filter(|it| it.0 == dim).map(|(_, trips)| [int(0), int(trips - 1)]);
                    let differing = whole.iter().flatten().zip(&range).filter(|(whole, own)| whole != own);
                    let tests =
                        differing.map(|(whole, own)| make::test(BinaryOp::Eq, own.clone(), whole.clone()));
                    stmts.push(match make::joined(BinaryOp::And, tests).zip(whole) {
                        Some((is_whole, whole)) => {
                            make::branch(is_whole, vec![over(whole)], vec![over(range)], self.code.at)
                        }
                        None => over(range),
                    });
                }
            }
        }
        Some(stmts)
    }

    fn condition(&self, term: &Term) -> Option<Expr> {
        let Term::Apply(operator, operands) = term else {
            return Some(make::test(BinaryOp::Ne, self.expr(term)?, int(0)));
        };
        let all =
            |op| make::joined(op, operands.iter().map(|it| self.condition(it)).collect::<Option<Vec<_>>>()?);
        let compared = |op| Some(make::test(op, self.expr(operands.first()?)?, self.expr(operands.last()?)?));
        match operator {
            Operator::And | Operator::AndThen => all(BinaryOp::And),
            Operator::Or | Operator::OrElse => all(BinaryOp::Or),
            Operator::Eq => compared(BinaryOp::Eq),
            Operator::Le => compared(BinaryOp::Le),
            Operator::Lt => compared(BinaryOp::Lt),
            Operator::Ge => compared(BinaryOp::Ge),
            Operator::Gt => compared(BinaryOp::Gt),
            _ => None,
        }
    }

    fn expr(&self, term: &Term) -> Option<Expr> {
        use BinaryOp::*;
        let (operator, operands) = match term {
            Term::Int(value) => return Some(int(*value)),
            Term::Name(name) => return self.named(name),
            Term::Apply(Operator::Select | Operator::LazySelect, parts) => {
                let (condition, then, otherwise) = parts.iter().collect_tuple()?;
                let parts =
                    [self.condition(condition)?, widened(self.expr(then)?), widened(self.expr(otherwise)?)];
                return Some(Expr::new(ExprKind::Select(Box::new(parts)), Type::I64));
            }
            Term::Apply(operator, operands) => (operator, operands),
        };
        let mut operands = operands.iter().map(|it| self.expr(it)).collect::<Option<Vec<_>>>()?.into_iter();
        let op = match operator {
            Operator::Minus => {
                return Some(Expr::new(ExprKind::Unary(UnaryOp::Neg, operands.next()?.into()), Type::I64));
            }
            Operator::FlooredQuotient => return Some(floored(operands.next()?, operands.next()?)),
            Operator::Max => Max,
            Operator::Min => Min,
            Operator::Add => Add,
            Operator::Sub => Sub,
            Operator::Mul => Mul,
            Operator::ExactQuotient | Operator::Quotient => Div,
            Operator::Remainder | Operator::TestedRemainder => Rem,
            _ => return None,
        };
        operands.reduce(|left, right| arithmetic(op, left, right))
    }
}

fn has_loops(trees: &[Tree]) -> bool {
    trees.iter().any(|tree| match tree {
        Tree::For { .. } => true,
        Tree::If { then, otherwise, .. } => has_loops(then) || has_loops(otherwise),
        Tree::Instance { .. } => false,
    })
}

/// The quotient by a positive divisor, rounded down.
fn floored(dividend: Expr, divisor: Expr) -> Expr {
    let is_negative = make::test(BinaryOp::Lt, dividend.clone(), int(0));
    let lowered = plus(dividend.clone(), minus(int(1), divisor.clone()));
    let adjusted = ExprKind::Select(Box::new([is_negative, widened(lowered), widened(dividend)]));
    arithmetic(BinaryOp::Div, Expr::new(adjusted, Type::I64), divisor)
}
