//! Rewrites a nest as array syntax, or as a shared loop with the code for its partial sums and last values.
//!
//! ```text
//! do i = 1, n                  part = 0
//!   s = s + f(a(i))      =>    DOSHARED (i) ON a(i);  do i = 1, n;  part = part + f(a(i))
//! end do                       CRITICAL;  s = s + part;  END CRITICAL;  BARRIER
//! ```

use super::array_syntax::{ArrayForm, swap};
use super::craft;
use super::layouts::is_on_plane;
use super::nests::{Attributes, Nest};
use super::references::{entry_test, tidy};
use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::edits::{Edits, forget_text};
use crate::make;
use crate::renaming::{at, rename};
use crate::trips::may_be_extreme;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// The most letters of a variable's name that go into the name of its helper.
const LONGEST_STEM: usize = 40;

struct Rewriter<'a, 'p> {
    an: &'a Analysis<'p>,
    nest: &'a Nest<'p>,
    counted: &'p For,
    at: Location,
    edits: &'a mut Edits,
    /// The helper variables that must be shared.
    shared: Vec<VarId>,
}

/// Returns the shared variables that it has made, each with its procedure.
pub fn rewrite<'p>(
    an: &Analysis<'p>,
    nest: &Nest<'p>,
    attributes: &Attributes,
    notation: Notation,
    edits: &mut Edits,
) -> Vec<(ProcId, VarId)> {
    let levels = nest.array_form.as_ref().map_or(&nest.levels, |it| &it.levels);
    nest.stmt.walk(&mut |stmt| {
        if matches!(&stmt.kind, StmtKind::For(it) if levels.iter().any(|level| std::ptr::eq(*level, &**it))) {
            let is_divided = !is_on_plane(nest);
            edits.note(stmt, move |facts| facts.partitioned = is_divided);
        }
    });
    let mut rewriter =
        Rewriter { an, nest, counted: nest.levels[0], at: nest.stmt.location, edits, shared: vec![] };
    match &nest.array_form {
        Some(form) => rewriter.replace_by(form),
        None if nest.is_loop() => rewriter.share(attributes, notation),
        None => {}
    }
    rewriter.shared.into_iter().map(|var| (nest.proc.id, var)).collect()
}

impl Rewriter<'_, '_> {
    fn helper(&mut self, purpose: &str, of: &Place) -> Place {
        let name = of.variable().map_or("value", |var| self.an.program[var].name.as_str());
        let stem: String = name.chars().take(LONGEST_STEM).collect();
        self.edits.variable(self.nest.proc, &format!("{purpose}_{stem}"), &of.ty)
    }

    fn assign(&self, target: &Place, value: Expr) -> Stmt {
        make::assign(target.clone(), value, self.at)
    }

    fn guarded(&self, guard: Option<Expr>, stmts: Vec<Stmt>) -> Vec<Stmt> {
        guard.map_or_else(|| stmts.clone(), |it| vec![make::branch(it, stmts.clone(), vec![], self.at)])
    }

    fn replace_by(&mut self, form: &ArrayForm) {
        let mut new = without_text(form.stmt.clone());
        if let Some(extreme) = &form.repeated {
            let held = self.edits.variable(self.nest.proc, "best", &extreme.ty);
            new.walk_mut(&mut |stmt| {
                stmt.parts_mut(&mut |part| _ = swap(part, extreme, &held.clone().load()))
            });
            new.stmts.insert(0, self.assign(&held, extreme.clone()));
        }
        let (mut new, at) = (self.guarded(form.guard.clone(), new.stmts), self.at);
        self.edits.change(self.nest.stmt, move |stmt| {
            new.push(craft(CraftOp::Replaced(without_text(stmt.clone())), at));
            stmt.kind = StmtKind::Group(Block::of(new));
        });
    }

    fn share(&mut self, attributes: &Attributes, notation: Notation) {
        let nest = self.nest;
        if notation == Notation::Craft {
            self.accumulate(attributes);
            for stmt in nest
                .guarded
                .iter()
                .flat_map(|(_, writers)| writers)
                .unique_by(|it| crate::analysis::site(**it))
            {
                let at = stmt.location;
                self.edits
                    .replace(stmt, move |stmt| vec![craft(CraftOp::Critical(Block::of(vec![stmt])), at)]);
            }
        }
        nest.last_values.iter().for_each(|place| self.keep_last(place));
        nest.inductions.iter().for_each(|(place, step)| self.compute_from_index(place, step));
        if nest.keeps_index {
            let after = advanced(self.counted.first.clone(), self.trips(), &self.counted.step);
            self.edits.after(nest.stmt, [self.assign(&self.index(), after)]);
        }
        self.announce(notation);
    }

