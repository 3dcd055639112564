//! All that an inspector's result depends on: the variables that it starts from, and the memory that it reads.

use super::Candidate;
use super::slice::Slice;
use crate::analysis::Analysis;
use crate::analysis::call_graph::CallSite;
use crate::analysis::points_to::{Object, Objects};
use crate::analysis::touches::{Tag, Touches};
use crate::distribution::{Families, as_footprint};
use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;
use std::rc::Rc;

/// How far an argument is followed up the calls.
const MOST_CALLERS: usize = 6;

pub struct Inputs {
    /// They tell the runtime the variables' values, addresses and shapes.
    pub calls: Vec<Stmt>,
    pub reads: Vec<(Objects, Tag)>,
}

struct Finder<'a, 'p> {
    an: &'a Analysis<'p>,
    proc: &'p Proc,
    slice: &'a Slice,
    /// The variables that are the addresses of the named arrays. Names count from those.
    bases: Vec<VarId>,
    named: &'a Objects,
    /// What the partition fetches. Until it has, the ranks' copies may differ.
    fetched: Objects,
    written: Rc<Touches>,
    values: Vec<Expr>,
    addresses: Vec<Operand>,
    reads: Vec<(Objects, Tag)>,
}

impl Inputs {
    /// `None` if the slice has effects, or reads what the loop writes or what is being named.
    pub fn of<'p>(
        an: &Analysis<'p>,
        Candidate { proc, stmt, partition, counted }: Candidate<'p>,
        slice: &Slice,
        bases: &[&Operand],
        named: &Objects,
    ) -> Option<Self> {
        let base = |operand: &&Operand| match operand {
            Operand::Value(Expr { kind: ExprKind::AddressOf(place), .. }) => array_or_variable(place),
            Operand::Value(pointer) => pointer.as_load()?.as_var(),
            Operand::Reference(place) => array_or_variable(place),
        };
        let (bases, written) = (bases.iter().filter_map(base).collect(), an.block_touches(&counted.body));
        let (values, addresses, reads) = Default::default();
        let footprints = partition.setup.stmts.iter().filter_map(as_footprint);
        let fetched = footprints.map(|it| Families::objects(an, it)).collect();
        let mut finder = Finder { an, proc, slice, bases, named, fetched, written, values, addresses, reads };
        let mut is_known = true;
        slice.body.walk(&mut |stmt| match &stmt.kind {
            StmtKind::Eval(naming) => {
                Node::Expr(naming).parts(&mut |part| is_known &= finder.node(part, true).is_some())
            }
            _ => stmt.parts(&mut |part| is_known &= finder.node(part, false).is_some()),
        });
        let call = |name| move |operand| make::runtime_statement(name, [operand], stmt.location);
        let values = finder.values.into_iter().unique().map(Operand::Value).map(call("input"));
        let calls = values.chain(finder.addresses.into_iter().unique().map(call("input_at"))).collect();
        is_known.then_some(Self { calls, reads: finder.reads })
    }
}

/// The variable that a place is, or in Fortran, whose target it is.
fn array_or_variable(place: &Place) -> Option<VarId> {
    place.whole_variable().filter(|_| place.ty.is_array()).or(place.as_var())
}

/// The variable that a place is, or that it is a member of.
fn holder(place: &Place) -> Option<VarId> {
    if let PlaceKind::Member(record, _) = &place.kind { holder(record) } else { place.as_var() }
}

/// Whether a dummy argument may stand for a hidden copy, as far as so many `callers` show.
fn may_be_a_copy(an: &Analysis, proc: &Proc, var: VarId, callers: usize) -> bool {
    let Some(position) = proc.params.iter().position(|it| *it == var) else { return false };
    let passes_copy = |site: &CallSite| {
        let is_copy = |arg: &Arg| match &arg.value {
            Operand::Reference(actual) if arg.position as usize == position => {
                an.may_be_copied(actual, &an.program[var])
                    || actual
                        .variable()
                        .is_some_and(|it| callers == 0 || may_be_a_copy(an, site.caller, it, callers - 1))
            }
            _ => false,
        };
        site.call.is_none_or(|it| it.args.iter().any(is_copy))
    };
    an.program[var].storage == Storage::Reference && an.calls.sites(proc.id).iter().any(passes_copy)
}

