//! The values that ranks combine after a divided loop.

use super::Describer;
use super::footprints::is_unconditional;
use crate::analysis::Group;
use crate::analysis::effects::{Access, Base, FrameKind, Step, extreme_with_companions};
use crate::analysis::symbolic::Poly;
use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;

pub fn scalar(describer: &Describer, group: &Group, op: Combiner) -> Option<MpiOp> {
    let cell = group.cell().filter(|cell| describer.is_sure(cell, &group.accesses))?;
    if describer.proc.language == Language::C && is_bit_field(describer.an.program, cell) {
        return None;
    }
    let is_carried = matches!(
        cell.ty,
        Type::Logical { .. }
            | Type::Int { bytes: ..=8, .. }
            | Type::Real { bytes: 4 | 8 | 10 }
            | Type::Complex { bytes: 4 | 8 }
    );
    is_carried.then_some(MpiOp::Allreduce { op, place: describer.place(cell)?, count: None })
}

/// The runtime takes a value's width from its type, which a bit-field's does not give.
fn is_bit_field(program: &Program, cell: &Place) -> bool {
    let PlaceKind::Member(record, name) = &cell.kind else { return false };
    program.field(&record.ty, *name).is_some_and(|field| field.offset.is_none())
}

/// The array that a group updates, if its elements are numbers that the runtime combines, and their size.
fn reduced_base(describer: &Describer, group: &Group) -> Option<(Place, u64)> {
    let first = &group.accesses[0];
    let bytes = first.bytes.filter(|_| {
        matches!(
            first.ty,
            Type::Int { bytes: ..=8, .. } | Type::Real { bytes: 4 | 8 } | Type::Complex { bytes: 4 | 8 }
        )
    })?;
    let base = first.address.place().filter(|_| {
        group.accesses.iter().flat_map(|it| &it.address.steps).all(|it| matches!(it, Step::Index(_)))
    })?;
    let base = describer.place(base)?;
    Some((base, bytes))
}

/// An access to an array inside a record, as one that starts from that array.
fn from_member(program: &Program, mut access: Access) -> Access {
    while let Some(record) = access.address.place() {
        let steps = &access.address.steps;
        // `p->member` starts with the subscript 0.
        let skipped =
            usize::from(matches!(steps.first(), Some(Step::Index(it)) if it.at.is_zero() && it.span == 1));
        let Some(Step::Member(Some(name), _)) = steps.get(skipped).filter(|_| access.address.regular) else {
            break;
        };
        let Some(field) = program.field(&record.ty, *name) else { break };
        let member = Place::new(PlaceKind::Member(Box::new(record.clone()), *name), field.ty.clone());
        access.address.base = Base::At(member.into());
        access.address.steps.drain(..=skipped);
    }
    access
}

