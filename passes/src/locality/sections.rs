//! Describes what a nest touches in one iteration of a partition that runs its tiles.
//!
//! The generated loops have bounds that no analysis could see through, so the sections come from the source: the box
//! that the whole nest touches, narrowed in each dimension that follows a statement's row or column.

use super::code::{arithmetic, int, minus, plus};
use super::nest::{Nest, Statement};
use crate::analysis::axes::{delinearize, route, row_lengths, view};
use crate::analysis::control::is_zero;
use crate::analysis::effects::{Access, FrameKind};
use crate::analysis::symbolic::Poly;
use crate::analysis::{Group, Role, by_array};
use crate::distribution::{Describer, ranges, stores_pointers};
use crate::make::{self, widened};
use itertools::{Itertools, iproduct};
use pcc_dialects::ir::*;
use std::rc::Rc;

/// The values that a coordinate has in iteration `i` of a partition.
pub struct Window {
    /// For each statement that has one.
    pub coordinates: Vec<Option<Poly>>,
    pub edges: [Edge; 2],
    /// How far below and above those the iteration also runs instances, whose writes are another's to keep.
    pub margins: [i64; 2],
}

/// A dimension whose subscripts are `sign * coordinate + offset`, plus 0 to `spread`.
struct Following<'w> {
    window: &'w Window,
    sign: i64,
    offset: Poly,
    spread: i64,
}

/// An access, with the number of its statement.
type Use = (usize, Access);

impl Nest<'_, '_> {
    /// The setup of the partition, with footprints of family 0. It fails unless the windows keep the writes of
    /// different iterations apart.
    pub fn setup(&self, windows: &[Window]) -> Option<Block> {
        let of_statement = |(number, statement): (usize, &Statement)| {
            let data = statement.accesses.iter().filter(|it| it.writes || !it.ty.is_pointer());
            data.map(|it| (number, self.in_loops(statement, it))).collect_vec()
        };
        let uses = self.statements.iter().enumerate().flat_map(of_statement).collect_vec();
        let accesses = uses.iter().map(|(_, it)| it.clone()).collect_vec();
        let (describer, at) = (Describer::new(self.an, self.proc, &accesses, None), self.root().location);
        let mut setup = vec![];
        for array in by_array(&accesses) {
            let lengths = row_lengths(&self.an.symbols, &array.iter().collect_vec());
            let split = |(number, access): &Use| {
                let is_flat = access.address.subscripts().count() == 1;
                let address = delinearize(&access.address, if is_flat { &lengths } else { &[] });
                (*number, Access { address, ..access.clone() })
            };
            let own = uses.iter().filter(|(_, it)| array.iter().any(|known| known.address == it.address));
            let own = own.map(split).collect_vec();
            let name = Group { accesses: array, role: Role::ReadOnly }.name(self.an);
            setup.push(DistOp::Footprint(self.footprint(&describer, &own, name, windows)?));
        }
        let tests = ranges::for_sections(&setup, at);
        Some(Block::of(tests.into_iter().chain(setup).map(|op| make::dist(op, at)).collect()))
    }

    /// An access as all instances of its statement make it.
    fn in_loops(&self, statement: &Statement, access: &Access) -> Access {
        let frames = statement.loops.iter().map(|it| &self.loops[*it]).map(|it| {
            let [first, last] = it.range.clone();
            Rc::new(FrameKind::Loop { index: self.indices[it.depth], first, last, step: Some(it.step) })
        });
        Access { context: frames.chain(access.context.iter().cloned()).collect(), ..access.clone() }
    }

    fn footprint(
        &self,
        describer: &Describer,
        uses: &[Use],
        name: Name,
        windows: &[Window],
    ) -> Option<Footprint> {
        let describe =
            |uses: &[&Use]| describer.footprint(&uses.iter().map(|(_, it)| it).collect_vec(), name);
        let (writes, reads): (Vec<&Use>, Vec<&Use>) = uses.iter().partition(|(_, it)| it.writes);
        let mut sections = vec![];
        if !reads.is_empty() {
            let dims = self.followings(&reads, windows);
            for whole in describe(&reads)?.sections {
                sections.push(narrowed(describer, &whole, &dims).unwrap_or(whole));
            }
        }
        if !writes.is_empty() {
            let dims = self.followings(&writes, windows);
            let is_apart = |it: &Following| it.spread == 0;
            let has_pointers = writes.iter().any(|(_, it)| stores_pointers(self.an, it));
            (dims.iter().flatten().any(is_apart) && !has_pointers).then_some(())?;
            for whole in describe(&writes)?.sections {
                sections.push(narrowed(describer, &Section { effect: Effect::Write, ..whole }, &dims)?);
            }
        }
        Some(Footprint { sections, ..describe(&uses.iter().collect_vec())? })
    }

