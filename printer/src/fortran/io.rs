//! Spells Fortran's input and output statements.

use super::expr::Speller;
use crate::syntax::{Spelling, list};
use pcc_dialects::ir::*;

impl Speller<'_> {
    pub(super) fn io(&self, io: &Io) -> Spelling {
        let items = self.io_items(&io.items)?;
        let before_items = |separator| if items.is_empty() { "" } else { separator };
        if let (IoVerb::Write, Some(Specifier::Star), Some(format), 2) =
            (io.verb, io.specifier("unit"), io.specifier("fmt"), io.specifiers.len())
        {
            return Ok(text!["print ", self.specifier(format)?, before_items(", "), items]);
        }
        // The unit, and after it the format, go first and need no keyword.
        let positional: Vec<_> =
            ["unit", "fmt"].into_iter().map_while(|it| Some((it, io.specifier(it)?))).collect();
        let named =
            io.specifiers.iter().filter(|(keyword, _)| positional.iter().all(|(it, _)| keyword != it));
        let named = named.map(|(keyword, value)| Ok(text![keyword, "=", self.specifier(value)?]));
        let specifiers = list(positional.iter().map(|(_, value)| self.specifier(value)).chain(named))?;
        Ok(text![io.verb.to_string(), " (", specifiers, ")", before_items(" "), items])
    }

    fn specifier(&self, specifier: &Specifier) -> Spelling {
        match specifier {
            Specifier::Star => Ok(text!["*"]),
            Specifier::In(value) => self.full(value),
            Specifier::Out(place) => self.place(place),
            Specifier::Format(name) | Specifier::Jump(name) | Specifier::Namelist(name, _) => Ok(text![name]),
        }
    }

    fn io_items(&self, items: &[IoItem]) -> Spelling {
        list(items.iter().map(|item| match item {
            IoItem::Single(operand) => self.actual(operand),
            IoItem::Loop { index, range, items } => Ok(text![
                "(",
                self.io_items(items)?,
                ", ",
                self.0.var(*index)?,
                " = ",
                self.range(range.each_ref(), ", ")?,
                ")"
            ]),
        }))
    }
}
