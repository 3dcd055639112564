//! Runs the integer slice of a region whose sizes are given.
//!
//! Subscripts that double and halve, as an FFT's do, are not affine. Once the sizes are numbers, the loops that
//! do the doubling can be unrolled, and in each of their trips the subscripts are affine.

use super::*;
use crate::analysis::control::{has_side_effects, leaving};
use crate::analysis::points_to::Object;
use crate::analysis::{Site, site};

/// The most trips and calls that one walk follows one by one.
const BUDGET: usize = 256;

/// Values of integer variables.
pub type Constants = Table<VarId, i64>;

#[derive(Default)]
pub(super) struct Slice {
    /// What these variables hold where the region starts.
    given: Constants,
    /// Those of them that the walk has relied on.
    used: Constants,
    spent: usize,
    guesses: Option<Guesses>,
}

/// The values that variables are likely to have. Nothing rests on them but what a run-time test confirms.
#[derive(Default)]
pub struct Guesses {
    at_loops: FxHashMap<Site, Constants>,
    on_entry: FxHashMap<ProcId, Constants>,
}

impl<'p> Analysis<'p> {
    /// A loop's iterations for the sizes that it is likely to have, and those sizes.
    pub fn sliced_iterations(&self, proc: &'p Proc, stmt: &'p Stmt) -> Option<(Iterations, Constants)> {
        self.scales_integers(stmt).then_some(())?;
        let guesses = self.guesses.get_or_init(|| self.as_it_is(|| self.guess()));
        let mut given = guesses.at_loops.get(&site(stmt))?.clone();
        given.retain(|var, _| self.localize(proc, NodeMut::Place(&mut Place::var(&self.program[*var]))));
        let slice = Some(Slice { given, ..Slice::default() });
        let mut walker = Walker { slice, ..Walker::new(self, proc) };
        let iterations = walker.iterations(stmt)?;
        Some((iterations, walker.slice?.used))
    }

    fn guess(&self) -> Guesses {
        let mut guesses = Guesses::default();
        for proc in self.calls.top_down().filter(|proc| self.call_scales_integers(proc)) {
            let given = guesses.on_entry.get(&proc.id).cloned().unwrap_or_default();
            let slice = Some(Slice { given, guesses: Some(guesses), ..Slice::default() });
            let mut walker = Walker { slice, ..Walker::new(self, proc) };
            walker.block(&proc.body);
            guesses = walker.slice.and_then(|it| it.guesses).unwrap_or_default();
        }
        guesses
    }

    /// Whether a statement runs a loop that multiplies or divides an integer on each trip.
    fn scales_integers(&self, stmt: &'p Stmt) -> bool {
        self.scaling.get_or(site(stmt), || {
            let mut callees = self.calls.callees(stmt).iter().map(|id| &self.program.procs[id]);
            (stmt.loop_facts().is_some() && !scaled(stmt).is_empty())
                || callees.any(|callee| self.call_scales_integers(callee))
                || stmt.blocks().into_iter().flat_map(|it| &it.stmts).any(|it| self.scales_integers(it))
        })
    }

    fn call_scales_integers(&self, proc: &'p Proc) -> bool {
        !self.calls.is_recursive(proc.id) && proc.body.stmts.iter().any(|it| self.scales_integers(it))
    }
}

/// The integers that a construct scales outside its inner loops.
fn scaled(construct: &Stmt) -> Vec<VarId> {
    use BinaryOp::*;
    let scales = |assign: &Assign| match (assign.op, &assign.value.bare().kind) {
        (Some(op), _) => matches!(op, Mul | Div | Shl | Shr),
        (None, ExprKind::Binary(Add, left, right)) => left == right,
        (None, ExprKind::Binary(op, ..)) => matches!(op, Mul | Div | Shl | Shr),
        (None, _) => false,
    };
    let target = |it: &Assign| it.target.as_var().filter(|_| it.target.ty.is_integer() && scales(it));
    let mut found = vec![];
    construct.walk_nodes(&mut |node| {
        if let Node::Expr(Expr { kind: ExprKind::Assign { assign, .. }, .. }) = node {
            found.extend(target(assign));
        }
    });
    for stmt in construct.blocks().into_iter().flat_map(|it| &it.stmts) {
        match &stmt.kind {
            StmtKind::Assign(assign) => found.extend(target(assign)),
            _ if stmt.loop_facts().is_none() => found.extend(scaled(stmt)),
            _ => {}
        }
    }
    found
}