    /// CRAFT has one directive for all levels, and HPF one for each.
    fn announce(&mut self, notation: Notation) {
        let nest = self.nest;
        let indices = nest.levels.iter().map(|it| it.index).collect_vec();
        let reductions =
            nest.partials.iter().map(|(it, ..)| it.as_var()).chain(nest.guarded.iter().map(|it| it.0));
        let reductions = reductions.flatten().unique().collect_vec();
        nest.stmt.walk(&mut |stmt| {
            let StmtKind::For(counted) = &stmt.kind else { return };
            let Some(level) = nest.levels.iter().position(|it| std::ptr::eq(*it, &**counted)) else { return };
            let (on, reductions) = (nest.on.clone(), reductions.clone());
            let directive = match notation {
                Notation::Craft if level > 0 => None,
                Notation::Craft => Some((indices.clone(), on, vec![], vec![])),
                Notation::Hpf => {
                    let private =
                        nest.private_vars.iter().copied().filter(|it| !indices[..=level].contains(it));
                    Some((
                        vec![counted.index],
                        on.filter(|_| level + 1 == indices.len()),
                        private.unique().collect(),
                        reductions,
                    ))
                }
            };
            let op = directive.map(|(indices, on, private, reductions)| CraftOp::DoShared {
                notation,
                indices,
                on,
                private,
                reductions,
            });
            self.edits.before(stmt, op.map(|op| craft(op, stmt.location)));
            // DO CONCURRENT has indices of its own, which a directive cannot name.
            if self.an.program[counted.index].flags.generated {
                self.edits.change(stmt, |stmt| stmt.origin.iter_mut().for_each(|it| it.fingerprint = 0));
            }
        });
    }

    /// Each processor accumulates in a private variable, and then adds that to a shared one. The program's own
    /// variable is the shared one if it can be.
    fn accumulate(&mut self, attributes: &Attributes) {
        let (nest, at) = (self.nest, self.at);
        let [mut published, mut started, mut combined, mut fetched] = <[Vec<Stmt>; 4]>::default();
        for (place, op, _) in &nest.partials {
            let (operator, identity) = operator_of(*op, &place.ty);
            let is_shared = self.an.points_to.place(place).iter().all(|it| attributes.shared.contains(&it));
            let (total, part) = if is_shared {
                let part = self.helper("part", place);
                started.push(self.assign(&part, identity.unwrap_or(place.clone().load())));
                self.rename(place, part.clone());
                (place.clone(), part)
            } else {
                let total = self.helper("total", place);
                published.push(self.assign(&total, place.clone().load()));
                started.extend(identity.map(|it| self.assign(place, it)));
                fetched.push(self.assign(place, total.clone().load()));
                self.shared.extend(total.as_var());
                (total, place.clone())
            };
            combined.push(self.assign(&total, Expr::binary(operator, total.clone().load(), part.load())));
        }
        if !published.is_empty() {
            started.insert(0, craft(CraftOp::Master { copied: vec![], body: Block::of(published) }, at));
        }
        if !combined.is_empty() {
            self.edits.before(nest.stmt, started);
            let ending = [CraftOp::Critical(Block::of(combined)), CraftOp::Barrier].map(|op| craft(op, at));
            self.edits.after(nest.stmt, ending.into_iter().chain(fetched));
        }
    }

    fn rename(&mut self, old: &Place, new: Place) {
        let Some(old) = old.as_var() else { return };
        self.edits.change(self.nest.stmt, move |stmt| {
            stmt.blocks_mut().into_iter().for_each(|body| rename(body, old, &new));
        });
    }

    /// Every processor computes the last iteration's value again if it can. Otherwise that iteration publishes it.
    fn keep_last(&mut self, place: &Place) {
        let (an, counted, last) = (self.an, self.counted, self.last_index());
        let writers = an.writers(&counted.body, &an.points_to.place(place), an.tag(place));
        let formula =
            writers.last().filter(|it| counted.body.stmts.iter().any(|top| std::ptr::eq(top, **it)));
        let again = formula.and_then(|it| match &it.kind {
            StmtKind::Assign(assign) if assign.target == *place => {
                Some(at(&assign.value, counted.index, &last))
            }
            _ => None,
        });
        // A bound of another kind than the index would change the kind of the formula.
        let is_alike =
            ![&counted.first, &counted.limit].iter().any(|it| matches!(it.kind, ExprKind::Convert { .. }));
        let again = again.filter(|it| is_alike && an.is_steady(it, &an.touches(self.nest.stmt)));
        let value = again.unwrap_or_else(|| {
            let published = self.helper("last", place);
            let is_last = make::test(BinaryOp::Eq, self.index().load(), last);
            let publish = self.guarded(Some(is_last), vec![self.assign(&published, place.clone().load())]);
            self.edits.at_end(&counted.body, publish);
            self.shared.extend(published.as_var());
            published.load()
        });
        self.edits.after(self.nest.stmt, self.guarded(entry_test(counted), vec![self.assign(place, value)]));
    }

