//! Fortran's input and output statements. C's are calls.

use super::*;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Io {
    pub verb: IoVerb,
    /// Every specifier by its lower-case keyword, `unit` and `fmt` included. PRINT is a `Write` to unit `*`.
    pub specifiers: Vec<(Name, Specifier)>,
    pub items: Vec<IoItem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum IoVerb {
    Read,
    Write,
    Open,
    Close,
    Inquire,
    Rewind,
    Backspace,
    Endfile,
    Flush,
    Wait,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Specifier {
    Star,
    /// A value that the statement reads. The unit of an internal READ is one, of a character type.
    In(Expr),
    /// A variable that the statement may set: `iostat=`, `newunit=`, INQUIRE's answers, an internal WRITE's unit.
    Out(Place),
    /// The label of a FORMAT statement.
    Format(Name),
    /// The label that `end=`, `err=` or `eor=` jumps to.
    Jump(Name),
    /// A namelist group, with its members.
    Namelist(Name, Vec<Place>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum IoItem {
    /// A `Reference` in a READ, and a `Value` otherwise.
    Single(Operand),
    /// An implied DO with its first value, last value and step.
    Loop { index: VarId, range: Box<[Expr; 3]>, items: Vec<IoItem> },
}

impl Io {
    pub fn specifier(&self, keyword: &str) -> Option<&Specifier> {
        self.specifiers.iter().find(|(name, _)| name == keyword).map(|(_, value)| value)
    }

    /// Every item and implied DO, at any depth.
    pub fn all_items(&self) -> Vec<&IoItem> {
        let mut all: Vec<&IoItem> = self.items.iter().collect();
        for position in 0.. {
            match all.get(position) {
                Some(IoItem::Loop { items, .. }) => all.extend(items),
                Some(IoItem::Single(_)) => {}
                None => break,
            }
        }
        all
    }

    pub fn loop_indices(&self) -> Vec<VarId> {
        let index = |item: &IoItem| if let IoItem::Loop { index, .. } = item { Some(*index) } else { None };
        self.all_items().into_iter().filter_map(index).collect()
    }

    /// The places that its specifiers may set.
    pub fn answers(&self) -> impl Iterator<Item = &Place> {
        self.specifiers.iter().flat_map(|(_, specifier)| match specifier {
            Specifier::Out(place) => std::slice::from_ref(place),
            Specifier::Namelist(_, members) if self.verb == IoVerb::Read => members,
            _ => &[],
        })
    }

    /// The places that it may set, apart from the indices of implied DOs.
    pub fn stored(&self) -> Vec<&Place> {
        let items = self.all_items().into_iter().filter_map(|item| match item {
            IoItem::Single(Operand::Reference(place)) => Some(place),
            _ => None,
        });
        items.chain(self.answers()).collect()
    }

    /// Whether the unit is a string in memory.
    pub fn is_internal(&self) -> bool {
        let is_string = |ty: &Type| matches!(ty.element(), Type::Character { .. });
        match self.specifier("unit") {
            Some(Specifier::In(unit)) => is_string(&unit.ty),
            Some(Specifier::Out(unit)) => is_string(&unit.ty),
            _ => false,
        }
    }
}