impl<'p> Walker<'_, 'p> {
    /// The value that a variable is given where the region starts.
    pub(super) fn given(&mut self, place: &Place) -> Option<Poly> {
        let (slice, var) = (self.slice.as_mut()?, place.as_var()?);
        let value = *slice.given.get(&var)?;
        slice.used.insert(var, value);
        Some(value.into())
    }

    /// The arm that a branch takes, if the slice decides that.
    pub(super) fn decided(&self, facts: &[Facts; 2]) -> Option<usize> {
        self.slice.as_ref()?;
        let is_sure = |it: &Facts| it.exact && it.known.iter().all(|it| it.as_constant() >= Some(0));
        let is_impossible = |it: &Facts| it.known.iter().filter_map(Poly::as_constant).any(|it| it < 0);
        (0..2).find(|arm| is_sure(&facts[*arm]) || is_impossible(&facts[1 - arm]))
    }

    /// Walks a counted loop trip by trip, if that keeps an integer known.
    pub(super) fn unroll_counted(
        &mut self,
        stmt: &'p Stmt,
        counted: &'p For,
        range: [Option<i64>; 3],
    ) -> bool {
        if self.slice.as_ref().is_some_and(|it| it.guesses.is_some()) && self.an.scales_integers(stmt) {
            let values = self.constants(self.proc, &self.an.touches(stmt));
            self.note_guess(|all| agree(all.at_loops.entry(site(stmt)), values));
        }
        let [Some(first), Some(last), Some(step)] = range else { return false };
        let trips = last.checked_sub(first).and_then(|span| span.checked_add(step)?.checked_div(step));
        let Some(trips) = trips.map(|it| it.max(0)) else { return false };
        if !self.pays_to_unroll(stmt, &counted.body) || !self.afford(trips as usize) {
            return false;
        }
        for trip in 0..=trips {
            self.set(counted.index, Value::Int((first + trip * step).into()));
            if trip < trips {
                self.block(&counted.body);
            }
        }
        true
    }

    /// Walks the first trips of any other loop one by one, and says whether those were all.
    pub(super) fn unroll_general(&mut self, stmt: &'p Stmt, general: &'p While) -> bool {
        let Some(condition) = general.condition.as_ref().filter(|it| !has_side_effects(Node::Expr(it)))
        else {
            return false;
        };
        if general.tests_after || !self.pays_to_unroll(stmt, &general.body) {
            return false;
        }
        loop {
            let facts = self.test(condition);
            match self.decided(&facts) {
                Some(0) if self.afford(1) => {
                    self.block(&general.body);
                    general.step.iter().for_each(|step| drop(self.value(step)));
                }
                arm => return arm == Some(1),
            }
        }
    }

    fn pays_to_unroll(&self, stmt: &Stmt, body: &'p Block) -> bool {
        let is_constant = |var: &VarId| {
            let known = self.known.get(&self.an.overlays.twin(*var));
            matches!(known, Some(Known { value: Value::Int(value), .. }) if value.as_constant().is_some())
        };
        self.slice.is_some()
            && scaled(stmt).iter().any(is_constant)
            && leaving(self.proc, body).is_empty()
            && self.an.is_entered_at_top(self.proc, body)
    }

    fn afford(&mut self, steps: usize) -> bool {
        let slice = self.slice.as_mut().filter(|it| it.spent.saturating_add(steps) <= BUDGET);
        slice.map(|it| it.spent += steps).is_some()
    }

    /// What a callee does with the integers that this call gives it. Its parameters are bound by now.
    pub(super) fn specialized(&mut self, callee: &'p Proc, general: &Summary) -> Option<Summary> {
        let is_guessing = self.slice.as_ref()?.guesses.is_some();
        self.an.call_scales_integers(callee).then_some(())?;
        let given = self.constants(callee, &self.an.call_touches(callee.id));
        self.note_guess(|all| agree(all.on_entry.entry(callee.id), given.clone()));
        // A guess has use only for what a function of integers returns.
        let is_worthwhile = !is_guessing || general.accesses.iter().all(|it| it.scalar().is_some());
        (is_worthwhile && self.afford(1)).then_some(())?;
        let spent = if is_guessing { 0 } else { self.slice.as_ref()?.spent };
        let slice = Some(Slice { given, spent, ..Slice::default() });
        let mut walker = Walker { slice, ..Walker::new(self.an, callee) };
        let summary = walker.summarize();
        if !is_guessing {
            self.slice.as_mut()?.spent = walker.slice?.spent;
        }
        Some(summary)
    }

    /// Those of a procedure's parameters, and of the variables that are read, which are constants here.
    fn constants(&mut self, proc: &Proc, touches: &Touches) -> Constants {
        let an = self.an;
        let read = touches.reads.keys().filter_map(|object| match an.points_to.object(*object) {
            Object::Var(var) => Some(an.overlays.twin(var)),
            _ => None,
        });
        let is_in_reach = |var: &VarId| {
            an.program[*var].storage != Storage::Automatic || an.program[*var].owner == Some(proc.id)
        };
        let vars = proc.params.iter().copied().chain(read.filter(is_in_reach)).map(|var| &an.program[var]);
        let value = |var: &Var| {
            Some((var.id, self.quietly(|this| this.integer(&Place::var(var).load())).as_constant()?))
        };
        vars.filter(|var| var.ty.is_integer() && !var.flags.optional).filter_map(value).collect()
    }

    fn note_guess(&mut self, note: impl FnOnce(&mut Guesses)) {
        self.slice.as_mut().and_then(|it| it.guesses.as_mut()).map(note);
    }
}

/// Keeps the values on which all visits agree.
fn agree<K>(earlier: std::collections::hash_map::Entry<K, Constants>, values: Constants) {
    earlier.and_modify(|all| all.retain(|var, value| values.get(var) == Some(value))).or_insert(values);
}
