//! Finds the variables that each iteration has for itself, and how much room a copy for each lane takes.

use super::inline::Inlined;
use crate::analysis::control::constant;
use crate::analysis::points_to::Objects;
use crate::analysis::verdict::Body;
use crate::analysis::{Analysis, Group, Role};
use crate::distribution::Describer;
use crate::locality::code::{MOST_ON_STACK, int};
use crate::locality::temporaries::is_dead_after;
use crate::make::{self, widened};
use crate::threads::elements_reached;
use crate::threads::overlap::Interiors;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// Enough for several vectors, whose recurrences then overlap. The narrow strip is for when room is short.
const WIDE: i64 = 32;
const NARROW: i64 = 16;
/// With less room than this for an array whose size varies, the version would hardly ever run.
const LEAST_ELEMENTS: i64 = 128;

pub struct Scratch {
    pub vars: Table<VarId, Own>,
    pub lanes: i64,
}

pub struct Own {
    /// The variable, or the array that it points at.
    pub home: Place,
    pub element: Type,
    /// The lower bound and the room of each dimension, from the slowest. A scalar has none.
    pub dims: Vec<(Expr, i64)>,
    /// How many elements are used, if only a test can tell that they fit.
    pub used: Option<Expr>,
    /// Whether the last iteration's values are read after the loop.
    pub outlives: bool,
}

/// The variable that a number is an element of, and its subscripts from the slowest to the fastest.
pub fn element_of(place: &Place) -> Option<(VarId, Vec<&Expr>)> {
    match &place.kind {
        PlaceKind::Var(var) => Some((*var, vec![])),
        PlaceKind::Deref(pointer, at) => {
            Some((pointer.as_load()?.as_var()?, at.iter().map(|it| &**it).collect()))
        }
        PlaceKind::Index(whole, subscripts) => {
            let (var, mut all) = element_of(whole)?;
            for subscript in subscripts.iter().rev() {
                let Subscript::At(at) = subscript else { return None };
                all.push(at);
            }
            Some((var, all))
        }
        _ => None,
    }
}

impl Own {
    /// With the sizes that its type has, or else room 0.
    fn new(home: Place, is_pointed_at: bool) -> Option<Self> {
        let (mut element, mut dims) = (&home.ty, vec![]);
        dims.extend(is_pointed_at.then(|| (int(0), 0)));
        while element.is_array() {
            let dim = |(at, dim): (usize, &Dim)| {
                (dim.lower.map_or_else(|| make::lower_bound(&home, at), int), dim.extent.unwrap_or(0) as i64)
            };
            dims.extend(element.dims().iter().enumerate().rev().map(dim));
            element = element.element();
        }
        let element = Some(element.clone()).filter(Type::is_arithmetic)?;
        Some(Self { home, element, dims, used: None, outlives: false })
    }

    fn bytes(&self, an: &Analysis) -> i64 {
        let element = an.program.bytes_of(&self.element).unwrap_or(0) as i64;
        self.dims.iter().fold(element, |bytes, (_, room)| bytes.saturating_mul(*room))
    }
}

impl Scratch {
    pub fn new<'p>(
        describer: &Describer<'_, 'p>,
        stmt: &'p Stmt,
        body: &Body,
        inlined: &Inlined,
        interiors: &Interiors,
    ) -> Option<Self> {
        let (an, mut vars) = (describer.an, Table::default());
        for (var, sizes) in
            inlined.locals.iter().cloned().into_group_map().into_iter().sorted_by_key(|it| it.0)
        {
            let used = sizes.into_iter().all_equal_value().ok()?;
            used.iter()
                .all(|it| an.is_steady(it, &an.touches(stmt)) && is_plain_size(describer, it))
                .then_some(())?;
            vars.insert(var, Own { used, ..Own::new(Place::var(&an.program[var]), false)? });
        }
        let mut objects = Objects::default();
        for group in &body.groups {
            match &group.role {
                Role::ReadOnly | Role::Independent { .. } => continue,
                Role::Private { copied_in, .. } if copied_in.is_empty() => {}
                _ => return None,
            }
            let mut home =
                group.accesses[0].address.place().filter(|_| !group.accesses[0].address.follows())?.clone();
            let is_nameable = an.localize(describer.proc, NodeMut::Place(&mut home));
            let (var, _) = element_of(&home).filter(|(_, subscripts)| subscripts.is_empty())?;
            objects = group.writes().fold(objects, |all, it| all.union(&it.objects));
            if inlined.locals.iter().all(|(local, _)| *local != var) {
                let own = private(describer, stmt, body, group, home, interiors)?;
                let needs_name = own.outlives || own.dims.iter().any(|(lower, _)| constant(lower).is_none());
                ((is_nameable || !needs_name) && vars.insert(var, own).is_none()).then_some(())?;
            }
        }
        let lanes = make_room(an, &mut vars)?;
        let scratch = Self { vars, lanes };
        let mut is_closed = true;
        for stmt in &inlined.stmts {
            stmt.walk(&mut |it| {
                it.parts(&mut |part| is_closed &= scratch.can_replace(describer, part, &objects))
            });
        }
        is_closed.then_some(scratch)
    }

    /// The variable of which a place is an element, if that is each iteration's own.
    pub fn owner(&self, place: &Place) -> Option<VarId> {
        element_of(place).map(|(var, _)| var).filter(|var| self.vars.contains_key(var))
    }

    /// That the arrays fit into their room.
    pub fn tests(&self) -> Vec<Expr> {
        let fits = |own: &Own| Some(make::test(BinaryOp::Le, widened(own.used.clone()?), int(own.dims[0].1)));
        self.vars.values().filter_map(fits).unique().collect()
    }

    /// Whether a node reaches the scratch only as numbers under its own names, and can name all else where the loop is.
    fn can_replace(&self, describer: &Describer, node: Node, objects: &Objects) -> bool {
        let (an, mut is_fine) = (describer.an, true);
        match node {
            Node::Place(place) if let Some(var) = self.owner(place) => {
                let (own, subscripts) = (&self.vars[&var], element_of(place).map_or(vec![], |it| it.1));
                return place.ty == own.element
                    && subscripts.len() == own.dims.len()
                    && subscripts.iter().all(|it| self.can_replace(describer, Node::Expr(it), objects));
            }
            Node::Place(place) => {
                is_fine = !an.points_to.place(place).meets(objects)
                    && place.as_var().is_none_or(|var| an.local_twin(describer.proc, var) == Some(var));
            }
            // The bounds are those of the array itself, which the copy does not change.
            Node::Expr(Expr { kind: ExprKind::Inquiry(_, array), .. })
                if let Some(var) = self.owner(array) =>
            {
                return an.is_fortran(var)
                    && an.local_twin(describer.proc, var) == Some(var)
                    && element_of(array).is_some_and(|it| it.1.is_empty());
            }
            Node::Expr(Expr { kind: ExprKind::AddressOf(place), .. }) => {
                is_fine = self.owner(place).is_none()
            }
            Node::Expr(_) => {}
        }
        node.parts(&mut |part| is_fine &= self.can_replace(describer, part, objects));
        is_fine
    }
}

