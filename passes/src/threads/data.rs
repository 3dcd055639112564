//! Gives each thread its own of whatever a loop's iterations would otherwise share.
//!
//! | What the loop writes | Clause |
//! |---|---|
//! | a scalar, a small array or an allocatable | `private`, or `firstprivate` and `lastprivate` |
//! | a large array, a dummy array, or scratch behind a pointer | a buffer on the heap |
//! | static scratch that a callee names | none: it is per thread |
//! | an integer or logical reduction | `reduction` |
//! | any other reduction, or a value that only some iterations set | combined in thread order |

use super::interiors::Interiors;
use super::list;
use super::usage::{Profiles, Usage, Vars, is_associate_name, least_bytes};
use crate::analysis::effects::{extreme_with_companions, zero_ties};
use crate::analysis::reasons::Why;
use crate::analysis::verdict::Body;
use crate::analysis::{Analysis, Group, Role};
use crate::distribution::Describer;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// The most bytes of one private variable on a thread's stack.
const MOST_ON_STACK: u64 = 64 << 10;
/// The same for one that cannot be moved to the heap.
const MOST_IF_PINNED: u64 = 1 << 20;

#[derive(Default)]
pub struct Data {
    pub clauses: Vec<Clause>,
    pub copied_in: Vec<VarId>,
    /// Whether a per-thread variable is read after the loop, so that the first thread must run its end.
    pub ends_on_first_thread: bool,
    /// Variables that would have to be per thread, and are not.
    pub unreachable: Vec<VarId>,
}

pub struct Sorter<'a, 'p> {
    pub an: &'a Analysis<'p>,
    pub describer: &'a Describer<'a, 'p>,
    pub stmt: &'p Stmt,
    pub body: &'a Body,
    pub usage: &'a Usage,
    /// The pieces of storage that the loop's callees name.
    pub in_callees: &'a Vars,
    pub per_thread: &'a Vars,
    pub profiles: &'a Profiles,
    pub interiors: &'a Interiors,
    pub strict: bool,
    /// Whether threads work out their own blocks, so that OpenMP does not know the last iteration.
    pub by_hand: bool,
    pub data: Data,
}

/// A variable that a loop's accesses start from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Root {
    var: VarId,
    /// The accesses are to what it points at, which is not its own.
    is_pointer: bool,
}

/// Which values must pass between a variable and the threads' copies of it.
#[derive(Clone, Copy)]
struct Copies {
    enter: bool,
    leave: bool,
}

impl Sorter<'_, '_> {
    pub fn sort(mut self) -> Result<Data, (Why, Location)> {
        let mut by_root: Table<Option<Root>, Vec<&Group>> = Table::default();
        self.body.groups.iter().for_each(|group| by_root.entry(self.root(group)).or_default().push(group));
        for (root, groups) in by_root {
            let at = groups.iter().flat_map(|it| it.writes()).next().map_or(self.stmt.location, |it| it.at);
            match root {
                Some(root) => self.add_root(root, &groups),
                None => groups.iter().try_for_each(|group| self.add_part(group)),
            }
            .map_err(|why| (why, at))?;
        }
        Ok(self.data)
    }

    fn root(&self, group: &Group) -> Option<Root> {
        let address = &group.accesses[0].address;
        match &address.place().filter(|_| !address.follows())?.kind {
            PlaceKind::Var(var) => Some(Root { var: self.an.overlays.piece(*var), is_pointer: false }),
            PlaceKind::Deref(pointer, None) => {
                let is_owner = matches!(pointer.ty, Type::Pointer { kind: PointerKind::Allocatable, .. });
                Some(Root {
                    var: self.an.overlays.piece(pointer.as_load()?.as_var()?),
                    is_pointer: !is_owner,
                })
            }
            _ => None,
        }
    }

