//! The tests that a conditional verdict leaves to run time, as expressions of the program.
//!
//! | The verdict assumes | The test |
//! |---|---|
//! | two arrays are apart | their bytes do not meet, or they coincide and each iteration keeps to its own part |
//! | `a[i*n + j]` has rows | the columns that are used fit within `n` |
//! | `a[i][j]` has distinct rows | `pcc_rows_apart` compares the rows that the tables point at |

use super::extents::{Level, existing_hull, hull, is_clipped, levels};
pub use super::interiors::Interiors;
use super::standard_call;
use crate::analysis::effects::Access;
use crate::analysis::reasons::Why;
use crate::analysis::symbolic::{Monomial, Poly};
use crate::analysis::verdict::Body;
use crate::analysis::{Analysis, Group, Role};
use crate::distribution::Describer;
use crate::make::{self, widened};
use itertools::Itertools;
use pcc_dialects::ir::*;

/// The most tables of pointers on the way to an element, as `pcc_rows_apart` takes them.
const MOST_TABLES: usize = 4;

struct Tests<'a, 'p> {
    an: &'a Analysis<'p>,
    describer: &'a Describer<'a, 'p>,
    body: &'a Body,
    interiors: &'a Interiors,
    /// Whether two arrays may be one, if each iteration keeps to its own part of it.
    may_coincide: bool,
    all: Vec<Expr>,
}

/// The conditions under which the arrays of a loop lie as its verdict assumes.
pub fn tests(describer: &Describer, body: &Body, interiors: &Interiors) -> Result<Vec<Expr>, Why> {
    all_tests(Tests { an: describer.an, describer, body, interiors, may_coincide: true, all: vec![] })
}

/// The same for code that also changes the order within an iteration.
pub fn strict_tests(describer: &Describer, body: &Body, interiors: &Interiors) -> Result<Vec<Expr>, Why> {
    all_tests(Tests { an: describer.an, describer, body, interiors, may_coincide: false, all: vec![] })
}

fn all_tests(mut tests: Tests) -> Result<Vec<Expr>, Why> {
    let Tests { an, describer, body, .. } = tests;
    let has_rows = |position: &usize| body.groups[*position].accesses[0].address.follows();
    let mut with_rows = vec![];
    for (position, group) in body.groups.iter().enumerate() {
        if matches!(group.role, Role::Independent { proved: false } | Role::Carried(_)) {
            tests.rows_fit(group).ok_or_else(|| Why::Untestable(group.name(an)))?;
            with_rows.extend(Some(position).filter(has_rows));
        }
    }
    for pair in body.overlaps.iter().map(|[left, right]| [*left.min(right), *left.max(right)]).unique() {
        let groups = pair.map(|position| &body.groups[position]);
        if pair.iter().any(has_rows) {
            with_rows.extend(pair);
        } else {
            tests.are_apart(groups).ok_or_else(|| Why::MayAlias(groups[0].name(an), groups[1].name(an)))?;
        }
    }
    let with_rows = with_rows.into_iter().unique().map(|position| &body.groups[position]).collect_vec();
    if let Some(first) = with_rows.first() {
        tests.rows_are_apart(&with_rows).ok_or_else(|| Why::Untestable(first.name(an)))?;
    }
    Ok(tests.all.into_iter().unique().map(|test| describer.guarded(test)).collect())
}

/// Whether a test reads tables of pointers, which takes time, and which no analysis sees.
pub fn compares_rows(test: &Expr) -> bool {
    Node::Expr(test).any(&mut |node| {
        matches!(node, Node::Expr(Expr { kind: ExprKind::Call(call), .. })
            if matches!(call.callee, Callee::Runtime(name) if name == ROWS_APART))
    })
}

impl Tests<'_, '_> {
    /// Each test gets guards in the end, but only C stops at the first one that fails.
    fn can_evaluate(&self, expr: &Expr) -> bool {
        self.describer.proc.language == Language::C || self.describer.is_sure_value(expr)
    }

    fn value(&self, poly: &Poly) -> Option<Expr> {
        self.describer.expr(poly).filter(|it| self.can_evaluate(it))
    }

    /// Requires that a value is not negative.
    fn require(&mut self, value: &Poly) -> Option<()> {
        if let Some(known) = value.as_constant() {
            return (known >= 0).then_some(());
        }
        let value = value.quotient(&[], value.content());
        let is_added = |monomial: &Monomial| value.terms().iter().any(|it| it.0 == *monomial && it.1 > 0);
        let greater = value.filter(is_added);
        let [less, greater] = [&greater - &value, greater].map(|side| self.value(&side));
        self.all.push(make::test(BinaryOp::Le, less?, greater?));
        Some(())
    }