    /// For each dimension, the window that all these accesses follow.
    fn followings<'w>(&self, uses: &[&Use], windows: &'w [Window]) -> Vec<Option<Following<'w>>> {
        let first = &uses[0].1.address;
        let is_alike =
            |(_, it): &&Use| route(&it.address).eq(route(first)) && view(&it.address).eq(view(first));
        let dims = if uses.iter().all(is_alike) { first.subscripts().count() } else { 0 };
        let following = |dim: usize, (window, sign): (&'w Window, i64)| {
            let offsets = uses.iter().map(|(number, access)| {
                let subscript = access.address.subscripts().nth(dim).filter(|it| it.span == 1)?;
                Some(&subscript.at - &(window.coordinates[*number].as_ref()? * sign))
            });
            let offsets: Vec<Poly> = offsets.collect::<Option<_>>()?;
            let gaps: Vec<i64> =
                offsets.iter().map(|it| (it - &offsets[0]).as_constant()).collect::<Option<_>>()?;
            let (least, greatest) = gaps.into_iter().minmax().into_option()?;
            let offset = Some(&offsets[0] + least).filter(|it| self.an.symbols.is_invariant(it))?;
            Some(Following { window, sign, offset, spread: greatest - least })
        };
        (0..dims).map(|dim| iproduct!(windows, [1, -1]).find_map(|it| following(dim, it))).collect()
    }
}

/// The part of the whole nest's section that one iteration touches.
fn narrowed(describer: &Describer, whole: &Section, dims: &[Option<Following>]) -> Option<Section> {
    let is_range = |axis: &&Axis| matches!(axis, Axis::Range { .. });
    (whole.bytes.is_some() && whole.axes.iter().filter(is_range).count() == dims.len()).then_some(())?;
    let (mut axes, mut dims) = (vec![], dims.iter());
    for axis in &whole.axes {
        let following = is_range(&axis).then(|| dims.next()?.as_ref()).flatten();
        let (Axis::Range { stride, lower, upper, fold: Fold::None, .. }, Some(following)) = (axis, following)
        else {
            axes.push(axis.clone());
            continue;
        };
        // A window may reach beyond the nest's own range, and so into the next row or another array.
        let [least, greatest] = [lower, upper].map(|it| widened(it.offset.clone()));
        let [lower, upper] = following.edges(describer, whole.effect, &least)?;
        let start = arithmetic(BinaryOp::Mul, least.clone(), widened(stride.clone()));
        axes.extend((!is_zero(&least)).then_some(Axis::Offset(start)));
        let fold = Fold::Clip(plus(minus(greatest, least), int(1)));
        axes.push(Axis::Range { stride: stride.clone(), lower, upper, fold, track: None });
    }
    Some(Section { axes, ..whole.clone() })
}

impl Following<'_> {
    /// Counted from `origin`.
    fn edges(&self, describer: &Describer, effect: Effect, origin: &Expr) -> Option<[Edge; 2]> {
        let Self { window, sign, offset, spread } = self;
        let [below, above] = if effect == Effect::Read { window.margins } else { [0, 0] };
        let offset = minus(widened(describer.unguarded(offset)?), origin.clone());
        let edge = |Edge { slope, offset: start }: &Edge, margin: i64| {
            let op = if *sign > 0 { BinaryOp::Add } else { BinaryOp::Sub };
            Edge {
                slope: sign * slope,
                offset: plus(arithmetic(op, offset.clone(), start.clone()), int(margin)),
            }
        };
        let [low, high] = &window.edges;
        Some(match sign {
            1 => [edge(low, -below), edge(high, above + spread)],
            _ => [edge(high, -above), edge(low, below + spread)],
        })
    }
}
