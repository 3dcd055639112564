//! Walks Fortran's I/O statements.

use super::*;

impl<'p> Walker<'_, 'p> {
    pub(super) fn io(&mut self, stmt: &'p Stmt, io: &'p Io) {
        for (_, specifier) in &io.specifiers {
            match specifier {
                Specifier::In(value) => drop(self.value(value)),
                Specifier::Namelist(_, members) if io.verb == IoVerb::Write => {
                    members.iter().for_each(|member| drop(self.load(member)));
                }
                Specifier::Namelist(_, members) => members.iter().for_each(|member| self.receive(member)),
                Specifier::Jump(label) => self.pending.push(Target::Label(*label)),
                Specifier::Out(_) | Specifier::Star | Specifier::Format(_) => {}
            }
        }
        io.items.iter().for_each(|item| self.io_item(stmt, item));
        for (keyword, specifier) in &io.specifiers {
            match specifier {
                Specifier::Out(place) if keyword == "unit" && !place.ty.is_array() => {
                    let target = self.locate(place);
                    self.store(&target, &place.ty, Value::Unknown);
                }
                Specifier::Out(place) => self.receive(place),
                _ => {}
            }
        }
        self.spend(200);
    }

    fn io_item(&mut self, stmt: &'p Stmt, item: &'p IoItem) {
        match item {
            IoItem::Single(Operand::Value(value)) => drop(self.value(value)),
            IoItem::Single(Operand::Reference(place)) => self.receive(place),
            IoItem::Loop { index, range, items } => {
                self.implied_loops(stmt, &[(*index, range)], &mut |this| {
                    items.iter().for_each(|item| this.io_item(stmt, item));
                })
            }
        }
    }

    /// Input may leave an item as it was, so it counts as read too.
    pub(super) fn receive(&mut self, place: &Place) {
        let target = self.locate(place);
        self.touch(&target, &place.ty, false, None);
        self.maybe(|this| this.store(&target, &place.ty, Value::Unknown));
    }
}
