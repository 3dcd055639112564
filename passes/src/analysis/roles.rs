//! Sorts a loop's accesses by array, and finds what keeps each from tying the iterations together.

use super::Analysis;
use super::axes::{route, row_lengths};
use super::coverage::{Case, Cover};
use super::dependence::{Distance, Overlap, Tester};
use super::effects::{Access, Base, FrameKind, Iterations, Step, merge_neighbours};
use super::symbolic::{Atom, Poly};
use itertools::Itertools;
use pcc_dialects::ir::*;

/// Once an array is known to carry a dependence, this many are enough to describe it.
const MOST_DEPENDENCES: usize = 12;

/// The most bytes in a table that is worth handing from one block of iterations to the next.
const MOST_STATE: u64 = 1024;

/// The accesses to one variable, array or member.
#[derive(Clone, Debug)]
pub struct Group {
    pub accesses: Vec<Access>,
    pub role: Role,
}

#[derive(Clone, Debug)]
pub enum Role {
    ReadOnly,
    /// No two iterations touch an element that one of them writes, unless a run-time test says so.
    Independent {
        proved: bool,
    },
    /// Each iteration writes what it reads, except in the `unless` cases. The reads at the positions
    /// `copied_in` are of elements that no iteration writes.
    Private {
        unless: Vec<Case>,
        copied_in: Vec<usize>,
        /// The dependences that would remain if it were shared.
        carried: Vec<Carried>,
    },
    Reduction(Combiner),
    /// Each iteration adds this much, so any block can compute where it starts.
    Induction(Poly),
    Carried(Vec<Carried>),
}

/// One dependence between iterations.
#[derive(Clone, Debug)]
pub struct Carried {
    pub kind: DependenceKind,
    pub distances: Vec<Distance>,
    pub source: Endpoint,
    pub sink: Endpoint,
}

impl Group {
    pub fn writes(&self) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(|access| access.writes)
    }

    /// The one number, truth value or pointer that all its accesses touch.
    pub fn cell(&self) -> Option<&Place> {
        let place = self.accesses[0].place.as_deref()?;
        let is_same =
            |it: &Access| it.address == self.accesses[0].address && it.ty == place.ty && it.bytes.is_some();
        ((place.ty.is_arithmetic() || place.ty.is_pointer()) && self.accesses.iter().all(is_same))
            .then_some(place)
    }

    /// Whether it is a cell or a short table that all iterations share, such as a list of the best so far.
    pub fn is_state(&self, an: &Analysis, iterations: &Iterations) -> bool {
        let declared = self.accesses[0].address.place().and_then(Place::as_var).map(|var| &an.program[var]);
        let bytes =
            declared.filter(|it| it.storage != Storage::Reference).and_then(|it| an.program.bytes_of(&it.ty));
        let mut subscripts = self.accesses.iter().flat_map(|it| it.address.subscripts());
        let is_table = bytes.is_some_and(|bytes| bytes <= MOST_STATE)
            && subscripts.all(|it| !an.symbols.locals(&it.at).contains(&iterations.index));
        is_table || self.cell().is_some()
    }

    /// The search for dependences stops once it has enough to explain a verdict.
    pub fn lists_all_dependences(&self) -> bool {
        let Role::Carried(all) = &self.role else { return true };
        (1..MOST_DEPENDENCES).contains(&all.len()) && all.iter().all(|it| it.distances[0].is_constant())
    }

    pub fn name(&self, an: &Analysis) -> Name {
        let var = self.accesses.iter().find_map(|access| access.through);
        let name = var.map_or("memory", |var| an.program[var].name.as_str());
        // Arrays that hang from one record are told apart by their members.
        let pointer = self.accesses[0]
            .address
            .place()
            .and_then(|base| if let PlaceKind::Deref(it, _) = &base.kind { it.as_load() } else { None });
        match pointer.map(|it| &it.kind) {
            Some(PlaceKind::Member(_, member)) => format!("{name}.{member}").as_str().into(),
            _ => name.into(),
        }
    }

    /// Whether the last iteration writes all that any iteration does.
    pub fn is_written_alike(&self, an: &Analysis, iterations: &Iterations) -> bool {
        self.is_written_alike_over(an, iterations.index)
    }

    pub(super) fn is_written_alike_over(&self, an: &Analysis, loop_index: Atom) -> bool {
        let is_steady = |write: &Access| {
            let inner = write.indices().filter(|index| *index != loop_index).collect_vec();
            let polys = write.context[1..]
                .iter()
                .flat_map(|frame| frame.polys())
                .chain(write.address.subscripts().map(|it| &it.at));
            let is_sure = !write.context[1..].iter().any(|frame| matches!(**frame, FrameKind::Maybe));
            is_sure
                && write.bytes.is_some()
                && polys.flat_map(|it| an.symbols.locals(it)).all(|atom| inner.contains(&atom))
        };
        let (steady, mut others): (Vec<&Access>, Vec<&Access>) = self.writes().partition(|it| is_steady(it));
        if self.cell().is_some() && steady.iter().any(|it| it.context.len() == 1) {
            others.clear();
        }
        let sure = steady.iter().map(|it| Access { update: None, ..(*it).clone() });
        let all = sure.chain(others.iter().map(|it| Access { writes: false, ..(*it).clone() })).collect_vec();
        let all = all.iter().collect_vec();
        let cover = Cover::new(an, &all, 1);
        (steady.len()..all.len()).all(|other| cover.gaps(other).is_some_and(|cases| cases.is_empty()))
    }
}