    fn add_root(&mut self, root: Root, groups: &[&Group]) -> Result<(), Why> {
        let name = groups[0].name(self.an);
        let written = groups.iter().copied().filter(|it| !matches!(it.role, Role::ReadOnly)).collect_vec();
        let is_private = |group: &&Group| matches!(group.role, Role::Private { .. });
        let is_shared = |group: &&Group| matches!(group.role, Role::Independent { .. } | Role::Carried(_));
        // A total that callees add to, such as a count of their calls.
        let tally = match (&written[..], self.an.local_twin(self.describer.proc, root.var)) {
            (
                [group @ Group { role: Role::Reduction(op @ (Combiner::Sum | Combiner::Product)), .. }],
                Some(var),
            ) if !root.is_pointer && self.an.program[var].ty.is_arithmetic() => {
                self.check_order(*op, group)?;
                Some(Clause::Combine { op: *op, place: Place::var(&self.an.program[var]), step: None })
            }
            _ => None,
        };
        if !root.is_pointer && self.per_thread.contains(&root.var) {
            if tally.is_some() {
                self.data.clauses.extend(tally);
                return Ok(());
            }
            let copies = written.iter().all(is_private).then(|| self.copies(groups)).flatten();
            return self.add_per_thread(root.var, groups, copies.ok_or(Why::PerThread(name))?);
        }
        if written.iter().all(is_shared) {
            return Ok(());
        }
        let Some(var) = self.own_name(root.var) else {
            self.data.unreachable.push(root.var);
            return if root.is_pointer || !(written.iter().all(is_private) || tally.is_some()) {
                Err(Why::NotPrivate(name))
            } else {
                Ok(())
            };
        };
        let is_whole = !root.is_pointer && self.an.program[var].ty.is_arithmetic();
        match (&written[..], &written[0].role) {
            ([group], Role::Induction(step))
                if !self.by_hand && self.can_be_listed(var) && !root.is_pointer =>
            {
                let (place, step) = (Place::var(&self.an.program[var]), self.describer.unguarded(step));
                let step = Some(step.ok_or(Why::CarriedScalar(group.name(self.an)))?);
                self.data.clauses.push(Clause::Combine { op: Combiner::Induction, place, step });
                Ok(())
            }
            ([_], Role::Reduction(op)) if is_whole => self.add_scalar(var, *op),
            ([group], Role::Reduction(op)) if group.cell().is_none() => {
                self.check_order(*op, group)?;
                // The handle of an allocatable is only read, but any other part would be missing from the copy.
                let is_all =
                    groups.iter().all(|it| std::ptr::eq(*it, *group) || it.accesses[0].ty.is_pointer());
                let is_plain =
                    !matches!(op, Combiner::With | Combiner::ForgetfulMin | Combiner::ForgetfulMax)
                        && !zero_ties(self.stmt)
                            .iter()
                            .any(|it| it.is_inclusive && it.best.variable() == Some(var));
                let copies_in = !matches!(
                    op,
                    Combiner::Sum | Combiner::Product | Combiner::BitXor | Combiner::Eqv | Combiner::Neqv
                );
                let buffer =
                    (is_all && is_plain).then(|| self.buffer(var, groups, copies_in, Some(*op))).flatten();
                self.data.clauses.push(buffer.ok_or(Why::NotPrivate(name))?);
                Ok(())
            }
            _ if written.iter().all(is_private) => match self.copies(groups) {
                Some(copies) => {
                    self.add_private(var, root.is_pointer, groups, copies).ok_or(Why::NotPrivate(name))
                }
                None if is_whole => self.add_scalar(var, Combiner::With),
                None => Err(Why::NotPrivate(name)),
            },
            _ => groups.iter().try_for_each(|group| self.add_part(group)),
        }
    }

    /// The one name by which the loop, and nothing that it calls, reaches a piece of storage.
    fn own_name(&self, piece: VarId) -> Option<VarId> {
        let names = self.usage.free().filter(|var| self.an.overlays.piece(*var) == piece);
        names.exactly_one().ok().filter(|_| !self.in_callees.contains(&piece))
    }

