//! Follows what directives say beyond the dimensions to cut: where an array lies on its template, and the shape
//! of the process grid.
//!
//! ```text
//! !hpf$ align a(i) with t(i + 2)
//! do i = 1, n;  a(i - 1) = ...        =>    iteration i runs at cell i + 1
//! ```

use super::search::Chosen;
use super::templates::Layout;
use crate::analysis::Analysis;
use itertools::Itertools;
use pcc_dialects::ir::*;

pub fn follow(an: &Analysis, chosen: &Chosen, layout: &mut Layout) {
    let detailed = an.program.layouts().filter(|it| !it.offsets.is_empty() || !it.weights.is_empty());
    let detailed = detailed.filter(|it| an.program.vars.contains_key(&it.array));
    let by_object: Table<_, _> = detailed
        .flat_map(|given| an.storage_of(given.array).iter().map(|object| (object, given)).collect_vec())
        .collect();
    for choice in &chosen.choices {
        let (nest, placement) = (&choice.nest, &mut layout.placements[&choice.stmt]);
        let Some(key) = nest.walks.iter().find(|it| it.through.is_some() && it.through == placement.key)
        else {
            continue;
        };
        let Some(given) = by_object.get(&key.array).filter(|it| it.dims.len() == key.layout.len()) else {
            continue;
        };
        let mut lay = |index: VarId, template: TemplateId, offset: &mut i64| {
            let level = nest.index.iter().chain(&nest.inner).position(|it| *it == index)?;
            // Walks count dimensions from the outermost, which is Fortran's last.
            let dim = given.dims.len().checked_sub(key.strides.get(level)?.as_ref()?.0 + 1)?;
            *offset += given.offsets.get(dim).unwrap_or(&0);
            let weight = &mut layout.templates[&template].cutting.weight;
            *weight = weight.or(given.weights.get(dim).copied().filter(|it| *it > 0));
            Some(())
        };
        if let Some(index) = nest.index.filter(|_| placement.order != Order::Owner) {
            lay(index, placement.template, &mut placement.offset);
        }
        for level in &mut placement.inner {
            level.template.and_then(|template| lay(level.index, template, &mut level.offset));
        }
    }
}