/// Groups accesses by base, and by member where members are sure to be apart.
pub fn by_array(accesses: &[Access]) -> Vec<Vec<Access>> {
    let mut bases: Table<_, Vec<Access>> = Table::default();
    for access in accesses {
        let unknown = (access.address.base == Base::Unknown).then_some(&access.objects);
        let rows = access.address.steps.iter().filter(|step| **step == Step::Follow).count();
        bases.entry((&access.address.base, unknown, rows)).or_default().push(access.clone());
    }
    let by_member = |group: Vec<Access>| {
        let is_named = |it: &Access| it.bytes.is_some() && it.address.regular && !it.address.follows();
        let member = |it: &Access| {
            route(&it.address).next().cloned().filter(|step| matches!(step, Step::Member(Some(_), _)))
        };
        let lead = |it: &Access| {
            it.address
                .subscripts()
                .next()
                .map(|it| it.stride.clone())
                .filter(|_| matches!(it.address.steps[0], Step::Index(_)))
        };
        if !group.iter().all(|it| is_named(it) && member(it).is_some()) || !group.iter().map(lead).all_equal()
        {
            return vec![group];
        }
        let mut members: Table<_, Vec<Access>> = Table::default();
        group.into_iter().for_each(|access| members.entry(member(&access)).or_default().push(access));
        members.into_values().collect()
    };
    bases.into_values().flat_map(by_member).collect()
}

