//! The pointers that one object holds, told apart by the members that they are stored in.

use super::Objects;
use pcc_dialects::ir::*;

/// Where in its object a pointer is.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Anywhere,
    Member(RecordId, Name),
    /// A component of a polymorphic object, which nothing can be laid over.
    Component(Name),
}

impl Slot {
    pub fn of(program: &Program, place: &Place) -> Self {
        match &place.kind {
            // Two records of one type may overlap there, out of step.
            _ if lies_in_union(program, place) => Self::Anywhere,
            PlaceKind::Index(array, _) => Self::of(program, array),
            PlaceKind::Member(record, name) => match (place.ty.element(), record.ty.element()) {
                (
                    Type::Pointer { kind: PointerKind::Allocatable | PointerKind::Associated, .. },
                    Type::Unknown,
                ) => Self::Component(*name),
                (Type::Pointer { .. }, Type::Record(id)) => Self::Member(*id, *name),
                _ => Self::Anywhere,
            },
            _ => Self::Anywhere,
        }
    }

    fn meets(self, other: Self) -> bool {
        match (self, other) {
            (Self::Anywhere, _) | (_, Self::Anywhere) => true,
            // Records of different types may be laid over each other.
            (Self::Member(record, _), Self::Member(other, _)) if record != other => true,
            (
                Self::Member(_, name) | Self::Component(name),
                Self::Member(_, other) | Self::Component(other),
            ) => name == other,
        }
    }
}

fn lies_in_union(program: &Program, place: &Place) -> bool {
    match &place.kind {
        PlaceKind::Index(array, _) => lies_in_union(program, array),
        PlaceKind::Member(record, name) => {
            !program.has_own_storage(record.ty.element(), *name) || lies_in_union(program, record)
        }
        _ => false,
    }
}

#[derive(Clone, Default)]
pub struct Held {
    pub all: Objects,
    pub slots: Vec<(Slot, Objects)>,
}

impl Held {
    /// What a load from the slot may point at.
    pub fn at(&self, slot: Slot) -> Objects {
        if slot == Slot::Anywhere {
            return self.all.clone();
        }
        self.slots.iter().filter(|(stored, _)| stored.meets(slot)).map(|(_, it)| it.clone()).collect()
    }

    /// Says whether that is news.
    pub fn add(&mut self, slot: Slot, targets: &Objects) -> bool {
        match self.slots.iter_mut().find(|(stored, _)| *stored == slot) {
            _ if targets.is_empty() => return false,
            Some((_, known)) if targets.iter().all(|it| known.contains(it)) => return false,
            Some((_, known)) => *known = known.union(targets),
            None => self.slots.push((slot, targets.clone())),
        }
        self.all = self.all.union(targets);
        true
    }
}
