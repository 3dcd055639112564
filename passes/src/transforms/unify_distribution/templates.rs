//! Aligns the arrays that chosen loops walk together, and places each loop on their template.

use super::choices::Walk;
use super::search::{Choice, Chosen};
use crate::analysis::points_to::ObjectId;
use crate::analysis::{Analysis, Site};
use itertools::Itertools;
use pcc_dialects::ir::*;
use petgraph::unionfind::UnionFind;

pub struct Layout {
    pub templates: Table<TemplateId, Template>,
    pub placements: Table<Site, Placement>,
    /// The template that each dimension of an array lies along.
    pub axes: Table<(ObjectId, usize), TemplateId>,
}

/// The most dimensions of an array, in any language.
const MOST_DIMENSIONS: usize = 15;

impl Layout {
    pub fn dim_on(&self, template: TemplateId, array: ObjectId) -> Option<usize> {
        (0..MOST_DIMENSIONS).find(|dim| self.axes.get(&(array, *dim)) == Some(&template))
    }
}

pub fn place(an: &Analysis, chosen: &Chosen) -> Layout {
    let dims = chosen.dims();
    let is_distributed = |walk: &&Walk| walk.along.is_some() && dims.contains_key(&walk.array);
    let walked = |choice: &'_ Choice| -> Vec<(ObjectId, usize)> {
        let aligned = choice.nest.walks.iter().filter(is_distributed).filter(|it| !it.offsets.is_empty());
        aligned.filter_map(|walk| Some((walk.array, walk.along?))).collect()
    };
    let divided = chosen.choices.iter().filter(|it| it.order != Order::Owner).collect_vec();
    let axes: Table<(ObjectId, usize), ()> =
        divided.iter().flat_map(|it| walked(it)).map(|axis| (axis, ())).collect();
    let mut classes = UnionFind::new(axes.len());
    for choice in &divided {
        // A loop that runs across the distribution aligns nothing with the arrays that it runs along.
        for (_, same) in &walked(choice)
            .into_iter()
            .sorted_by_key(|(array, dim)| dims[array] == *dim)
            .chunk_by(|(array, dim)| dims[array] == *dim)
        {
            for (left, right) in same.filter_map(|axis| axes.get_index_of(&axis)).tuple_windows() {
                classes.union(left, right);
            }
        }
    }

    let mut templates: Table<Option<usize>, Template> = Table::default();
    let mut placements = Table::default();
    for choice in &chosen.choices {
        let class = |walk: &Walk| {
            let dim = if choice.order == Order::Owner { *dims.get(&walk.array)? } else { walk.along? };
            Some(classes.find(axes.get_index_of(&(walk.array, dim))?))
        };
        let aligned = choice.nest.walks.iter().filter(|it| class(it).is_some());
        let key = aligned.clone().rev().max_by(|a, b| {
            (a.writes, a.elements).partial_cmp(&(b.writes, b.elements)).unwrap_or(std::cmp::Ordering::Equal)
        });
        let id = TemplateId::new(&format!("t{}", templates.len() + 1));
        let template = templates.entry(key.and_then(class)).or_insert(Template {
            id,
            arrays: vec![],
            cutting: Cutting::default(),
        });
        let offset = key.and_then(|it| it.offsets.first().copied()).unwrap_or(0);
        let mut shift = 0;
        for walk in aligned.filter(|it| choice.order != Order::Owner && class(it) == key.and_then(class)) {
            if let (Some(lagging), Some(leading)) = (walk.offsets.iter().min(), walk.offsets.iter().max()) {
                shift = [shift, offset - (lagging + leading) / 2]
                    .into_iter()
                    .max_by_key(|it| it.abs())
                    .unwrap_or(0);
            }
            let own = walk.through.zip(walk.along).filter(|(_, along)| dims[&walk.array] == *along);
            if let Some((array, along)) =
                own.filter(|(array, _)| template.arrays.iter().all(|it| it.array != *array))
            {
                let dim = if an.is_fortran(array) { walk.planes.len() - along } else { along + 1 };
                template.arrays.push(Alignment { array, dim: dim as u32, offset: 0 });
            }
        }
        let key = key.and_then(|walk| walk.through);
        placements.insert(
            choice.stmt,
            Placement {
                template: template.id,
                level: choice.level,
                offset,
                shift,
                key,
                order: choice.order,
                inner: vec![],
            },
        );
    }
    let placed = |(number, axis): (usize, &_)| Some((*axis, templates.get(&Some(classes.find(number)))?.id));
    let axes = axes.keys().enumerate().filter_map(placed).collect();
    Layout { templates: templates.into_values().map(|it| (it.id, it)).collect(), placements, axes }
}
