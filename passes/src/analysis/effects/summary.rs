//! What a call of each procedure does, in terms of its parameters and of the storage that outlives it.

use super::*;
use crate::analysis::coverage;
use itertools::Itertools;

/// The most accesses kept for one array. More are replaced by accesses to any part of it.
const MOST_ACCESSES: usize = 96;

pub struct Summary {
    pub accesses: Vec<Access>,
    pub work: Poly,
    pub(super) exits: Vec<Exit>,
    /// The integer or pointer that a function returns, where that is followed.
    pub(super) returns: Value,
    /// Whether all that it returns was allocated during the call.
    pub returns_fresh: bool,
}

impl<'p> Analysis<'p> {
    /// `None` for a recursive procedure, which is known by its touches alone.
    pub(super) fn summary(&self, proc: &'p Proc) -> Option<Rc<Summary>> {
        (!self.calls.is_recursive(proc.id)).then(|| {
            self.summaries
                .get_or((proc.id, self.switches_are_off()), || Rc::new(Walker::new(self, proc).summarize()))
        })
    }

    /// Keeps summaries small, however deep the calls go.
    fn condense(&self, accesses: Vec<Access>) -> Vec<Access> {
        let mut groups: Table<(Base, Objects), Vec<(usize, Access)>> = Table::default();
        for (order, access) in accesses.into_iter().enumerate() {
            groups
                .entry((access.address.base.clone(), access.objects.clone()))
                .or_default()
                .push((order, access));
        }
        let mut kept = vec![];
        for mut group in groups.into_values() {
            if group.len() > MOST_ACCESSES {
                group = merge_neighbours(group);
            }
            if group.len() > MOST_ACCESSES && group.len() < 8 * MOST_ACCESSES {
                let exposed = coverage::exposed(self, &group.iter().map(|(_, it)| it).collect_vec(), 0);
                group = group
                    .into_iter()
                    .zip(exposed)
                    .filter(|((_, it), exposed)| it.writes || *exposed)
                    .map(|it| it.0)
                    .collect();
            }
            if group.len() > MOST_ACCESSES
                || (group.len() > 8 && group.iter().all(|(_, it)| it.scalar().is_some()))
            {
                group = widen(group);
            }
            kept.extend(group);
        }
        kept.into_iter().sorted_by_key(|(order, _)| *order).map(|(_, access)| access).collect()
    }
}

impl Walker<'_, '_> {
    pub(super) fn summarize(&mut self) -> Summary {
        let (an, proc) = (self.an, self.proc);
        let is_own = |var: &VarId| an.dies_with(*var, proc);
        // A parameter's value comes from the caller, though its storage is the procedure's own.
        self.inside.extend(an.locals(proc).iter().filter(|var| is_own(var) && !proc.params.contains(var)));
        an.bounds_of(proc).for_each(|bound| drop(self.value(bound)));
        an.reset_on_entry(proc).for_each(|var| self.maybe(|this| this.set(var.id, Value::Unknown)));
        if proc.entries.is_empty() {
            self.block(&proc.body);
        } else {
            self.maybe(|this| this.block(&proc.body));
        }
        let ends_in_return = matches!(proc.body.stmts.last(), Some(Stmt { kind: StmtKind::Return(_), .. }));
        let returns = match (proc.result, &self.returned[..]) {
            _ if !proc.entries.is_empty() => None,
            (Some(result), returned) if returned.len() == usize::from(ends_in_return) => {
                self.known.get(&result).map(|known| known.value.clone())
            }
            (None, [only]) => Some(only.clone()),
            _ => None,
        };
        let is_followed = |value: &Value| match value {
            Value::Pointer(it) => {
                proc.language == Language::C
                    && it.part_of.is_none()
                    && it.address.place().is_some_and(|it| it.as_var().is_none_or(|var| !is_own(&var)))
            }
            _ => true,
        };
        let returns = returns.filter(is_followed).unwrap_or(Value::Unknown);
        let is_fresh = |value: &Value| matches!(value, Value::Pointer(it) if it.address.base == Base::Fresh);
        let returns_fresh = self.returned.iter().all(is_fresh);
        let Effects { mut accesses, work, exits } = self.finish();
        accesses
            .retain(|access| !access.address.place().and_then(Place::as_var).is_some_and(|var| is_own(&var)));
        Summary { accesses: an.condense(accesses), work, exits, returns, returns_fresh }
    }
}

/// Joins accesses that differ by one in one subscript, such as those that fill a small matrix.
pub fn merge_neighbours(mut group: Vec<(usize, Access)>) -> Vec<(usize, Access)> {
    let most_steps = group.iter().map(|(_, it)| it.address.steps.len()).max().unwrap_or(0);
    for position in (0..most_steps).rev() {
        let mut runs: Table<_, Vec<(i64, usize, Access)>> = Table::default();
        let mut merged = vec![];
        for (order, access) in group {
            let mut rest = access.address.clone();
            let Some(Step::Index(subscript)) = rest.steps.get_mut(position) else {
                merged.push((order, access));
                continue;
            };
            let start = subscript.at.constant_term();
            (subscript.at, subscript.span) = (&subscript.at + -start, 1);
            let key = (
                rest,
                access.context.last().map(Rc::as_ptr),
                access.writes,
                access.update,
                access.for_io,
                access.bytes,
            );
            runs.entry(key).or_default().push((start, order, access));
        }
        for run in runs.into_values() {
            let sorted = run.into_iter().sorted_by_key(|(start, ..)| *start);
            #[expect(clippy::result_large_err, reason = "`coalesce` hands back what it cannot join")]
            let joined = sorted.coalesce(|(start, order, mut access), (next, later, other)| {
                let (Step::Index(own), Step::Index(added)) =
                    (&mut access.address.steps[position], &other.address.steps[position])
                else {
                    return Err(((start, order, access), (next, later, other)));
                };
                if next > start + own.span {
                    return Err(((start, order, access), (next, later, other)));
                }
                own.span = own.span.max(next + added.span - start);
                access.place = None;
                // A write counts once all of it is done, and a read from when any of it starts.
                Ok((start, if access.writes { order.max(later) } else { order.min(later) }, access))
            });
            merged.extend(joined.map(|(_, order, access)| (order, access)));
        }
        group = merged;
    }
    group.sort_by_key(|(order, _)| *order);
    group
}

/// Replaces a group by its first read and a possible write, of the scalar or of any part of the array.
fn widen(group: Vec<(usize, Access)>) -> Vec<(usize, Access)> {
    let is_scalar = group.iter().all(|(_, it)| it.scalar().is_some())
        && group.iter().map(|(_, it)| &it.address).all_equal();
    let follows = group.iter().any(|(_, it)| it.address.follows());
    let update = group.iter().map(|(_, it)| it.update).all_equal_value().ok().flatten();
    let is_sure = |it: &Access| is_scalar && it.writes && it.context.is_empty();
    let maybe: Rc<[Frame]> = Rc::new([Rc::new(FrameKind::Maybe)]);
    let kinds = group.into_iter().unique_by(|(_, it)| (it.writes, is_sure(it), it.for_io));
    let widened = |(order, mut access): (usize, Access)| {
        access.update = update;
        if !is_sure(&access) {
            access.context = maybe.clone();
        }
        if !is_scalar {
            access.address = Address::new(if follows { Base::Unknown } else { access.address.base });
            (access.bytes, access.place, access.tag, access.update) = (None, None, Tag::ANY, None);
        }
        (order, access)
    };
    kinds.map(widened).collect()
}
