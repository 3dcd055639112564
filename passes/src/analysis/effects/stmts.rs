//! Walks statements: control flow, and what it does to known values.

use super::updates::{extreme_with_companions, update_of_elements};
use super::*;
use crate::analysis::allocators::reallocated;
use crate::analysis::control::{always_jumps, ends_at, has_side_effects, targets};
use crate::analysis::switches::Switched;
use crate::analysis::variables::bounds;
use itertools::Itertools;

impl<'p> Walker<'_, 'p> {
    pub(super) fn block(&mut self, block: &'p Block) {
        let (depth, pending) = (self.context.len(), self.pending.len());
        let has_labels =
            block.stmts.iter().any(|it| matches!(it.kind, StmtKind::Label(_) | StmtKind::Entry(_)));
        let is_entered_once = !has_labels || self.an.is_entered_at_top(self.proc, block);
        let start = self.assigned.mark();
        if !is_entered_once {
            self.assigned.lose_track();
        }
        for stmt in &block.stmts {
            let before = self.pending.len();
            let is_join = matches!(stmt.kind, StmtKind::Label(_) | StmtKind::Entry(_));
            if let StmtKind::Label(label) = stmt.kind
                && Some(self.assigned.land(|to| to == Target::Label(label)))
                    != self.an.jumps_to(self.proc, label)
            {
                self.assigned.go_back(start);
            }
            if is_join {
                self.arrive(stmt, pending);
                self.context.truncate(depth);
                self.forget(&self.an.block_touches(if is_entered_once { block } else { &self.proc.body }));
            }
            if (is_join && self.pending.len() > pending) || (!is_entered_once && self.context.len() == depth)
            {
                self.push(FrameKind::Maybe);
            }
            let passed = self.past_guard(block, stmt);
            self.stmt(stmt);
            if !is_join && self.pending.len() > before {
                self.assume(&Facts { exact: false, ..passed.unwrap_or_default() });
            }
        }
        self.context.truncate(depth);
    }

    /// What holds in the rest of a block after a statement like `if (j < 0) continue`, up to the next label.
    fn past_guard(&mut self, block: &'p Block, stmt: &'p Stmt) -> Option<Facts> {
        let StmtKind::If { condition, then, .. } = &stmt.kind else { return None };
        let mut inner = block.stmts.iter().flat_map(|it| it.blocks());
        let is_guard = always_jumps(then)
            && !stmt.any(&mut |it| matches!(it.kind, StmtKind::Label(_)))
            && !has_side_effects(Node::Expr(condition))
            && inner.all(|it| self.an.is_entered_at_top(self.proc, it));
        let [_, fails] = is_guard.then(|| self.quietly(|this| this.test(condition)))?;
        Some(fails)
    }

    pub(super) fn stmt(&mut self, stmt: &'p Stmt) {
        self.at = stmt.location;
        let pending = self.pending.len();
        let for_io = self.for_io || self.an.only_does_io(self.proc, stmt);
        let was_for_io = std::mem::replace(&mut self.for_io, for_io);
        match &stmt.kind {
            _ if let Some(skipped) = self.an.skipped_switch(stmt) => match skipped {
                Switched::Flag(_) => {}
                Switched::Assertion(condition) => self.assertion(condition),
                Switched::Fatal => self.open_exit(),
            },
            StmtKind::Assign(assign) => drop(self.assign(assign)),
            StmtKind::Declare(all) => all.iter().for_each(|declarator| self.declare(declarator)),
            StmtKind::For(counted) => self.counted_loop(stmt, counted),
            StmtKind::While(general) => self.general_loop(stmt, general),
            StmtKind::If { condition, then, otherwise } => self.branch(stmt, condition, [then, otherwise]),
            StmtKind::Switch(_) | StmtKind::Where(_) => self.choose_arm(stmt),
            StmtKind::Scope(scope) => self.scope(stmt, scope),
            StmtKind::Forall(all) => {
                self.inside.extend(all.indices.iter().map(|(index, _)| *index));
                self.implied_loops(
                    stmt,
                    &all.indices.iter().map(|(index, range)| (*index, range)).collect_vec(),
                    &mut |this| {
                        all.mask.iter().for_each(|mask| drop(this.value(mask)));
                        this.maybe(|this| this.block(&all.body));
                    },
                );
            }
            StmtKind::Jump(jump) => {
                self.header(stmt);
                self.pending.extend(targets(jump));
                targets(jump).into_iter().for_each(|target| self.assigned.jump(target));
                if !matches!(jump, Jump::ByIndex(..)) {
                    self.assigned.end_path();
                }
            }
            StmtKind::Return(value) => {
                let value = value.as_ref().map_or(Value::Unknown, |it| self.value(it));
                self.returned.push(value);
                self.assigned.end_path();
                self.pending.push(Target::Outside);
            }
            StmtKind::Io(io) => self.io(stmt, io),
            StmtKind::Allocate(allocate) => self.allocate(allocate),
            StmtKind::Opaque(opaque) => self.opaque(opaque),
            StmtKind::Dist(op) => {
                if let DistOp::Partition(partition) = &**op {
                    self.block(&partition.body);
                }
            }
            StmtKind::Group(_) | StmtKind::Craft(_) | StmtKind::Mpi(_) => {
                stmt.blocks().into_iter().for_each(|block| self.block(block))
            }
            StmtKind::Omp(op) => {
                // A loop without iterations leaves a last value as it was, even its index.
                for var in op.clauses.iter().flat_map(last_values) {
                    self.load(&Place::var(&self.an.program[*var]));
                }
                self.block(&op.body);
            }
            // Its last block holds the code.
            StmtKind::Task(_) => stmt.blocks().pop().into_iter().for_each(|body| self.block(body)),
            StmtKind::Eval(_) | StmtKind::Stop { .. } => self.header(stmt),
            StmtKind::Label(_) | StmtKind::Entry(_) | StmtKind::Inert(_) | StmtKind::Comment(_) => {}
        }
        self.arrive(stmt, pending);
        if !stmt.blocks().is_empty() {
            self.assigned.land(|to| ends_at(self.proc, to, stmt));
        }
        self.for_io = was_for_io;
    }

    pub(super) fn header(&mut self, stmt: &'p Stmt) {
        stmt.parts(&mut |part| match part {
            Node::Expr(expr) => drop(self.value(expr)),
            Node::Place(place) => drop(self.locate(place)),
        });
    }

    /// Drops the jumps, from position `since` on, that end at this statement.
    pub(super) fn arrive(&mut self, stmt: &Stmt, since: usize) {
        let later = self.pending.split_off(since.min(self.pending.len()));
        self.pending.extend(later.into_iter().filter(|jump| !ends_at(self.proc, *jump, stmt)));
    }

    pub(super) fn assign(&mut self, assign: &Assign) -> Value {
        if let Some((combiner, operands)) = update_of_elements(assign, self.proc.language) {
            operands.into_iter().for_each(|operand| drop(self.value(operand)));
            let after = self.quietly(|this| this.assigned(assign, true));
            self.update(&assign.target, combiner, after.clone());
            return after;
        }
        let value = self.assigned(assign, false);
        let mut target = self.locate(&assign.target);
        if assign.op.is_some() {
            self.touch(&target, &assign.target.ty, false, None);
        }
        if let Some(handle) = reallocated(assign) {
            let handle_place = self.locate(handle);
            self.maybe(|this| this.store(&handle_place, &handle.ty, Value::Unknown));
            target.shape.clear();
            target.part_of = Some(None);
        }
        self.store(&target, &assign.target.ty, value.clone());
        value
    }

    /// The value that an assignment stores. With `pure_only`, it is not followed through side effects.
    fn assigned(&mut self, assign: &Assign, pure_only: bool) -> Value {
        if pure_only && (!assign.target.ty.is_integer() || has_side_effects(Node::Expr(&assign.value))) {
            return Value::Unknown;
        }
        let value = self.value(&assign.value);
        let Some(op) = assign.op else { return value };
        if assign.target.as_var().is_none() {
            return Value::Unknown;
        }
        let old = self.quietly(|this| this.load(&assign.target));
        match self.combine(op, [old, value], [&assign.target.ty, &assign.value.ty], &assign.target.ty) {
            Value::Int(poly) if self.an.symbols.is_unwieldy(&poly) => Value::Unknown,
            value => value,
        }
    }

    fn update(&mut self, place: &Place, combiner: Combiner, after: Value) {
        let target = self.locate(place);
        self.touch(&target, &place.ty, false, Some(combiner));
        self.touch(&target, &place.ty, true, Some(combiner));
        self.remember(&target, after);
        self.spend(2);
    }

    fn declare(&mut self, Declarator { var, value }: &Declarator) {
        let declared = &self.an.program[*var];
        if declared.storage != Storage::Automatic {
            return;
        }
        bounds(declared).for_each(|it| drop(self.value(it)));
        self.inside.insert(*var);
        let value = value.as_ref().map_or(Value::Unknown, |it| self.value(it));
        self.set(*var, value);
    }

    pub(super) fn set(&mut self, var: VarId, value: Value) {
        let place = Place::var(&self.an.program[var]);
        let target = self.locate(&place);
        self.store(&target, &place.ty, value);
    }

    fn scope(&mut self, stmt: &'p Stmt, scope: &'p Scope) {
        for (var, operand) in &scope.bindings {
            let binding = self.bind(&self.an.program[*var], operand);
            self.bindings.insert(*var, binding);
        }
        self.an.bounds_at(stmt).into_iter().for_each(|it| drop(self.value(it)));
        self.inside
            .extend(scope.locals.iter().filter(|var| self.an.program[**var].storage == Storage::Automatic));
        self.block(&scope.body);
        if scope.name.is_some() {
            self.forget(&self.an.touches(stmt));
        }
    }

    fn branch(&mut self, stmt: &'p Stmt, condition: &'p Expr, arms: [&'p Block; 2]) {
        if let Some(extreme) = extreme_with_companions(stmt) {
            let compete = |this: &mut Self| {
                let values = [this.value(extreme.candidate), this.quietly(|this| this.load(extreme.best))];
                let (ty, types) = (&extreme.best.ty, [&extreme.candidate.ty, &extreme.best.ty]);
                let after = match extreme.combiner {
                    _ if types[0] != ty => Value::Unknown,
                    Combiner::Min => this.combine(BinaryOp::Min, values, types, ty),
                    Combiner::Max => this.combine(BinaryOp::Max, values, types, ty),
                    _ => Value::Unknown,
                };
                this.update(extreme.best, extreme.combiner, after);
                for companion in &extreme.companions {
                    this.value(&companion.value);
                    this.update(&companion.target, Combiner::With, Value::Unknown);
                }
            };
            return match extreme.guard.map(|guard| self.test(guard)) {
                Some([holds, _]) => self.conditionally(&holds, compete),
                None => compete(self),
            };
        }
        // A jump into an arm gets around the condition.
        let is_plain = arms.iter().all(|arm| self.an.is_entered_at_top(self.proc, arm));
        let has_checks = is_plain && self.an.switches_are_off() && self.an.touches(stmt).has_checks;
        let cases = has_checks.then(|| [true, false].map(|wanted| self.cases(condition, wanted)));
        let walk_arm = |this: &mut Self, arm: usize| {
            let since = this.exits.len();
            this.block(arms[arm]);
            cases.iter().for_each(|cases| this.narrow_exits(since, &cases[arm]));
        };
        let facts = Some(self.test(condition)).filter(|_| is_plain).unwrap_or_default();
        if let Some(taken) = self.decided(&facts) {
            return walk_arm(self, taken);
        }
        let (before, start, depth) = (self.known.clone(), self.recorder.len(), self.context.len());
        let (mut ends, mut longest, outside) = (vec![], Poly::default(), std::mem::take(&mut self.work));
        let [(then, middle, then_depth), (otherwise, end, else_depth)] = [0, 1].map(|arm| {
            self.nested(|this| {
                this.assume(&facts[arm]);
                let depth = this.context.len();
                walk_arm(this, arm);
                longest = longest.termwise_max(&std::mem::take(&mut this.work));
                ends.push(this.assigned.path());
                (std::mem::replace(&mut this.known, before.clone()), this.recorder.len(), depth)
            })
        });
        self.work = &outside + &longest;
        self.assigned.end_path();
        self.assigned.join(ends);
        // What both arms write is written.
        let firsts: FxHashSet<_> =
            self.recorder.sure_writes(start..middle, then_depth).map(|it| (&it.address, it.bytes)).collect();
        let seconds = self.recorder.sure_writes(middle..end, else_depth);
        for access in seconds.filter(|it| firsts.contains(&(&it.address, it.bytes))).cloned().collect_vec() {
            self.recorder.add(Access { context: self.context[..depth].into(), ..access });
        }
        let merge = |(var, known): (VarId, Known)| {
            let value = self.chosen(&facts[0], known.value, otherwise.get(&var)?.value.clone());
            (!matches!(value, Value::Unknown)).then_some((var, Known { value, ..known }))
        };
        self.known = then.into_iter().filter_map(merge).collect();
    }

    /// Walks a switch or a WHERE.
    fn choose_arm(&mut self, stmt: &'p Stmt) {
        self.header(stmt);
        let (touches, mut ends) = (self.an.touches(stmt), vec![]);
        let (mut longest, outside) = (Poly::default(), std::mem::take(&mut self.work));
        for arm in stmt.blocks() {
            self.forget(&touches);
            // In C an arm runs on into the next.
            if self.proc.language == Language::C {
                ends.clear();
            }
            ends.push(self.maybe(|this| {
                this.block(arm);
                this.assigned.path()
            }));
            longest = longest.termwise_max(&std::mem::take(&mut self.work));
        }
        self.work = &outside + &longest;
        self.forget(&touches);
        if matches!(&stmt.kind, StmtKind::Switch(it) if it.has_default) {
            self.assigned.end_path();
            self.assigned.join(ends);
        }
    }

    /// The value that is `then` where the facts hold. The end of a tile is the lesser or the greater of the two.
    pub(super) fn chosen(&self, facts: &Facts, then: Value, otherwise: Value) -> Value {
        let (Value::Int(left), Value::Int(right), [holds], true) =
            (&then, &otherwise, &facts.known[..], facts.exact)
        else {
            return self.either(then, otherwise);
        };
        let gap = left - right;
        let is_test_of = |gap: &Poly| matches!((holds - gap).as_constant(), Some(0 | -1));
        // A neighbour that is clamped at an edge is better bounded as two cases.
        let is_beside = |index| matches!(gap.split(index).0.as_constant(), Some(-2 | -1 | 1 | 2));
        let is_neighbour = !self.in_bounds
            && self.context.iter().any(
                |frame| matches!(**frame, FrameKind::Loop { index, step: Some(1 | -1), .. } if is_beside(index)),
            );
        match [(BinaryOp::Max, gap.clone()), (BinaryOp::Min, -&gap)].into_iter().find(|it| is_test_of(&it.1))
        {
            Some((op, _)) if !is_neighbour => Value::Int(self.an.symbols.op(op, left.clone(), right.clone())),
            _ => self.either(then, otherwise),
        }
    }

    /// A value that is one of two.
    pub(super) fn either(&self, left: Value, right: Value) -> Value {
        match (left, right) {
            (Value::Int(left), Value::Int(right)) if left == right => Value::Int(left),
            (Value::Int(left), Value::Int(right)) => {
                Value::Int(self.an.symbols.local(self.innermost(), Some([left, right])).into())
            }
            (Value::Pointer(left), Value::Pointer(right)) if left.address == right.address => {
                Value::Pointer(left)
            }
            _ => Value::Unknown,
        }
    }

    pub(super) fn assume(&mut self, facts: &Facts) {
        if !facts.known.is_empty() {
            self.push(FrameKind::When(facts.known.clone()));
        }
        if !facts.exact {
            self.push(FrameKind::Maybe);
        }
    }

    fn allocate(&mut self, allocate: &Allocate) {
        for (pointer, bounds) in &allocate.objects {
            bounds
                .iter()
                .flat_map(|(lower, upper)| lower.iter().chain([upper]))
                .for_each(|it| drop(self.value(it)));
            let handle = self.locate(pointer);
            let objects = self.an.points_to.loaded(pointer, &handle.objects);
            if allocate.frees {
                let target = self.load(pointer);
                self.release(target, &objects);
            }
            self.store(&handle, &pointer.ty, Value::Pointer(Box::new(Located::new(Base::Fresh, objects))));
        }
        for (_, option) in &allocate.options {
            match option {
                Operand::Value(value) => drop(self.value(value)),
                Operand::Reference(place) => self.receive(place),
            }
        }
        self.spend(50);
    }
}

fn last_values(clause: &Clause) -> &[VarId] {
    if let Clause::Data(Sharing::Lastprivate, vars) = clause { vars } else { &[] }
}
