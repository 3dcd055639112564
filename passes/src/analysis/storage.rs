//! Which variables share storage through COMMON and EQUIVALENCE.
//!
//! A block is cut wherever no declaration of it spans the cut. Each piece is one object, so members that
//! all procedures agree on stay apart.

use itertools::Itertools;
use pcc_dialects::ir::{Name, Program, Storage, Type, Var, VarId};
use rustc_hash::FxHashMap;

/// A variable's position in its piece.
#[derive(Clone, Copy, Debug)]
pub struct Overlaid {
    /// The piece's first variable, which names it.
    pub piece: VarId,
    pub offset: u64,
    pub piece_bytes: u64,
    /// The first variable with the same position and type, which holds the same value.
    pub twin: VarId,
    /// Whether the piece is seen under more than one layout.
    pub mixed: bool,
}

#[derive(Default)]
pub struct Overlays {
    vars: FxHashMap<VarId, Overlaid>,
}

impl Overlays {
    pub fn new(program: &Program) -> Self {
        let position = |var: &Var| match var.storage {
            Storage::Overlay { block, offset, .. } => Some((block, offset)),
            _ => None,
        };
        let sorted =
            program.vars.values().filter_map(|var| Some((position(var)?, var))).sorted_by_key(|(at, _)| *at);
        let mut pieces: Vec<(Name, u64, Vec<_>)> = vec![];
        for ((block, offset), var) in sorted {
            let end = offset.saturating_add(program.bytes_of(&var.ty).unwrap_or(u64::MAX));
            match pieces.last_mut() {
                Some((same, reach, vars)) if *same == block && offset < *reach => {
                    *reach = end.max(*reach);
                    vars.push((offset, var));
                }
                _ => pieces.push((block, end, vec![(offset, var)])),
            }
        }
        let mut overlays = Self::default();
        for (_, end, vars) in pieces {
            let (start, piece) = (vars[0].0, vars[0].1.id);
            let mut twins: FxHashMap<(u64, &Type), VarId> = FxHashMap::default();
            for (offset, var) in &vars {
                twins.entry((*offset, &var.ty)).or_insert(var.id);
            }
            for (offset, var) in &vars {
                let (twin, mixed) = (twins[&(*offset, &var.ty)], twins.len() > 1);
                let overlaid =
                    Overlaid { piece, offset: offset - start, piece_bytes: end - start, twin, mixed };
                overlays.vars.insert(var.id, overlaid);
            }
        }
        overlays
    }

    pub fn get(&self, var: VarId) -> Option<Overlaid> {
        self.vars.get(&var).copied()
    }

    pub fn twin(&self, var: VarId) -> VarId {
        self.get(var).map_or(var, |overlaid| overlaid.twin)
    }

    pub fn piece(&self, var: VarId) -> VarId {
        self.get(var).map_or(var, |overlaid| overlaid.piece)
    }
}
