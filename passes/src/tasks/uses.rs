//! What a statement does to the data around it, and whether some ranks can run it for all.

use crate::analysis::control::own_targets;
use crate::analysis::effects::{Access, Base, Effects};
use crate::analysis::points_to::{Object, ObjectId};
use crate::analysis::reasons::Why;
use crate::analysis::{Analysis, Group, Role, by_array, coverage, is_plain_print};
use crate::distribution::{Describer, stores_pointers};
use itertools::Itertools;
use pcc_dialects::ir::*;

/// What a task does with one array or scalar.
pub struct Use {
    pub group: Group,
    pub name: Name,
    /// For each access, whether it reads a value from before the task.
    exposed: Vec<bool>,
    /// Whether it writes something that may be read afterwards.
    pub is_result: bool,
}

impl Use {
    pub fn all<'p>(an: &Analysis<'p>, proc: &'p Proc, stmt: &'p Stmt, effects: &Effects) -> Vec<Self> {
        let lasting = effects.accesses.iter().filter_map(|access| outside_callees(an, proc, access));
        let of = |accesses: Vec<Access>| {
            let exposed = coverage::exposed(an, &accesses.iter().collect_vec(), 0);
            let group = Group { accesses, role: Role::ReadOnly };
            let is_result = group.writes().next().is_some() && an.outlives(proc, stmt, &group);
            Self { name: group.name(an), exposed, is_result, group }
        };
        by_array(&lasting.collect_vec()).into_iter().map(of).collect()
    }

    pub fn inputs(&self) -> Vec<&Access> {
        self.group.accesses.iter().zip(&self.exposed).filter(|(_, it)| **it).map(|(it, _)| it).collect()
    }

    pub fn writes(&self) -> Vec<&Access> {
        self.group.writes().collect()
    }

    /// Whether no value passes through it, into the task or out.
    pub fn is_scratch(&self) -> bool {
        !self.is_result && !self.exposed.contains(&true)
    }

    /// The whole variable that it is, if that is a number or a pointer.
    pub fn scalar(&self) -> Option<VarId> {
        self.group.cell()?.as_var()
    }

    /// Whether each thread has its own.
    pub fn is_per_thread(&self, an: &Analysis) -> bool {
        self.variables(an).all(|var| var.is_some_and(|var| an.program[var].flags.per_thread))
    }

    /// The variables that it may be in; `None` stands for other storage.
    fn variables(&self, an: &Analysis) -> impl Iterator<Item = Option<VarId>> {
        let objects = self.group.accesses.iter().flat_map(|access| access.objects.iter());
        objects
            .map(|object| if let Object::Var(var) = an.points_to.object(object) { Some(var) } else { None })
    }

    /// The sections of its inputs and its writes.
    pub fn footprint(&self, describer: &Describer) -> Option<Footprint> {
        let accesses = self.group.accesses.iter().zip(&self.exposed);
        let needed = accesses.filter(|(it, exposed)| it.writes || **exposed).map(|(it, _)| it);
        describer.footprint(&needed.collect_vec(), self.name)
    }

    /// Why the other ranks could not be told of what it writes.
    pub fn obstacle(&self, describer: &Describer) -> Option<Why> {
        let an = describer.an;
        if !self.is_scratch() && self.variables(an).flatten().any(|var| an.program[var].flags.per_thread) {
            return Some(Why::PerThread(self.name));
        }
        if an.may_be_constant(describer.proc, &self.group) {
            return Some(Why::MayBeConstant(self.name));
        }
        let is_spare_pointer = |write: &Access| {
            !self.is_result && matches!(write.ty, Type::Pointer { kind: PointerKind::Address, .. })
        };
        if self.group.writes().any(|write| stores_pointers(an, write) && !is_spare_pointer(write)) {
            return Some(Why::WritesPointers(self.name));
        }
        (self.is_result && self.footprint(describer).is_none()).then_some(Why::NotNameable(self.name))
    }
}

/// An access without the variables of calls that are over, which the effects of recursion include.
fn outside_callees(an: &Analysis, proc: &Proc, access: &Access) -> Option<Access> {
    let is_gone = |object: &ObjectId| {
        let Object::Var(var) = an.points_to.object(*object) else { return false };
        let Var { storage, owner, .. } = an.program[var];
        access.address.base == Base::Unknown
            && storage == Storage::Automatic
            && owner.is_some_and(|owner| owner != proc.id && Some(owner) != proc.host)
            && !an.is_pointed_at(*object)
    };
    let lasting = access.objects.iter().filter(|object| !is_gone(object)).collect_vec();
    (!lasting.is_empty() || access.objects.is_empty())
        .then(|| Access { objects: lasting.into_iter().collect(), ..access.clone() })
}

/// Whether a statement only writes output, which rank 0 can do by itself.
pub fn prints(an: &Analysis, proc: &Proc, stmt: &Stmt) -> bool {
    an.only_does_io(proc, stmt) && !matches!(&stmt.kind, StmtKind::Io(io) if !is_plain_print(io))
}

/// Why a statement must keep its place on all ranks, whatever data it touches.
pub fn hazard<'p>(an: &Analysis<'p>, proc: &'p Proc, stmt: &'p Stmt) -> Option<Reason> {
    let is_entered = stmt.blocks().into_iter().any(|block| !an.is_entered_at_top(proc, block));
    if is_entered || !own_targets(stmt).is_empty() {
        return Some(Why::EarlyExit.at(stmt.location));
    }
    // Such a variable is out of scope where the graph starts.
    let mut hidden = None;
    stmt.walk(&mut |inner| {
        let declared = match &inner.kind {
            StmtKind::Declare(all) => all.iter().map(|it| it.var).collect(),
            StmtKind::Scope(scope) => scope.locals.clone(),
            _ => vec![],
        };
        let lasting =
            declared.into_iter().map(|var| &an.program[var]).find(|it| it.storage != Storage::Automatic);
        hidden = hidden.or(lasting.map(|var| var.name));
    });
    let is_excused = |reason: &Reason| reason.code == "input-output" && prints(an, proc, stmt);
    let hazard = an.hazards(proc, stmt).into_iter().find(|reason| !is_excused(reason));
    hazard.or_else(|| hidden.map(|name| Why::NotNameable(name).at(stmt.location)))
}

/// Restates for a task what would keep a loop serial.
pub fn pinned(cause: Reason, at: Location) -> Reason {
    let message = match cause.code.as_str() {
        "input-output" => "it does input or output among other work".into(),
        "ends-program" => "it may end the program".into(),
        "early-exit" => "a jump leads into it or out of it".into(),
        _ => cause.message,
    };
    Reason { variable: cause.variable, ..Why::PinnedTask(message).at(at) }
}
