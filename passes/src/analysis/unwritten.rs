//! What Fortran and C do to storage without a statement that says so: they put constants in read-only memory, and
//! finalize objects.

use super::effects::{Access, FrameKind};
use super::points_to::Object;
use super::{Analysis, Group};
use pcc_dialects::ir::*;

impl<'p> Analysis<'p> {
    /// Whether a group's storage may be a constant, in a call that never reaches its writes. Divided code would write
    /// it all the same, to hand in a result or to receive another rank's part.
    pub fn may_be_constant(&self, proc: &Proc, group: &Group) -> bool {
        let is_param = |var: VarId| {
            let owner = self.program[var].owner.and_then(|it| self.program.procs.get(&it));
            self.program[var].storage == Storage::Reference
                && owner.is_some_and(|it| it.params.contains(&var))
        };
        let may_hit_one = |write: &Access| {
            let is_argument =
                write.address.place().and_then(Place::variable).is_some_and(|it| proc.params.contains(&it));
            let may_be_skipped = group.cell().is_some()
                || write.context.iter().any(|it| !matches!(**it, FrameKind::Loop { .. }));
            let is_constant = |object| {
                let Object::Var(var) = self.points_to.object(object) else { return false };
                let Var { flags, storage, .. } = &self.program[var];
                // A dummy argument's own object stands for the expressions that are passed to it.
                flags.constant && *storage == Storage::Static || is_argument && is_param(var)
            };
            may_be_skipped && write.ty.is_arithmetic() && write.objects.iter().any(is_constant)
        };
        group.writes().any(may_hit_one)
    }

    /// A FINAL procedure that may run when an object of this type is freed, reset or goes out of scope.
    pub fn finalizer_of(&self, ty: &Type) -> Option<ProcId> {
        // A bound procedure's object is polymorphic, and so of no known type.
        let finalizes = |proc: &&&Proc| match proc.params[..] {
            [only] if proc.language.is_fortran() && proc.result.is_none() => {
                matches!(self.program[only].ty.element(), Type::Record(id) if self.may_hold(ty, *id, MOST_DEPTH))
            }
            _ => false,
        };
        self.calls.spontaneous.iter().find(finalizes).map(|it| it.id)
    }

    fn may_hold(&self, ty: &Type, record: RecordId, depth: usize) -> bool {
        match ty.element() {
            Type::Pointer { kind: PointerKind::Allocatable, target } => self.may_hold(target, record, depth),
            Type::Record(id) if *id != record && depth > 0 => {
                self.program.records.get(id).is_some_and(|it| {
                    it.fields.iter().any(|field| self.may_hold(&field.ty, record, depth - 1))
                })
            }
            other => matches!(other, Type::Record(_) | Type::Unknown),
        }
    }
}

/// Records that nest more deeply, or hold themselves, may hold anything.
const MOST_DEPTH: usize = 6;
