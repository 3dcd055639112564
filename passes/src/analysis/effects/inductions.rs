//! Variables that follow a loop: inductions, which each iteration steps by the same amount, such as `k` in
//! `a[k++] = ...`; and bookmarks, which only ever take the loop's index, such as the row of a pivot.

use super::updates::update_in;
use super::*;
use crate::analysis::control::leaving;
use itertools::Itertools;

/// Each level of a nest walks its body once more, so only this many look for inductions.
const MOST_LEVELS: usize = 5;

/// A variable, its value before the loop, and what each iteration adds.
pub(super) struct Induction {
    pub var: VarId,
    start: Value,
    pub step: Poly,
}

impl<'p> Walker<'_, 'p> {
    /// Finds them by walking the body once, with each candidate at an unknown distance from its start.
    pub(super) fn inductions(&mut self, stmt: &'p Stmt, counted: &'p For) -> Vec<Induction> {
        let candidates = candidates(&counted.body, self.proc.language);
        if candidates.is_empty()
            || self.context.iter().filter_map(|it| it.index()).count() >= MOST_LEVELS
            || !leaving(self.proc, &counted.body).is_empty()
        {
            return vec![];
        }
        let starts = candidates.into_iter().filter(|var| !self.an.program[*var].flags.volatile);
        let starts = starts
            .map(|var| (var, self.quietly(|this| this.load(&Place::var(&this.an.program[var])))))
            .collect_vec();
        let saved = (
            std::mem::take(&mut self.recorder),
            self.known.clone(),
            self.written.clone(),
            self.work.clone(),
            self.inside.clone(),
        );
        self.forget(&self.an.touches(stmt));
        let found = self.nested(|this| {
            let index = this.an.symbols.local(this.innermost(), None);
            this.push(FrameKind::Loop { index, first: 0.into(), last: this.unknown(), step: Some(1) });
            let before = starts
                .iter()
                .map(|(var, start)| this.advance(*var, start.clone(), this.unknown()))
                .collect_vec();
            this.block(&counted.body);
            let stepped = starts.into_iter().zip(before).filter_map(|((var, start), before)| {
                let declared = &this.an.program[var];
                let step = match (before, this.known.get(&this.an.overlays.twin(var))?.value.clone()) {
                    (Value::Int(before), Value::Int(after)) => &after - &before,
                    (Value::Pointer(before), Value::Pointer(after)) => {
                        this.distance(&before, &after, &declared.ty)?
                    }
                    _ => return None,
                };
                let is_outer = |atom: &Atom| *atom < index;
                this.an.symbols.locals(&step).iter().all(is_outer).then_some(Induction { var, start, step })
            });
            stepped.collect()
        });
        (self.recorder, self.known, self.written, self.work, self.inside) = saved;
        found
    }

    /// The variables that a loop sets only to its index, with their values before it.
    pub(super) fn bookmarks(&mut self, counted: &'p For) -> Vec<(VarId, Value)> {
        let marked = |stmt: &Stmt| match &stmt.kind {
            StmtKind::Assign(Assign { target, op: None, value })
                if value.as_load().and_then(Place::as_var) == Some(counted.index) =>
            {
                target.as_var().filter(|_| target.ty == value.ty && value.ty.is_integer())
            }
            _ => None,
        };
        let mut found = vec![];
        counted.body.walk(&mut |stmt| found.extend(marked(stmt)));
        let places = found.into_iter().unique().map(|var| (var, Place::var(&self.an.program[var])));
        let is_only_marked = |(var, place): &(VarId, Place)| {
            let writers = self.an.writers(&counted.body, &self.an.points_to.place(place), self.an.tag(place));
            writers.into_iter().all(|stmt| marked(stmt) == Some(*var))
        };
        let places = places.filter(is_only_marked).collect_vec();
        places.into_iter().map(|(var, place)| (var, self.quietly(|this| this.load(&place)))).collect()
    }

    /// At the start of an iteration, a bookmark is where it was or at one of the loop's indices.
    pub(super) fn place_bookmarks(&mut self, bookmarks: &[(VarId, Value)], indices: &[Poly; 2]) {
        for (var, before) in bookmarks {
            let moved = Value::Int(self.an.symbols.between(self.innermost(), indices.clone()).into());
            let value = self.either(before.clone(), moved);
            self.quietly(|this| this.set(*var, value));
        }
    }

    /// Gives each induction its value after this many iterations.
    pub(super) fn after_trips(&mut self, inductions: &[Induction], trips: &Poly) {
        for Induction { var, start, step } in inductions {
            self.advance(*var, start.clone(), step * trips);
        }
    }

    fn advance(&mut self, var: VarId, start: Value, by: Poly) -> Value {
        let value = match start {
            Value::Int(start) => Value::Int(&start + &by),
            pointer => self.shifted(pointer, by, &self.an.program[var].ty),
        };
        self.quietly(|this| this.set(var, value.clone()));
        value
    }
}

/// The integers and pointers that a block adds to, with addends that are not array elements.
fn candidates(body: &Block, language: Language) -> Vec<VarId> {
    let mut found = vec![];
    let mut consider = |assign: &Assign| {
        let is_plain = !Node::Expr(&assign.value).any(&mut |node| match node {
            Node::Place(place) => place.as_var().is_none(),
            Node::Expr(expr) => matches!(expr.kind, ExprKind::Call(_) | ExprKind::Intrinsic(_)),
        });
        let steps = match assign.target.ty {
            Type::Int { bytes: 4..=8, .. } => {
                update_in(assign, language).is_some_and(|(op, _)| op == Combiner::Sum)
            }
            Type::Pointer { kind: PointerKind::Address, .. } => assign.op.is_some(),
            _ => false,
        };
        found.extend(assign.target.as_var().filter(|_| steps && is_plain));
    };
    body.walk(&mut |stmt| {
        if let StmtKind::Assign(assign) = &stmt.kind {
            consider(assign);
        }
        stmt.walk_nodes(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Assign { assign, .. }, .. }) = node {
                consider(assign);
            }
        });
    });
    found.into_iter().unique().collect()
}