    /// The levels of each access, with the dimensions that the dependence test took it to have.
    fn levels(&self, group: &Group) -> Option<Vec<Vec<Level>>> {
        let addresses = self.an.compared_addresses(&self.body.iterations, &group.accesses);
        group
            .accesses
            .iter()
            .zip(addresses)
            .map(|(it, address)| levels(&self.an.symbols, &|it| self.value(it).is_some(), it, address))
            .collect()
    }

    fn rows_fit(&mut self, group: &Group) -> Option<()> {
        if self.an.compared_addresses(&self.body.iterations, &group.accesses).iter().all(|it| it.regular)
            && matches!(group.role, Role::Carried(_))
        {
            return Some(());
        }
        let all = self.levels(group)?;
        let whole = hull(&self.an.symbols, all.iter().filter_map(|levels| levels.last()))?;
        whole.slack().iter().try_for_each(|slack| self.require(slack))
    }

    fn are_apart(&mut self, pair: [&Group; 2]) -> Option<()> {
        let [left, right] = [self.address(pair[0])?, self.address(pair[1])?];
        let both = pair.iter().flat_map(|it| &it.accesses).collect_vec();
        let may_coincide =
            self.may_coincide && self.an.may_coincide(&self.body.iterations, pair.map(|it| &it.accesses[..]));
        if both.iter().all(|access| self.starts_its_object(access)) {
            self.all.extend((!may_coincide).then(|| make::test(BinaryOp::Ne, left, right)));
            return Some(());
        }
        let [[left_start, left_end], [right_start, right_end]] =
            [self.bytes(pair[0], &left)?, self.bytes(pair[1], &right)?];
        let same = may_coincide.then(|| make::test(BinaryOp::Eq, left, right));
        let orders = [(left_end, right_start), (right_end, left_start)];
        let apart = orders.map(|(end, start)| make::test(BinaryOp::Le, end, start));
        self.all.extend(make::joined(BinaryOp::Or, same.into_iter().chain(apart)));
        Some(())
    }

    /// The addresses of the first byte that a group touches, and of the one after the last.
    fn bytes(&mut self, group: &Group, base: &Expr) -> Option<[Expr; 2]> {
        let declared = group.accesses[0].address.place()?.as_var().map(|var| &self.an.program[var]);
        let size = declared
            .filter(|it| it.storage != Storage::Reference)
            .and_then(|it| self.an.program.bytes_of(&it.ty));
        let ends = match self.levels(group).and_then(|all| hull(&self.an.symbols, all.iter().flatten())) {
            // No declared dimension has a negative stride.
            Some(whole) if self.has_plain_dimensions(group) => whole.bytes(),
            Some(whole) => self.ends(&whole)?,
            None => [0.into(), (size? as i64).into()],
        };
        let [start, end] = ends.map(|offset| match offset.is_zero() {
            true => Some(base.clone()),
            false => Some(Expr::binary(BinaryOp::Add, base.clone(), self.value(&offset)?)),
        });
        Some([start?, end?])
    }

    fn has_plain_dimensions(&self, group: &Group) -> bool {
        let has_gaps = |base: &Place| matches!(base.ty, Type::Array { contiguous: false, .. });
        let addresses = self.an.compared_addresses(&self.body.iterations, &group.accesses);
        addresses.iter().all(|it| it.regular && !it.place().is_some_and(has_gaps))
    }

    fn ends(&mut self, level: &Level) -> Option<[Poly; 2]> {
        level.dims.iter().try_for_each(|(stride, _)| self.require(stride))?;
        Some(level.bytes())
    }

    /// The address that a group's offsets count from, as a number.
    fn address(&self, group: &Group) -> Option<Expr> {
        let mut place = self.describer.place(group.accesses[0].address.place()?)?;
        let pointer = match &place.kind {
            PlaceKind::Deref(pointer, None) if self.describer.proc.language == Language::C => {
                (**pointer).clone()
            }
            _ => {
                let is_sure = self.can_evaluate(&place.clone().load());
                (is_sure && place.as_var().is_none_or(|var| !self.an.program[var].flags.register))
                    .then_some(())?;
                if self.describer.proc.language.is_fortran() && place.ty.is_array() {
                    let lowers =
                        (0..place.ty.dims().len()).map(|dim| make::lower_bound(&place, dim)).collect_vec();
                    place = make::element(place, lowers);
                }
                return Some(address_of(place));
            }
        };
        self.can_evaluate(&pointer).then(|| widened(pointer))
    }

