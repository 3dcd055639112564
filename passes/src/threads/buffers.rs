//! Plans the copies of an array that threads keep on the heap.

use super::data::Sorter;
use super::extents::{existing_hull, hull, is_clipped, levels};
use super::interiors::Interiors;
use super::usage::is_associate_name;
use crate::analysis::Group;
use crate::analysis::axes::{delinearize, row_lengths};
use crate::analysis::effects::Access;
use crate::analysis::touches::Tag;
use crate::distribution::Describer;
use itertools::Itertools;
use pcc_dialects::ir::*;

impl Sorter<'_, '_> {
    /// `None` if the size or the type of the copies cannot be written down.
    pub(super) fn buffer(
        &self,
        var: VarId,
        groups: &[&Group],
        copies_in: bool,
        result: Option<Combiner>,
    ) -> Option<Clause> {
        let declared = &self.an.program[var];
        let value = declared.ty.target().unwrap_or(&declared.ty);
        let is_fortran = self.describer.proc.language.is_fortran();
        // In C, rows must have a size that can be written down.
        let mut rows = std::iter::successors(
            Some(if declared.ty.is_pointer() { value } else { value.element() }),
            |it| it.is_array().then(|| it.element()),
        );
        let element = rows.clone().last().filter(|it| it.is_arithmetic())?;
        let is_spellable = match declared.ty {
            Type::Pointer { kind: PointerKind::Associated, .. } => false,
            _ if is_fortran => value.is_array(),
            _ => rows.all(|it| self.an.program.bytes_of(it).is_some()),
        };
        let is_stored = |group: &&Group| group.writes().any(|it| it.ty.is_pointer());
        let is_moved = groups.iter().any(is_stored)
            || self.an.touches(self.stmt).clobbers(&self.an.points_to.var(var), Tag::POINTER)
                && declared.ty.is_pointer();
        (is_spellable && !is_moved && self.can_be_replaced(var) && !self.is_used_whole(var)).then_some(())?;

        let accesses =
            groups.iter().flat_map(|it| &it.accesses).filter(|it| !it.ty.is_pointer()).collect_vec();
        let has_own_size = match &declared.ty {
            Type::Pointer { kind, .. } => {
                *kind == PointerKind::Allocatable && !accesses.iter().all(|it| is_clipped(it))
            }
            Type::Array { contiguous, .. } => {
                declared.storage != Storage::Reference
                    || !contiguous
                    || is_associate_name(self.an.program, var)
            }
            _ => false,
        };
        let elements = match has_own_size {
            true => None,
            false => match self.elements(&accesses, element, copies_in || result.is_some()) {
                // Old programs declare dummies as `w(1)`, but a size that is passed along is meant.
                None if declared.ty.is_array()
                    && declared.bounds.last().is_some_and(|it| it.upper.is_some()) =>
                {
                    None
                }
                counted => Some(counted?),
            },
        };
        Some(Clause::Buffer(Buffer { var, elements, copies_in, result }))
    }

    fn elements(&self, accesses: &[&Access], element: &Type, must_exist: bool) -> Option<Expr> {
        // What the loop touches when a test fails is not known.
        (!self.body.is_switched()).then_some(())?;
        elements_reached(self.describer, self.interiors, accesses, element, must_exist)
    }

    /// Whether a call is given the allocatable itself, or C's `&` the array itself, and not their elements.
    fn is_used_whole(&self, var: VarId) -> bool {
        let is_whole_use = |node: Node| {
            match node {
            Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => call.args.iter().any(|arg| {
                matches!(&arg.value, Operand::Reference(it) if it.as_var() == Some(var) && it.ty.is_pointer())
            }),
            Node::Expr(Expr { kind: ExprKind::AddressOf(it), ty }) => {
                it.as_var() == Some(var) && it.ty.is_array() && ty.target() == Some(&it.ty)
            }
            _ => false,
        }
        };
        self.stmt.any(&mut |inner| inner.any_node(&mut { is_whole_use }))
    }
}

/// How many elements the accesses reach, from the first on. If they `must_exist`, it is no overestimate.
pub fn elements_reached(
    describer: &Describer,
    interiors: &Interiors,
    accesses: &[&Access],
    element: &Type,
    must_exist: bool,
) -> Option<Expr> {
    let (symbols, size) = (&describer.an.symbols, describer.an.program.bytes_of(element)? as i64);
    let lengths = row_lengths(symbols, accesses);
    let each: Vec<_> = accesses
        .iter()
        .map(|it| {
            levels(
                &describer.an.symbols,
                &|it| describer.unguarded(it).is_some(),
                it,
                delinearize(&it.address, &lengths),
            )
        })
        .collect::<Option<_>>()?;
    let all = each.iter().flatten().zip(accesses).map(|(level, it)| (level, is_clipped(it))).collect_vec();
    let whole =
        if must_exist { existing_hull(symbols, &all) } else { hull(symbols, all.iter().map(|it| it.0)) }?;
    let [start, end] = whole.bytes();
    let starts_object = describer.proc.language.is_fortran()
        || accesses.iter().flat_map(|it| it.objects.iter()).all(|it| !interiors.contains(describer.an, it));
    (starts_object || start.as_constant() >= Some(0)).then_some(())?;
    describer.unguarded(&Some(end.quotient(&[], size)).filter(|count| count * size == end)?)
}