    fn compute_from_index(&mut self, place: &Place, step: &Expr) {
        let start = self.helper("start", place);
        let after = |trips: Expr| self.assign(place, advanced(start.clone().load(), trips, step));
        let [within, finally] = [self.trips_before(self.index().load()), self.trips()].map(after);
        self.edits.before(self.nest.stmt, [self.assign(&start, place.clone().load())]);
        self.edits.at_start(&self.counted.body, [within]);
        self.edits.after(self.nest.stmt, [finally]);
    }

    fn index(&self) -> Place {
        Place::var(&self.an.program[self.counted.index])
    }

    /// The whole steps from the first index to this one.
    fn trips_before(&self, index: Expr) -> Expr {
        let For { first, step, .. } = self.counted;
        let minus = |left, right| tidy(&Expr::binary(BinaryOp::Sub, left, right));
        match constant(step) {
            Some(1) => minus(index, first.clone()),
            Some(-1) => minus(first.clone(), tidy(&index)),
            _ => Expr::binary(BinaryOp::Div, minus(index, first.clone()), step.clone()),
        }
    }

    fn trips(&self) -> Expr {
        let For { first, limit, step, .. } = self.counted;
        let count = self.trips_before(Expr::binary(BinaryOp::Add, limit.clone(), step.clone()));
        // MAX wants both of one kind, which a conversion that is not written out would not show.
        let ty = self.index().ty;
        let is_default = ty == Type::I32
            && !Node::Expr(&count).any(&mut |it| matches!(it, Node::Expr(it) if it.ty == Type::I64));
        let [count, zero] = [count, Expr::int(0)].map(|it| match is_default {
            true => it,
            false => {
                Expr::new(ExprKind::Convert { value: Box::new(it), cast: Some(Text::default()) }, ty.clone())
            }
        });
        match entry_test(self.counted) {
            // The count of a loop between the extremes of no values overflows.
            Some(test) if [first, limit].into_iter().any(may_be_extreme) => {
                Expr::new(ExprKind::Select(Box::new([test, count, zero])), ty)
            }
            Some(_) => Expr::binary(BinaryOp::Max, count, zero),
            None => count,
        }
    }

    /// The index in the last iteration, if there is one.
    fn last_index(&self) -> Expr {
        let For { first, limit, step, .. } = self.counted;
        match constant(step) {
            Some(1 | -1) => limit.clone(),
            _ => advanced(first.clone(), self.trips_before(limit.clone()), step),
        }
    }
}

/// `start + count * step`
fn advanced(start: Expr, count: Expr, step: &Expr) -> Expr {
    tidy(&match constant(step) {
        Some(1) => Expr::binary(BinaryOp::Add, start, count),
        Some(-1) => Expr::binary(BinaryOp::Sub, start, count),
        _ => Expr::binary(BinaryOp::Add, start, Expr::binary(BinaryOp::Mul, count, step.clone())),
    })
}

/// The operator of a reduction, and where counting the starting value twice would matter, its identity.
fn operator_of(op: Combiner, ty: &Type) -> (BinaryOp, Option<Expr>) {
    let truth = |value| Some(Expr::new(ExprKind::Int(value), ty.clone()));
    let number = |value| {
        Some(Expr::new(ExprKind::Convert { value: Box::new(Expr::int(value)), cast: None }, ty.clone()))
    };
    match op {
        Combiner::Product => (BinaryOp::Mul, number(1)),
        Combiner::Min => (BinaryOp::Min, None),
        Combiner::Max => (BinaryOp::Max, None),
        Combiner::And => (BinaryOp::And, None),
        Combiner::Or => (BinaryOp::Or, None),
        Combiner::Eqv => (BinaryOp::Eqv, truth(1)),
        Combiner::Neqv => (BinaryOp::Neqv, truth(0)),
        Combiner::BitAnd => (BinaryOp::BitAnd, None),
        Combiner::BitOr => (BinaryOp::BitOr, None),
        Combiner::BitXor => (BinaryOp::BitXor, number(0)),
        _ => (BinaryOp::Add, number(0)),
    }
}

fn without_text(stmt: Stmt) -> Block {
    let mut block = Block::of(vec![stmt]);
    forget_text(&mut block);
    block
}