/// Whether a size can be computed before the loop starts.
fn is_plain_size(describer: &Describer, size: &Expr) -> bool {
    let mut may_fail = |node: Node| match node {
        Node::Expr(it) => matches!(it.kind, ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, ..)),
        Node::Place(it) => {
            it.as_var().is_none_or(|var| describer.an.local_twin(describer.proc, var) != Some(var))
        }
    };
    !Node::Expr(size).any(&mut may_fail) && describer.is_sure_value(size)
}

/// Storage from outside the loop that each iteration sets before it reads it.
fn private<'p>(
    describer: &Describer<'_, 'p>,
    stmt: &'p Stmt,
    body: &Body,
    group: &Group,
    home: Place,
    interiors: &Interiors,
) -> Option<Own> {
    let (an, proc) = (describer.an, describer.proc);
    let declared = &an.program[element_of(&home)?.0];
    let is_pointed_at = matches!(declared.ty, Type::Pointer { kind: PointerKind::Address, .. });
    (!declared.flags.optional && is_pointed_at == (home.as_var().is_none() && proc.language == Language::C))
        .then_some(())?;
    let mut own = Own::new(home, is_pointed_at)?;
    own.outlives = an.outlives(proc, stmt, group)
        || (declared.flags.generated && !is_dead_after(an, proc, stmt, declared.id));
    (!own.outlives || group.is_written_alike(an, &body.iterations)).then_some(())?;
    // A dummy argument that the loop happens not to set may be a constant.
    let may_be_constant = declared.storage == Storage::Reference && own.dims.is_empty();
    (!own.outlives || !may_be_constant || group.writes().any(|it| it.context.len() == 1)).then_some(())?;
    // Programs overrun the declared sizes of dummy arguments and of COMMON.
    if !matches!(declared.storage, Storage::Automatic | Storage::Static) {
        own.dims.iter_mut().for_each(|(_, room)| *room = 0);
    }
    if own.dims.len() == 1 {
        let accesses = group.accesses.iter().collect_vec();
        own.used = elements_reached(describer, interiors, &accesses, &own.element, own.outlives);
    }
    Some(own)
}

/// Chooses the number of lanes. If the arrays' own sizes are unknown or too large, they share the room that there is.
fn make_room(an: &Analysis, vars: &mut Table<VarId, Own>) -> Option<i64> {
    let total =
        |vars: &Table<VarId, Own>| vars.values().fold(0_i64, |sum, it| sum.saturating_add(it.bytes(an)));
    let is_sized = |own: &Own| own.dims.iter().all(|(_, room)| *room > 0);
    let lanes = [WIDE, NARROW].into_iter().find(|lanes| total(vars) <= MOST_ON_STACK / lanes);
    if lanes.is_some() && vars.values().all(is_sized) {
        vars.values_mut().for_each(|it| it.used = None);
        return lanes;
    }
    let resize = |vars: &mut Table<VarId, Own>, room| {
        vars.values_mut().filter(|it| it.used.is_some()).for_each(|it| it.dims[0].1 = room);
        total(vars)
    };
    let fixed = resize(vars, 0);
    let room = (MOST_ON_STACK / NARROW).saturating_sub(fixed).checked_div(resize(vars, 1) - fixed)?;
    resize(vars, room);
    (room >= LEAST_ELEMENTS && vars.values().all(is_sized)).then_some(NARROW)
}