    fn starts_its_object(&self, access: &Access) -> bool {
        let is_whole = |object| !self.interiors.contains(self.an, object);
        // The C library hands out pointers into strings in ways that are not followed.
        self.describer.proc.language == Language::C
            && access.bytes > Some(1)
            && access.objects.iter().all(is_whole)
    }

    fn rows_are_apart(&mut self, groups: &[&Group]) -> Option<()> {
        (self.describer.proc.language == Language::C).then_some(())?;
        let mut arrays = vec![];
        for group in groups {
            let (base, all) = (self.address(group)?, self.levels(group)?);
            let mut by_route: Table<Vec<Poly>, Vec<_>> = Table::default();
            for (levels, access) in all.iter().zip(&group.accesses) {
                let tables = &levels[..levels.len() - 1];
                by_route
                    .entry(tables.iter().map(|it| it.within[0].clone()).collect())
                    .or_default()
                    .push((levels, access));
            }
            for (route, members) in &by_route {
                (route.len() <= MOST_TABLES).then_some(())?;
                let writes = members.iter().any(|(_, access)| access.writes);
                let mut shape = vec![Poly::from(i64::from(writes)), (route.len() as i64).into()];
                for depth in 0..route.len() {
                    let entries =
                        members.iter().map(|(levels, it)| (&levels[depth], is_clipped(it))).collect_vec();
                    shape.extend(table_shape(&existing_hull(&self.an.symbols, &entries)?)?);
                }
                let row = hull(&self.an.symbols, members.iter().filter_map(|(levels, _)| levels.last()))?;
                shape.extend(self.ends(&row)?);
                let shape: Option<Vec<_>> = shape.iter().map(|it| self.value(it).map(widened)).collect();
                arrays.push((!writes, [vec![base.clone()], shape?].concat()));
            }
        }
        let count = Expr::int(arrays.len() as i64);
        // A number of any size that is handed to the runtime is printed as an `int`.
        let cast = |value: Expr| match value.kind {
            ExprKind::Int(number) if number.abs() <= i32::MAX.into() => {
                Expr::new(ExprKind::Literal(format!("{number}L").into()), Type::I64)
            }
            _ => value,
        };
        let written_first = arrays.into_iter().sorted_by_key(|it| it.0).flat_map(|it| it.1).map(cast);
        let args = [count].into_iter().chain(written_first).map(Operand::Value);
        self.all.push(standard_call(ROWS_APART, args, Type::LOGICAL));
        Some(())
    }
}

/// The offset of the first entry that is used of a table, their number, and the bytes from one to the next.
fn table_shape(table: &Level) -> Option<[Poly; 3]> {
    let [start, _] = table.bytes();
    match &table.dims[..] {
        [] => Some([start, 1.into(), 0.into()]),
        [(stride, [least, greatest])] => Some([start, &(greatest - least) + 1, stride.clone()]),
        _ => None,
    }
}

/// The address of a place, as a number.
fn address_of(place: Place) -> Expr {
    let ty = Type::pointer(PointerKind::Address, place.ty.element().clone());
    widened(Expr::new(ExprKind::AddressOf(Box::new(place)), ty))
}

/// Replaces each stride of a Fortran array by the distance between two of its elements. Along a dimension with
/// one element that is 0, which serves as well.
pub fn measure_strides(mut node: NodeMut, language: Language) {
    if let NodeMut::Expr(expr) = &mut node
        && let ExprKind::Inquiry(Inquiry::Stride(dim), array) = &expr.kind
        && language.is_fortran()
    {
        let first = (0..array.ty.dims().len()).map(|dim| make::lower_bound(array, dim)).collect_vec();
        let (mut next, along) = (first.clone(), usize::from(*dim));
        let beside = Expr::binary(BinaryOp::Add, first[along].clone(), Expr::int(1));
        next[along] = Expr::binary(BinaryOp::Min, beside, make::inquiry(Inquiry::Upper(*dim), array));
        let [next, first] = [next, first].map(|at| address_of(make::element((**array).clone(), at)));
        **expr = Expr::binary(BinaryOp::Sub, next, first);
        return;
    }
    node.parts(&mut |part| measure_strides(part, language));
}