/// A reduction over the run of elements that the updates cover, or over the whole array.
pub fn array(describer: &Describer, group: &Group, op: Combiner) -> Option<MpiOp> {
    let accesses =
        group.accesses.iter().map(|it| from_member(describer.an.program, it.clone())).collect_vec();
    accesses.iter().map(|it| &it.address.base).all_equal().then_some(())?;
    let group = &Group { accesses, role: group.role.clone() };
    let (an, first) = (describer.an, &group.accesses[0]);
    let (base, bytes) = reduced_base(describer, group)?;
    let run = |access: &Access| {
        let [Step::Index(subscript)] = &access.address.steps[..] else { return None };
        let along = |frame: &FrameKind| match frame {
            FrameKind::Loop { index, first, last, step: Some(1) } => {
                let (factor, rest) = subscript.at.split(*index);
                (factor == 1.into()).then(|| (&rest + first, &(last - first) + 1))
            }
            _ => None,
        };
        let is_plain =
            is_unconditional(access) && subscript.stride == Poly::from(bytes as i64) && subscript.span == 1;
        access.context[1..].iter().find_map(|frame| along(frame)).filter(|(start, count)| {
            // Other loops may have no trips, and then only a declared size shows that the run exists.
            let end = start
                .as_constant()
                .filter(|start| *start >= 0)
                .zip(count.as_constant())
                .map(|(start, count)| (start + count) as u64);
            let is_declared = end
                .zip(base.ty.dims().first().and_then(|dim| dim.extent))
                .is_some_and(|(end, extent)| end <= extent);
            is_plain && (access.context.len() == 2 || is_declared)
        })
    };
    if let Ok(Some((start, count))) = group.accesses.iter().map(run).all_equal_value() {
        let (start, count) = (describer.unguarded(&start)?, Some(describer.unguarded(&count)?));
        let place = match &base.kind {
            PlaceKind::Deref(pointer, None)
                if base.ty == first.ty && !describer.proc.language.is_fortran() =>
            {
                Place::new(PlaceKind::Deref(pointer.clone(), Some(Box::new(start))), first.ty.clone())
            }
            _ if base.ty.dims().len() == 1 && *base.ty.element() == first.ty => {
                let lower = make::lower_bound(&base, 0);
                let subscript =
                    if lower == Expr::int(0) { start } else { Expr::binary(BinaryOp::Add, lower, start) };
                make::element(base, [subscript])
            }
            _ => return None,
        };
        return Some(MpiOp::Allreduce { op, place, count });
    }
    let declared = base.as_var().map(|var| &an.program[var]);
    let is_dummy = declared.is_some_and(|var| var.storage == Storage::Reference);
    let is_sized = match declared {
        Some(var) => {
            !var.flags.optional && (!is_dummy || var.bounds.last().is_some_and(|it| it.upper.is_some()))
        }
        None if matches!(base.kind, PlaceKind::Member(..)) => {
            describer.is_sure_value(&base.clone().load()) && !may_be_longer(an.program, &base)
        }
        None => describer.proc.language.is_fortran() && group.writes().any(is_unconditional),
    };
    let whole_bytes = an
        .program
        .bytes_of(&base.ty)
        .map_or_else(|| make::inquiry(Inquiry::Bytes, &base), |it| Expr::int(it as i64));
    let count = match whole_bytes.kind {
        ExprKind::Int(total) => Expr::int(total / bytes as i64),
        _ => Expr::binary(BinaryOp::Div, whole_bytes, Expr::int(bytes as i64)),
    };
    let mut place =
        Some(base).filter(|it| is_sized && matches!(it.ty, Type::Array { contiguous: true, .. }))?;
    while place.ty.is_array() {
        let lowers = (0..place.ty.dims().len()).map(|dim| make::lower_bound(&place, dim)).collect_vec();
        place = make::element(place, lowers);
    }
    (place.ty == first.ty).then_some(MpiOp::Allreduce { op, place, count: Some(count) })
}

/// A record behind a pointer may end with an array that is allocated longer than it is declared.
fn may_be_longer(program: &Program, member: &Place) -> bool {
    let PlaceKind::Member(record, name) = &member.kind else {
        return matches!(member.kind, PlaceKind::Deref(..));
    };
    let Type::Record(id) = &record.ty else { return true };
    let last = program.records.get(id).and_then(|it| it.fields.last());
    last.is_none_or(|it| it.name == *name) && may_be_longer(program, record)
}

/// A reduction over all of an allocation whose size only the runtime knows, and the test that it does.
pub fn allocation(describer: &Describer, group: &Group, op: Combiner) -> Option<(MpiOp, DistOp)> {
    let (base, bytes) = reduced_base(describer, group)?;
    let (first, language) = (&group.accesses[0], describer.proc.language);
    let mut place =
        Some(base).filter(|it| matches!(it.kind, PlaceKind::Deref(..)) && language == Language::C)?;
    let address = make::address(place.clone(), language);
    let is_unguarded = matches!(&address, Operand::Value(pointer) if describer.is_sure_value(pointer));
    let size = make::runtime_call("extent", [address], Type::I64);
    while place.ty.is_array() {
        place = make::element(place, [Expr::int(0)]);
    }
    let is_plain =
        is_unguarded && place.ty == first.ty && describer.an.points_to.contents(&first.objects).is_empty();
    let count = Some(Expr::binary(BinaryOp::Div, size.clone(), Expr::int(bytes as i64)));
    is_plain.then(|| {
        (MpiOp::Allreduce { op, place, count }, DistOp::Require(make::test(BinaryOp::Gt, size, Expr::int(0))))
    })
}

/// Puts the location of each extreme right after it.
pub fn in_order(stmt: &Stmt, results: Vec<MpiOp>) -> Vec<MpiOp> {
    let mut leaders: Table<&Place, &Place> = Table::default();
    stmt.walk(&mut |inner| {
        if let Some(extreme) = extreme_with_companions(inner) {
            leaders.extend(extreme.companions.iter().map(|it| (&it.target, extreme.best)));
        }
    });
    let places = results
        .iter()
        .map(|it| if let MpiOp::Allreduce { place, .. } = it { Some(place.clone()) } else { None })
        .collect_vec();
    let rank = |(position, result): &(usize, MpiOp)| match result {
        MpiOp::Allreduce { op: Combiner::With, place, .. } => {
            (places.iter().position(|it| it.as_ref() == leaders.get(place).copied()), true)
        }
        _ => (Some(*position), false),
    };
    results.into_iter().enumerate().sorted_by_key(rank).map(|(_, result)| result).collect()
}
