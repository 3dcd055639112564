//! Random directives, and operations of the `craft` dialect.

use super::Random;
use pcc_dialects::ir::*;

impl Random {
    pub fn craft(&mut self) -> CraftOp {
        let notation = self.pick(&[Notation::Craft, Notation::Hpf]);
        match self.rng.u8(..6) {
            0 => CraftOp::Shared { notation, layouts: self.some(Self::layout) },
            1 => CraftOp::DoShared {
                notation,
                indices: self.some(Self::var),
                on: self.maybe(Self::place),
                private: self.some(Self::var),
                reductions: self.some(Self::var),
            },
            2 => CraftOp::Master { copied: self.some(Self::var), body: self.block() },
            3 => CraftOp::Critical(self.block()),
            4 => CraftOp::Replaced(self.block()),
            _ => CraftOp::Barrier,
        }
    }

    pub fn directives(&mut self) -> Directives {
        let line =
            |r: &mut Self| DirectiveLine { family: r.string(), text: r.string(), ..Default::default() };
        Directives { lines: self.some(line), layouts: self.some(Self::layout), ..Directives::default() }
    }

    pub fn advice(&mut self) -> Advice {
        Advice {
            independent: self.maybe(|r| if r.flag() { Arrays::All } else { Arrays::Only(r.some(Self::var)) }),
            reductions: self.some(|r| (r.var(), r.maybe(|_| Combiner::Max))),
            divide: self.maybe(Self::flag),
            offset: self.maybe(Self::number),
            ..Advice::default()
        }
    }

    fn layout(&mut self) -> Layout {
        Layout {
            array: self.var(),
            dims: self.some(|r| r.pick(&[Spread::Whole, Spread::Block, Spread::Cyclic(2)])),
            offsets: self.some(Self::number),
            weights: self.some(|r| r.rng.u32(..4)),
        }
    }
}