impl Analysis<'_> {
    /// The role of one array's accesses. A cell that is apart from the rest, as `x(i)` is in
    /// `x(i) = x(i) - a(i,j)*x(j)`, becomes a group of its own.
    pub(super) fn roles(&self, iterations: &Iterations, mut accesses: Vec<Access>) -> Vec<Group> {
        if !accesses.iter().any(|access| access.writes) {
            return vec![Group { accesses, role: Role::ReadOnly }];
        }
        let tester = Tester {
            an: self,
            iterations,
            row_lengths: row_lengths(&self.symbols, &accesses.iter().collect_vec()),
        };
        if let Some(overlap) = tester.stay_in_own_slice(&accesses.iter().collect_vec()) {
            return vec![Group { accesses, role: Role::Independent { proved: overlap == Overlap::Never } }];
        }
        if accesses.len() > 32 {
            accesses = merge_neighbours(accesses.into_iter().enumerate().collect())
                .into_iter()
                .map(|(_, it)| it)
                .collect();
        }
        let mut group = Group { accesses, role: Role::ReadOnly };
        let (carried, proved) = match group.cell() {
            Some(_) => (
                vec![Carried {
                    kind: DependenceKind::Flow,
                    distances: vec![Distance([Some(1); 2])],
                    source: endpoint(&group.accesses, group.writes().last().unwrap_or(&group.accesses[0])),
                    sink: endpoint(&group.accesses, &group.accesses[0]),
                }],
                true,
            ),
            None => dependences(&tester, &group.accesses),
        };
        let update =
            group.accesses.iter().map(|it| it.update.map(|op| (op, &it.ty))).all_equal_value().ok().flatten();
        let var = group.cell().and_then(Place::as_var);
        let induction = iterations.inductions.iter().find(|(stepped, _)| Some(*stepped) == var);
        group.role = match update {
            _ if carried.is_empty() => Role::Independent { proved },
            _ if let Some((_, step)) = induction.filter(|_| update.is_none()) => {
                Role::Induction(step.clone())
            }
            Some((op, _)) if group.accesses[0].address.place().is_some() => Role::Reduction(op),
            _ => match self.privatize(&tester, &group.accesses, &carried) {
                Some(private) => private,
                None => match self.peel_cell(&tester, &group.accesses) {
                    Some(parts) => {
                        return parts.into_iter().flat_map(|part| self.roles(iterations, part)).collect();
                    }
                    None => Role::Carried(carried),
                },
            },
        };
        vec![group]
    }

    /// Succeeds if every read sees the same iteration's write, or what no iteration writes.
    fn privatize(&self, tester: &Tester, accesses: &[Access], carried: &[Carried]) -> Option<Role> {
        let all = accesses.iter().collect_vec();
        all[0].address.place()?;
        let cover = Cover::new(self, &all, 1);
        let (mut unless, mut copied_in) = (vec![], vec![]);
        for (position, read) in all.iter().enumerate().filter(|(_, it)| !it.writes) {
            let gaps = cover.gaps(position);
            let is_untouched = || {
                all.iter()
                    .filter(|it| it.writes)
                    .all(|write| tester.overlap([write, read], false) == Overlap::Never)
            };
            if gaps.as_ref().is_some_and(Vec::is_empty) {
                continue;
            }
            if is_untouched() {
                copied_in.push(position);
                continue;
            }
            unless.extend(gaps?);
            unless = unless.into_iter().unique().collect();
            if !cover.can_avoid(&unless) {
                return None;
            }
        }
        Some(Role::Private { unless, copied_in, carried: carried.to_vec() })
    }

    fn peel_cell(&self, tester: &Tester, accesses: &[Access]) -> Option<[Vec<Access>; 2]> {
        let cell = accesses.iter().find(|it| it.writes && it.place.is_some())?;
        let (own, rest): (Vec<_>, Vec<_>) =
            accesses.iter().cloned().partition(|it| it.address == cell.address);
        let is_apart = rest
            .iter()
            .all(|other| own.iter().all(|it| tester.overlap([it, other], false) == Overlap::Never));
        (!rest.is_empty() && is_apart).then_some([own, rest])
    }
}

/// The dependences among one array's accesses, and whether their absence elsewhere is proved.
fn dependences(tester: &Tester, accesses: &[Access]) -> (Vec<Carried>, bool) {
    let (mut carried, mut proved) = (vec![], true);
    let pairs = accesses
        .iter()
        .enumerate()
        .flat_map(|(at, first)| accesses[at..].iter().map(move |second| [first, second]));
    for pair in pairs.filter(|pair| pair.iter().any(|it| it.writes)) {
        match tester.overlap(pair, true) {
            Overlap::Never => {}
            Overlap::Unproved => proved = false,
            Overlap::Possible(found) => carried.extend(found.into_iter().map(|(in_order, distances)| {
                let [source, sink] = if in_order { pair } else { [pair[1], pair[0]] };
                let kind = match (source.writes, sink.writes) {
                    (true, false) => DependenceKind::Flow,
                    (false, _) => DependenceKind::Anti,
                    (true, true) => DependenceKind::Output,
                };
                Carried {
                    kind,
                    distances,
                    source: endpoint(accesses, source),
                    sink: endpoint(accesses, sink),
                }
            })),
        }
        if carried.len() >= MOST_DEPENDENCES
            || carried.iter().filter(|it: &&Carried| !it.distances[0].is_constant()).count() > 2
        {
            break;
        }
    }
    carried.sort_by_key(|it| it.kind);
    (carried, proved)
}

/// Where one of an array's accesses is, for people.
fn endpoint(accesses: &[Access], access: &Access) -> Endpoint {
    let is_counted = |it: &Access| it.writes || it.update.is_none();
    if !is_counted(access) {
        return Endpoint { at: access.at, position: 0, among: 0 };
    }
    let alike =
        || accesses.iter().filter(|it| it.at == access.at && it.writes == access.writes && is_counted(it));
    let position = alike().take_while(|it| !std::ptr::eq(*it, access)).count();
    Endpoint { at: access.at, position: position as u32, among: alike().count() as u32 }
}
