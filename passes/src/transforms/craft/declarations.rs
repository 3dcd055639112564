//! Declares each variable that stands for shared storage, with one directive for each alignment class.

use super::craft;
use super::layouts::Layouts;
use super::regions::Regions;
use crate::analysis::Analysis;
use crate::edits::Edits;
use pcc_dialects::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// What the variables of one directive have in common.
#[derive(PartialEq)]
enum Class<'p> {
    /// Scalars, and arrays that are seen with another rank than they are distributed with.
    Undistributed,
    Aligned(usize),
    /// HPF aligns one array with another only within that one's bounds.
    Congruent(usize, &'p [Dim], &'p [Bounds]),
    Alone(VarId),
}

/// `helpers` are the shared scalars that pcc has made.
pub fn declare(
    an: &Analysis,
    regions: &Regions,
    layouts: &Layouts,
    helpers: &[(ProcId, VarId)],
    notation: Notation,
    edits: &mut Edits,
) {
    let Some(fallback) = an.program.main().or(an.program.procs.values().next()) else { return };
    let fixed: FxHashMap<_, _> = an.program.layouts().map(|it| (it.array, &it.dims)).collect();
    let mut directives = Table::<ProcId, Vec<(Class, Vec<Layout>)>>::default();
    let mut add = |owner: ProcId, class, layout: Layout| {
        let all = directives.entry(owner).or_default();
        match all.iter_mut().find(|(known, _)| *known == class) {
            _ if notation == Notation::Hpf && layout.dims.is_empty() => {}
            Some((_, members)) if members.iter().any(|it| it.array == layout.array) => {}
            Some((_, members)) => members.push(layout),
            None => all.push((class, vec![layout])),
        }
    };
    for var in declarable(an, regions) {
        let (storage, shape) = (an.storage_of(var.id), var.ty.target().unwrap_or(&var.ty).dims());
        if !storage.iter().any(|it| regions.shared.contains(&it)) {
            continue;
        }
        let distribution = layouts.of(&storage, shape.len());
        let class = match distribution {
            _ if var.owner.is_none() || fixed.contains_key(&var.id) => Class::Alone(var.id),
            None => Class::Undistributed,
            Some(it) if notation == Notation::Craft => Class::Aligned(it.class),
            Some(it) if matches!(var.ty, Type::Array { contiguous: true, .. }) => {
                Class::Congruent(it.class, shape, &var.bounds)
            }
            Some(_) => Class::Alone(var.id),
        };
        let dims =
            fixed.get(&var.id).copied().or(distribution.map(|it| &it.dims)).cloned().unwrap_or_default();
        add(var.owner.unwrap_or(fallback.id), class, Layout::new(var.id, dims));
    }
    for (owner, array) in helpers {
        add(*owner, Class::Undistributed, Layout::new(*array, vec![]));
    }
    for (owner, all) in directives {
        let proc = &an.program.procs[&owner];
        let shared =
            all.into_iter().map(|(_, layouts)| craft(CraftOp::Shared { notation, layouts }, proc.location));
        edits.at_start(&proc.body, shared);
    }
}

/// The variables that are used, and that a directive after their procedure's declarations can name.
fn declarable<'p>(an: &Analysis<'p>, regions: &Regions) -> impl Iterator<Item = &'p Var> {
    let (mut used, mut in_blocks) = (FxHashSet::default(), FxHashSet::<VarId>::default());
    for proc in an.program.procs.values() {
        proc.body.walk(&mut |stmt| {
            stmt.walk_nodes(&mut |node| {
                used.extend(if let Node::Place(it) = node { it.as_var() } else { None })
            });
            if let StmtKind::Scope(scope) = &stmt.kind {
                in_blocks.extend(scope.bindings.iter().map(|(var, _)| var).chain(&scope.locals));
            }
        });
    }
    an.program.vars.values().filter(move |var| {
        let can_declare = |owner: ProcId| match var.storage {
            // A procedure that one processor runs takes its arguments as private ones.
            Storage::Reference => regions.joint_procs.contains(&owner),
            _ => an.program.procs.get(&owner).is_some_and(|it| !it.flags.frozen),
        };
        used.contains(&var.id)
            && !in_blocks.contains(&var.id)
            && !(var.flags.generated || var.flags.constant || var.flags.external)
            && var.owner.is_none_or(can_declare)
    })
}