impl Finder<'_, '_> {
    /// `is_named` says that the node is the address of a named element, or the start of one.
    fn node(&mut self, node: Node, is_named: bool) -> Option<()> {
        let is_fortran = self.proc.language.is_fortran();
        match node {
            Node::Expr(Expr {
                kind: ExprKind::Call(_) | ExprKind::Opaque(_) | ExprKind::Assign { .. },
                ..
            })
            | Node::Expr(Expr { kind: ExprKind::Inquiry(..), .. })
            | Node::Place(Place { kind: PlaceKind::Temporary(_) | PlaceKind::Substring(..), .. }) => {
                return None;
            }
            Node::Expr(Expr { kind: ExprKind::Intrinsic(call), .. }) if !call.elemental => return None,
            Node::Expr(Expr { kind: ExprKind::Load(place), .. }) => return self.load(place, is_named),
            Node::Place(place) if !is_fortran && self.an.program.bytes_of(&place.ty).is_none() => {
                return None;
            }
            Node::Place(place)
                if let Some(var) = place.as_var().or(array_or_variable(place).filter(|_| is_fortran)) =>
            {
                return self.storage(var, place, is_named);
            }
            _ => {}
        }
        let is_start = |part: Node| match (node, part) {
            (Node::Expr(Expr { kind: ExprKind::Binary(..), .. }), _) => false,
            (_, Node::Expr(it)) => it.ty.is_pointer(),
            (_, Node::Place(_)) => true,
        };
        let mut is_known = true;
        node.parts(&mut |part| is_known &= self.node(part, is_named && is_start(part)).is_some());
        is_known.then_some(())
    }

    fn load(&mut self, place: &Place, is_named: bool) -> Option<()> {
        let var = place.as_var();
        if var.is_some_and(|var| self.slice.assigned.contains_key(&var)) {
            return Some(());
        }
        let (objects, tag) =
            (self.an.points_to.or_outside(self.an.points_to.place(place)), self.an.tag(place));
        (!place.ty.is_array() && !objects.meets(self.named) && !self.written.clobbers(&objects, tag))
            .then_some(())?;
        match holder(place).filter(|_| place.ty.is_pointer() || !objects.meets(&self.fetched)) {
            Some(var) if !self.is_steady(var) => return None,
            Some(_) if place.ty.is_integer() => self.values.push(place.clone().load()),
            Some(var) if place.ty.is_pointer() && self.proc.language == Language::C => {
                let is_base = is_named && place.as_var().is_some() && self.bases.contains(&var);
                self.addresses.extend((!is_base).then(|| Operand::Value(place.clone().load())));
            }
            Some(_) if place.ty.is_pointer() && var.is_some() => return None,
            _ if self.changes_with_calls(place, &objects) => return None,
            _ => {
                self.reads.push((objects, tag));
                self.node(Node::Place(place), false)?;
            }
        }
        Some(())
    }

    /// Whether a call can put other values at a place although no statement writes there: it is a parameter that is
    /// passed by value, a temporary or a hidden copy.
    fn changes_with_calls(&self, place: &Place, objects: &Objects) -> bool {
        let an = self.an;
        let is_param = |var: VarId| {
            an.program[var]
                .owner
                .is_some_and(|it| an.program.procs.get(&it).is_some_and(|it| it.params.contains(&var)))
        };
        let is_temporary = |object| match an.points_to.object(object) {
            Object::Var(var) => is_param(var),
            other => other == Object::Escaped,
        };
        objects.iter().any(is_temporary)
            || place.variable().is_some_and(|var| may_be_a_copy(an, self.proc, var, MOST_CALLERS))
    }

    /// Notes where a variable lies, and how its subscripts count.
    fn storage(&mut self, var: VarId, place: &Place, is_named: bool) -> Option<()> {
        if self.slice.assigned.contains_key(&var) {
            return Some(());
        }
        let is_moved =
            place.as_var().is_none() && self.written.clobbers(&self.an.points_to.var(var), Tag::POINTER);
        (self.is_steady(var) && !is_moved && self.an.is_addressable(self.proc, place)).then_some(())?;
        if !(is_named && self.bases.contains(&var)) {
            self.addresses.push(make::address(place.clone(), self.proc.language));
        }
        let dims = place.ty.dims();
        let is_contiguous = matches!(place.ty, Type::Array { contiguous: true, .. });
        for (number, dim) in (0..).zip(dims).filter(|_| self.proc.language.is_fortran()) {
            let has_fixed_stride =
                is_contiguous && dims[..number.into()].iter().all(|it| it.extent.is_some());
            self.values.extend(dim.lower.is_none().then(|| make::inquiry(Inquiry::Lower(number), place)));
            self.values.extend((!has_fixed_stride).then(|| make::inquiry(Inquiry::Stride(number), place)));
        }
        Some(())
    }

    fn is_steady(&self, var: VarId) -> bool {
        let flags = self.an.program[var].flags;
        !flags.optional && !flags.volatile && !flags.register
    }
}