    /// `None` if a value that only some iterations set is read after the loop.
    fn copies(&self, groups: &[&Group]) -> Option<Copies> {
        // When a test fails one thread runs the loop, and must see all that the serial loop would.
        let mut copies = Copies { enter: self.body.is_switched(), leave: false };
        for group in groups {
            let Role::Private { unless, copied_in, .. } = &group.role else {
                copies.enter |= !group.accesses[0].ty.is_pointer()
                    || self.an.program.holds_pointers(self.declared(group));
                continue;
            };
            let outlives = self.an.outlives(self.describer.proc, self.stmt, group);
            (!outlives || group.is_written_alike(self.an, &self.body.iterations)).then_some(())?;
            copies.enter |= outlives || !unless.is_empty() || !copied_in.is_empty();
            copies.leave |= outlives;
        }
        Some(copies)
    }

    /// The type of the record that a group lies in; nothing for the handle of an allocatable.
    fn declared<'g>(&self, group: &'g Group) -> &'g Type {
        group.accesses[0]
            .address
            .place()
            .map(|it| &it.ty)
            .filter(|it| !it.is_pointer())
            .unwrap_or(&Type::Void)
    }

    fn add_per_thread(&mut self, piece: VarId, groups: &[&Group], copies: Copies) -> Result<(), Why> {
        let reads_old = |group: &&Group| match &group.role {
            Role::Private { copied_in, .. } => !copied_in.is_empty(),
            _ => true,
        };
        // The first thread's copy is the variable itself, so a team of one needs no copying.
        let outlives = |group: &&Group| self.an.outlives(self.describer.proc, self.stmt, group);
        self.data.ends_on_first_thread |= copies.leave && groups.iter().any(outlives);
        if groups.iter().any(reads_old) {
            let var = self.an.local_twin(self.describer.proc, piece);
            self.data.copied_in.push(var.ok_or(Why::PerThread(groups[0].name(self.an)))?);
        }
        Ok(())
    }

    fn can_be_listed(&self, var: VarId) -> bool {
        let declared = &self.an.program[var];
        !declared.flags.optional
            && !self.profiles.in_namelists.contains(&var)
            && !is_associate_name(self.an.program, var)
    }

    fn add_private(&mut self, var: VarId, is_pointer: bool, groups: &[&Group], copies: Copies) -> Option<()> {
        let declared = &self.an.program[var];
        let fits = |most| match &declared.ty {
            Type::Array { .. } if declared.storage == Storage::Reference => false,
            // Fortran keeps an array of a size that varies on the heap.
            Type::Array { dims, .. } => match self.an.program.bytes_of(&declared.ty) {
                Some(bytes) => bytes <= most,
                None if self.an.is_fortran(var) => {
                    most == MOST_IF_PINNED
                        && dims
                            .iter()
                            .map(|it| it.extent)
                            .product::<Option<u64>>()
                            .is_some_and(|it| it <= 1024)
                }
                None => most == MOST_IF_PINNED,
            },
            ty => least_bytes(self.an.program, ty) <= most,
        };
        let is_listable = !is_pointer && self.can_be_listed(var) && !(copies.leave && self.by_hand);
        let result = copies.leave.then_some(Combiner::Last);
        if !(is_listable && fits(MOST_ON_STACK)) {
            let moved = match declared.ty.is_arithmetic() {
                true => self.can_be_replaced(var).then(|| Clause::Combine {
                    op: Combiner::Last,
                    place: Place::var(declared),
                    step: None,
                }),
                false => self.buffer(var, groups, copies.enter, result),
            };
            if let Some(clause) = moved {
                self.data.clauses.push(clause);
                return Some(());
            }
            (is_listable && fits(MOST_IF_PINNED)).then_some(())?;
        }
        let clauses = &mut self.data.clauses;
        list(clauses, if copies.enter { Sharing::Firstprivate } else { Sharing::Private }, [var]);
        list(clauses, Sharing::Lastprivate, copies.leave.then_some(var));
        Some(())
    }

    pub(super) fn can_be_replaced(&self, var: VarId) -> bool {
        !self.usage.in_opaque.contains(&var) && !self.an.program[var].flags.optional
    }

    fn check_order(&self, op: Combiner, group: &Group) -> Result<(), Why> {
        use Combiner::*;
        match op {
            Sum | Product if self.strict && group.accesses[0].ty.is_floating() => {
                Err(Why::StrictReduction(group.name(self.an)))
            }
            Min | Max | ForgetfulMin | ForgetfulMax if !self.an.can_settle_ties(self.stmt, group) => {
                Err(Why::CarriedScalar(group.name(self.an)))
            }
            Sum | Product | Min | Max | And | Or | Eqv | Neqv | BitAnd | BitOr | BitXor => Ok(()),
            With | ForgetfulMin | ForgetfulMax if !self.by_hand => Ok(()),
            _ => Err(Why::NotPrivate(group.name(self.an))),
        }
    }

    fn add_scalar(&mut self, var: VarId, op: Combiner) -> Result<(), Why> {
        let declared = &self.an.program[var];
        let is_its_group =
            |it: &&Group| self.root(it).is_some_and(|it| it.var == self.an.overlays.piece(var));
        let group = self.body.groups.iter().find(is_its_group).ok_or(Why::NotPrivate(declared.name))?;
        self.check_order(op, group)?;
        let has_location = self.stmt.any(&mut |inner| {
            extreme_with_companions(inner)
                .is_some_and(|it| it.best.as_var() == Some(var) && !it.companions.is_empty())
        });
        // A Fortran variable may hide the name of any other operator.
        let is_exact = match (op, &declared.ty) {
            (Combiner::Sum | Combiner::Product, ty) => ty.is_integer(),
            (Combiner::And | Combiner::Or, ty) => matches!(ty, Type::Logical { .. }),
            (Combiner::Min | Combiner::Max | Combiner::BitAnd | Combiner::BitOr | Combiner::BitXor, ty) => {
                ty.is_integer() && !has_location && !self.an.is_fortran(var)
            }
            _ => false,
        };
        let clause = match op {
            _ if is_exact && self.can_be_listed(var) => Clause::Reduction(op, vec![var]),
            Combiner::With | Combiner::ForgetfulMin | Combiner::ForgetfulMax
                if self.an.plain_writers(self.stmt, group).is_none() =>
            {
                return Err(Why::NotPrivate(declared.name));
            }
            _ if self.can_be_replaced(var) => Clause::Combine { op, place: Place::var(declared), step: None },
            _ => return Err(Why::NotPrivate(declared.name)),
        };
        self.data.clauses.push(clause);
        Ok(())
    }

    /// A group that is only a part of its variable. One element or member can be a reduction, if the loop's
    /// own statements update it, always spelled alike, and write nothing else of its object.
    fn add_part(&mut self, group: &Group) -> Result<(), Why> {
        let (an, refusal) = (self.an, || Why::NotPrivate(group.name(self.an)));
        let op = match group.role {
            Role::ReadOnly | Role::Independent { .. } | Role::Carried(_) => return Ok(()),
            Role::Reduction(op) => op,
            _ => return Err(refusal()),
        };
        self.check_order(op, group)?;
        let (first, touches) = (&group.accesses[0], an.touches(self.stmt));
        group.cell().filter(|cell| self.describer.is_sure(cell, &group.accesses)).ok_or_else(refusal)?;
        let target = |writer: &Stmt| match &writer.kind {
            StmtKind::Assign(assign) => Some(assign.target.clone()),
            _ => None,
        };
        let writers = an.writers(self.stmt.blocks()[0], &first.objects, first.tag);
        let place =
            writers.iter().map(|it| target(it)).all_equal_value().ok().flatten().ok_or_else(refusal)?;
        let mut is_fixed = an
            .calls
            .callees_within(self.stmt)
            .iter()
            .all(|it| !an.call_touches(*it).clobbers(&first.objects, first.tag));
        Node::Place(&place)
            .walk(&mut |node| is_fixed &= !matches!(node, Node::Expr(part) if !an.is_steady(part, &touches)));
        let named = Usage::of_node(Node::Place(&place)).named;
        let is_bit_field = matches!(&place.kind, PlaceKind::Member(whole, name)
            if !an.is_fortran(named[0]) && an.program.field(&whole.ty, *name).is_none_or(|it| it.offset.is_none()));
        if !is_fixed
            || is_bit_field
            || named.iter().any(|var| self.per_thread.contains(var) || self.usage.declared.contains(var))
        {
            return Err(refusal());
        }
        self.data.clauses.push(Clause::Combine { op, place, step: None });
        Ok(())
    }
}
