//! Walks loops: the values that an index takes, and the work that a loop does.

use super::inductions::Induction;
use super::*;
use crate::analysis::symbolic::Meaning;
use itertools::Itertools;

/// The trips assumed of a loop whose count is not known.
const GUESSED_TRIPS: i64 = 8;

/// A loop around an outer index that is at most this wide is a stencil.
const WIDEST_WINDOW: i64 = 16;

/// The values of a counted loop's index; for a pointer, its distance from `origin`.
pub(super) struct Range {
    pub first: Poly,
    pub last: Poly,
    pub step: Option<i64>,
    origin: Option<Box<Located>>,
}

/// The indices from `start` to `start + width` that are within the limits.
struct Window {
    start: Poly,
    width: i64,
    limits: [Poly; 2],
}

impl<'p> Walker<'_, 'p> {
    pub(super) fn counted_loop(&mut self, stmt: &'p Stmt, counted: &'p For) {
        let Some(range) = self.range(stmt, counted) else {
            self.value(&counted.first);
            self.inside.extend(counted.declares.then_some(counted.index));
            self.set(counted.index, Value::Unknown);
            return self.repeat(stmt, |this| {
                this.value(&counted.limit);
                this.maybe(|this| this.block(&counted.body));
                this.forget(&this.an.block_touches(&counted.body));
                this.maybe(|this| this.value(&counted.step));
            });
        };
        self.inside.extend(counted.declares.then_some(counted.index));
        let numbers = [range.first.as_constant(), range.last.as_constant(), range.step];
        if range.origin.is_none() && self.unroll_counted(stmt, counted, numbers) {
            return;
        }
        self.set(counted.index, Value::Unknown);
        let outside = std::mem::take(&mut self.work);
        let (frame, _) = self.iterate(stmt, counted, range);
        self.work = &outside + &self.total_work(&frame);
    }

    pub(super) fn general_loop(&mut self, stmt: &'p Stmt, general: &'p While) {
        self.block(&general.start);
        if self.unroll_general(stmt, general) {
            return;
        }
        self.repeat(stmt, |this| {
            general.condition.iter().filter(|_| !general.tests_after).for_each(|it| drop(this.value(it)));
            this.maybe(|this| this.block(&general.body));
            this.forget(&this.an.block_touches(&general.body));
            let after = general.step.iter().chain(general.condition.iter().filter(|_| general.tests_after));
            after.for_each(|it| drop(this.maybe(|this| this.value(it))));
        });
    }

    /// Evaluates a loop's header, if its index takes values that are fixed where it starts.
    pub(super) fn range(&mut self, stmt: &'p Stmt, counted: &'p For) -> Option<Range> {
        if !self.an.is_counted(self.proc, stmt, counted) {
            return None;
        }
        self.in_bounds = true;
        let [first, limit] = [&counted.first, &counted.limit].map(|it| self.value(it));
        self.in_bounds = false;
        let step = self.integer(&counted.step).as_constant();
        let (first, limit, origin) = match (first, limit) {
            (Value::Pointer(first), Value::Pointer(limit)) => {
                (Poly::default(), self.distance(&first, &limit, &counted.limit.ty)?, Some(first))
            }
            _ if counted.first.ty.is_pointer() => return None,
            (first, limit) => (self.as_integer(first), self.as_integer(limit), None),
        };
        let mut last = match counted.test {
            LoopTest::Counted | LoopTest::Le | LoopTest::Ge => limit,
            LoopTest::Lt => &limit + -1,
            LoopTest::Gt => &limit + 1,
            LoopTest::Ne => &limit + -step?,
        };
        // An unsigned limit may have wrapped round, which only a loop that is left early survives.
        if matches!(counted.limit.ty, Type::Int { signed: false, .. })
            && self.an.way_out(self.proc, stmt).is_some()
        {
            last = self.unknown();
        }
        Some(Range { first, last, step, origin })
    }

    /// Walks a counted loop's body, and leaves the work of one iteration in `self.work`.
    pub(super) fn iterate(
        &mut self,
        stmt: &'p Stmt,
        counted: &'p For,
        range: Range,
    ) -> (Frame, Vec<Induction>) {
        let Range { first, last, step, origin } = range;
        let pending = self.pending.len();
        let direction = step.filter(|step| step.abs() == 1);
        let inductions = if direction.is_some() { self.inductions(stmt, counted) } else { vec![] };
        let bookmarks = self.bookmarks(counted);
        let passed = step
            .map(|step| if step > 0 { [first.clone(), last.clone()] } else { [last.clone(), first.clone()] });
        let trips_until = |end: &Poly| &(end - &first) * direction.unwrap_or(0);
        self.forget(&self.an.touches(stmt));
        let known = self.known.clone();
        let index = self.an.symbols.local(self.innermost(), None);
        let (done, all) = (trips_until(&index.into()), &trips_until(&last) + 1);
        let window = self.window([&first, &last]).filter(|_| step == Some(1) && inductions.is_empty());
        let (frame, position, limits) = match window {
            Some(Window { start, width, limits: [least, greatest] }) => {
                let at = if width == 0 { start } else { &start + &index.into() };
                let limits = vec![&at - &least, &greatest - &at];
                (FrameKind::Loop { index, first: 0.into(), last: width.into(), step }, at, Some(limits))
            }
            None => (FrameKind::Loop { index, first, last, step }, index.into(), None),
        };
        let frame = Rc::new(frame);
        self.nested(|this| {
            this.context.push(frame.clone());
            limits.into_iter().for_each(|limits| this.push(FrameKind::When(limits)));
            if (step.is_none() && this.context.len() > 1) || this.an.way_out(this.proc, stmt).is_some() {
                this.push(FrameKind::Maybe);
            }
            let value = match origin {
                Some(origin) => this.shifted(Value::Pointer(origin), position, &counted.first.ty),
                None => Value::Int(position),
            };
            let was_inside = !this.inside.insert(this.an.overlays.twin(counted.index));
            this.quietly(|this| this.set(counted.index, value));
            this.after_trips(&inductions, &done);
            passed.into_iter().for_each(|passed| this.place_bookmarks(&bookmarks, &passed));
            this.spend(1);
            this.block(&counted.body);
            if !was_inside {
                this.inside.remove(&this.an.overlays.twin(counted.index));
            }
        });
        self.known = known;
        if !inductions.is_empty() {
            self.after_trips(&inductions, &self.an.symbols.op(BinaryOp::Max, all, 0.into()));
        }
        self.arrive(stmt, pending);
        (frame, inductions)
    }

    /// A range such as `max(1, i - 1) .. min(n, i + 1)`, which follows an outer index.
    fn window(&self, ends: [&Poly; 2]) -> Option<Window> {
        let symbols = &self.an.symbols;
        let operands = |end: &Poly, wanted| match &*symbols.meaning(end.as_atom()?) {
            Meaning::Op(op, left, right) if *op == wanted => {
                Some([[left, right], [right, left]].map(|it| it.map(Poly::clone)))
            }
            _ => None,
        };
        let (firsts, lasts) = (operands(ends[0], BinaryOp::Max)?, operands(ends[1], BinaryOp::Min)?);
        firsts.into_iter().cartesian_product(lasts).find_map(|([start, least], [end, greatest])| {
            let width = (&end - &start).as_constant().filter(|it| (0..=WIDEST_WINDOW).contains(it))?;
            (!symbols.is_invariant(&start)).then_some(Window { start, width, limits: [least, greatest] })
        })
    }

    /// Walks code that runs an unknown number of times.
    pub(super) fn repeat(&mut self, stmt: &'p Stmt, body: impl FnOnce(&mut Self)) {
        self.forget(&self.an.touches(stmt));
        let (known, outside) = (self.known.clone(), std::mem::take(&mut self.work));
        self.nested(|this| {
            let (index, last) = (this.an.symbols.local(this.innermost(), None), this.unknown());
            this.push(FrameKind::Loop { index, first: 0.into(), last, step: Some(1) });
            this.push(FrameKind::Maybe);
            body(this);
        });
        self.known = known;
        self.work = &outside + &(&self.work * GUESSED_TRIPS);
    }

    /// Walks the body of a FORALL or an implied DO.
    pub(super) fn implied_loops(
        &mut self,
        stmt: &'p Stmt,
        loops: &[(VarId, &[Expr; 3])],
        body: &mut dyn FnMut(&mut Self),
    ) {
        let Some(((var, range), inner)) = loops.split_first() else { return body(self) };
        let [first, last, step] = range.each_ref().map(|it| self.integer(it));
        self.forget(&self.an.touches(stmt));
        let known = self.known.clone();
        self.nested(|this| {
            let index = this.an.symbols.local(this.innermost(), None);
            this.push(FrameKind::Loop { index, first, last, step: step.as_constant() });
            this.push(FrameKind::Maybe);
            this.set(*var, Value::Int(index.into()));
            this.implied_loops(stmt, inner, body);
        });
        self.known = known;
    }

    /// Whether a value depends on nothing but the region's inputs and the loops around this point.
    pub(super) fn is_followed(&self, value: &Poly) -> bool {
        let is_index = |atom| self.context.iter().any(|frame| frame.index() == Some(atom));
        self.an.symbols.locals(value).into_iter().all(is_index)
    }

    /// The work of a whole loop, from that of one iteration in `self.work`.
    fn total_work(&self, frame: &FrameKind) -> Poly {
        let FrameKind::Loop { index, first, last, step } = frame else { return self.work.clone() };
        let symbols = &self.an.symbols;
        let span = (last - first).clone();
        let trips = match step {
            Some(step) => &symbols.op(BinaryOp::Div, span, (*step).into()) + 1,
            None => GUESSED_TRIPS.into(),
        };
        let trips = if self.is_followed(&trips) { trips } else { GUESSED_TRIPS.into() };
        let middle = symbols.op(BinaryOp::Div, first + last, 2.into());
        let total = &trips * &symbols.replace(&self.work, *index, &middle);
        if total.is_unwieldy() {
            total.filter(|monomial| monomial.len() == total.degree().min(8))
        } else {
            total
        }
    }
}
