//! Tells parameters apart by what each call passes, which is sharper than merging all calls.

use super::Analysis;
use super::effects::Access;
use super::points_to::Objects;
use pcc_dialects::ir::*;

impl<'p> Analysis<'p> {
    /// Whether two accesses with different bases may touch the same storage.
    pub fn may_alias(&self, proc: &'p Proc, pair: [&Access; 2]) -> bool {
        if !pair[0].may_meet(pair[1]) {
            return false;
        }
        let positions = pair.map(|access| self.parameter_behind(proc, access));
        let sites = self.calls.sites(proc.id);
        if positions == [None, None]
            || positions[0] == positions[1]
            || sites.is_empty()
            || !proc.entries.is_empty()
        {
            return true;
        }
        sites.iter().any(|site| {
            let given = |side: usize| -> Option<Objects> {
                let Some(position) = positions[side] else { return Some(pair[side].objects.clone()) };
                let arg = site.call?.args.iter().find(|arg| arg.position as usize == position);
                Some(arg.map(|arg| self.points_to.operand(&arg.value)).unwrap_or_default())
            };
            given(0).zip(given(1)).is_none_or(|(left, right)| left.meets(&right))
        })
    }

    /// The position of the parameter whose argument the access lies in.
    fn parameter_behind(&self, proc: &'p Proc, access: &Access) -> Option<usize> {
        let base = access.address.place().filter(|_| !access.address.follows())?;
        let var = match &base.kind {
            PlaceKind::Var(var) => Some(*var).filter(|var| self.program[*var].storage == Storage::Reference),
            PlaceKind::Deref(pointer, None) if proc.language == Language::C => pointer
                .as_load()?
                .as_var()
                .filter(|_| self.is_steady(pointer, &self.as_it_is(|| self.block_touches(&proc.body)))),
            _ => None,
        }?;
        proc.params.iter().position(|param| *param == var)
    }
}
