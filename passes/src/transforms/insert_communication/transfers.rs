//! Names the transfers that reading a section implies under the program's distribution.

use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::analysis::points_to::Objects;
use crate::distribution::{Families, as_dist, as_footprint};
use crate::edits::Edits;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// Who reads a footprint.
#[derive(Clone, Copy)]
enum Reader {
    /// Each rank, for its block of a loop with this offset.
    Block(i64),
    All,
    Root,
    Owner,
}

pub fn name_all(program: &mut Program) -> Result<(), SourceError> {
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    let alignments = program.templates.values().flat_map(|it| &it.arrays).enumerate();
    let aligned = alignments
        .flat_map(|(order, it)| {
            storage_of(&an, it.array).iter().map(|object| (object, (order, it))).collect_vec()
        })
        .into_group_map();
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| {
            let (setup, reader) = match as_dist(stmt) {
                Some(DistOp::Partition(it)) => {
                    (&it.setup, it.on.map_or(Reader::Owner, |(_, offset)| Reader::Block(offset)))
                }
                Some(DistOp::Need(it)) => (&it.setup, if it.on_root { Reader::Root } else { Reader::All }),
                _ => return,
            };
            for (stmt, footprint) in setup.stmts.iter().filter_map(|it| Some((it, as_footprint(it)?))) {
                let objects = Families::objects(&an, footprint);
                // Views of one array may differ in rank, and C and Fortran count from opposite ends.
                let remoteness = |it: &&Alignment| {
                    (
                        an.program.name_in(proc, it.array) != Some(footprint.name),
                        an.is_fortran(it.array) != proc.language.is_fortran(),
                    )
                };
                let views = objects
                    .iter()
                    .filter_map(|object| aligned.get(&object))
                    .flatten()
                    .sorted_by_key(|(order, _)| order)
                    .map(|(_, it)| *it);
                let dim = views.min_by_key(remoteness).map(|it| it.dim);
                let reads =
                    footprint.sections.iter().filter(|it| matches!(it.effect, Effect::Read | Effect::Write));
                let found = reads
                    .flat_map(|it| transfers(footprint, it, dim, reader, proc.language))
                    .unique_by(|it| format!("{it:?}"))
                    .collect_vec();
                edits.change(stmt, |stmt| {
                    if let StmtKind::Dist(op) = &mut stmt.kind
                        && let DistOp::Footprint(footprint) = &mut **op
                    {
                        footprint.transfers = found;
                    }
                });
            }
        });
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

fn storage_of(an: &Analysis, array: VarId) -> Objects {
    an.points_to.reach(&an.points_to.var(array))
}

fn transfers(
    footprint: &Footprint,
    section: &Section,
    dim: Option<u32>,
    reader: Reader,
    language: Language,
) -> Vec<Transfer> {
    let mut ranges = section
        .axes
        .iter()
        .filter_map(|it| {
            if let Axis::Range { lower, upper, fold, track, .. } = it {
                Some(((lower, upper, fold), track))
            } else {
                None
            }
        })
        .collect_vec();
    if language.is_fortran() {
        ranges.reverse();
    }
    let (ranges, tracks): (Vec<_>, Vec<&Option<Track>>) = ranges.into_iter().unzip();
    let aligned = dim.and_then(|dim| (dim as usize).checked_sub(1));
    let along = aligned.and_then(|at| ranges.get(at));
    let plain = |kind| vec![Transfer { kind, dim, direction: None, width: None }];
    let is_plane = along.is_some_and(|(lower, upper, _)| lower == upper && lower.slope == 0);
    match (reader, along) {
        (Reader::Owner, _) => vec![],
        // The nest follows this dimension with an inner loop.
        (Reader::Block(_), _) if aligned.and_then(|at| **tracks.get(at)?).is_some() => vec![],
        (Reader::Root, _) => plain(TransferKind::Gatherv),
        (Reader::Block(offset), Some((lower, upper, fold)))
            if lower.slope == 1 && upper.slope == 1 && !matches!(fold, Fold::Divide(_)) =>
        {
            // Sections count from an array's first element, and templates in its own subscripts.
            let first = match (&footprint.base, dim) {
                (Operand::Reference(array), Some(dim)) => {
                    array.ty.dims().get(dim as usize - 1).and_then(|it| it.lower)
                }
                _ => None,
            };
            let [least, greatest] = [lower, upper].map(|edge| {
                constant_part(&edge.offset).saturating_add(first.unwrap_or(0)).saturating_sub(offset)
            });
            let halo = |(direction, width): (Direction, i64)| {
                (width > 0).then_some(Transfer {
                    kind: TransferKind::Halo,
                    dim,
                    direction: Some(direction),
                    width: Some(width as u64),
                })
            };
            [(Direction::Left, least.saturating_neg()), (Direction::Right, greatest)]
                .into_iter()
                .filter_map(halo)
                .collect()
        }
        _ if is_plane => plain(TransferKind::Bcast),
        // A triangle, or a grid of another size, lies along the distribution without matching it.
        (Reader::Block(_), Some((lower, upper, _))) if lower.slope > 0 && upper.slope > 0 => vec![],
        (Reader::Block(_), _)
            if ranges.iter().any(|(lower, upper, _)| lower.slope != 0 && upper.slope != 0) =>
        {
            plain(TransferKind::Alltoallv)
        }
        (Reader::Block(_) | Reader::All, _) => plain(TransferKind::Allgatherv),
    }
}

/// The constant term of a sum.
fn constant_part(expr: &Expr) -> i64 {
    match &expr.kind {
        ExprKind::Binary(BinaryOp::Add, left, right) => {
            constant_part(left).wrapping_add(constant_part(right))
        }
        ExprKind::Binary(BinaryOp::Sub, left, right) => {
            constant_part(left).wrapping_sub(constant_part(right))
        }
        _ => constant(expr).unwrap_or(0),
    }
}
