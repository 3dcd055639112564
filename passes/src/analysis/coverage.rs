//! Whether a read only sees what the same region, or the same iteration, wrote before it.

use super::Analysis;
use super::axes::{delinearize, in_cells, needed_row_lengths, paired, route, view};
use super::constraints::{System, Twin};
use super::effects::{Access, Address, Frame, FrameKind, Subscript, shared_depth};
use super::symbolic::{Atom, Meaning, Monomial, Poly, Symbols};
use indexmap::IndexSet;
use itertools::Itertools;

/// The most writes that are tried against one read.
const MOST_WRITES: usize = 48;

/// Sizes from this on count as realistic, when judging whether a condition is worth testing.
const REALISTIC: i64 = 12;

/// A case that is described by polynomials which are all not negative.
pub type Case = Vec<Poly>;

/// For each of the accesses to one array, whether it reads a value from before the region.
/// The first `depth` frames stand for the region itself.
pub fn exposed(an: &Analysis, accesses: &[&Access], depth: usize) -> Vec<bool> {
    let cover = Cover::new(an, accesses, depth);
    (0..accesses.len())
        .map(|read| !accesses[read].writes && cover.gaps(read).is_none_or(|it| !it.is_empty()))
        .collect()
}

pub struct Cover<'a, 'p> {
    an: &'a Analysis<'p>,
    accesses: &'a [&'a Access],
    depth: usize,
    /// Each access's address, with a subscript for each row length.
    addresses: Vec<Address>,
}

impl<'a, 'p> Cover<'a, 'p> {
    pub fn new(an: &'a Analysis<'p>, accesses: &'a [&'a Access], depth: usize) -> Self {
        let lengths = needed_row_lengths(&an.symbols, accesses, None);
        Self {
            an,
            accesses,
            depth,
            addresses: accesses.iter().map(|it| delinearize(&it.address, &lengths)).collect(),
        }
    }

    /// The cases, by values at the start of the region, in which a read may not be covered: none if it always is.
    pub fn gaps(&self, position: usize) -> Option<Vec<Case>> {
        let gaps = self.gaps_by_subscripts(position);
        if gaps.as_ref().is_some_and(Vec::is_empty) {
            return gaps;
        }
        self.gaps_by_cells(position).filter(|cases| cases.is_empty() || gaps.is_none()).or(gaps)
    }

    /// For storage that is written under one shape or type and read under another.
    fn gaps_by_cells(&self, position: usize) -> Option<Vec<Case>> {
        let read = self.accesses[position];
        let differs = |it: &&Access| it.bytes != read.bytes || !view(&it.address).eq(view(&read.address));
        self.accesses.iter().filter(|it| it.writes).any(differs).then_some(())?;
        let unit = self.accesses.iter().filter_map(|it| it.bytes).min().filter(|it| *it > 0)? as i64;
        // An access that has no such form covers nothing.
        let convert =
            |it: &&Access| in_cells(it, unit).unwrap_or_else(|| Access { bytes: None, ..(*it).clone() });
        let cells = self.accesses.iter().map(convert).collect_vec();
        let accesses = &cells.iter().collect_vec();
        let addresses = cells.iter().map(|it| it.address.clone()).collect();
        Cover { an: self.an, accesses, depth: self.depth, addresses }.gaps_by_subscripts(position)
    }

    fn gaps_by_subscripts(&self, position: usize) -> Option<Vec<Case>> {
        let (symbols, read) = (&self.an.symbols, self.accesses[position]);
        read.bytes.and(read.address.place())?;
        let is_sure = |(_, write): &(usize, &&Access)| {
            write.writes
                && write.update.is_none()
                && write.bytes == read.bytes
                && route(&write.address).eq(route(&read.address))
        };
        let writes = self.accesses.iter().enumerate().filter(is_sure).collect_vec();
        writes.first()?;
        // A read of several neighbours is a read of any one of them.
        let mut domain = System::default();
        let mut target = self.addresses[position].clone();
        for subscript in target.subscripts_mut().filter(|it| it.span > 1) {
            let any = Poly::from(symbols.local(None, None));
            domain.order(&0.into(), &any, symbols);
            domain.order(&any, &(subscript.span - 1).into(), symbols);
            (subscript.at, subscript.span) = (&subscript.at + &any, 1);
        }
        for subscript in target.subscripts().filter(|it| !read.bounds(&it.at, symbols)) {
            if let Some([least, greatest]) = &subscript.limits {
                domain.order(least, &subscript.at, symbols);
                domain.order(&subscript.at, greatest, symbols);
            }
        }
        read.context.iter().for_each(|frame| domain.enter(frame, &mut Twin::identity(symbols)));
        domain.explain(symbols);

        let mut dims: IndexSet<Monomial> = domain.monomials().cloned().collect();
        let mut sources = vec![];
        for (order, write) in writes {
            let address = &self.addresses[order];
            // Most writes are to another fixed entry of a small block, which shows without pairing.
            let is_other_entry = |(written, read): (&Subscript, &Subscript)| {
                let entries = written.at.as_constant().zip(read.at.as_constant());
                written.stride == read.stride
                    && entries.is_some_and(|(written_at, read_at)| {
                        !(0..written.span).contains(&(read_at - written_at))
                    })
            };
            if address.subscripts().zip(target.subscripts()).any(is_other_entry) {
                continue;
            }
            let subscripts = paired([address, &target]);
            let is_far = |[written, read]: &[Subscript; 2]| {
                symbols.is_invariant(&read.at)
                    && (&read.at - &written.at)
                        .as_constant()
                        .is_some_and(|gap| !(0..written.span).contains(&gap))
            };
            if subscripts.iter().any(is_far) {
                continue;
            }
            let common = shared_depth(&write.context, &read.context);
            let earlier_trips = (self.depth..common)
                .filter(|level| matches!(*write.context[*level], FrameKind::Loop { step: Some(_), .. }));
            for same in earlier_trips.chain((order < position).then_some(common)) {
                sources.extend(self.source(write, &subscripts, same, same < common, &mut dims));
            }
        }
        sources.first()?;
        domain.uncovered(self.an, &sources.into_iter().rev().take(MOST_WRITES).collect_vec(), dims)
    }

    /// The instances of a read that `write` covers from within the same first `same` frames. With `looks_back`,
    /// it does so from an earlier trip of the next frame.
    fn source(
        &self,
        write: &Access,
        subscripts: &[[Subscript; 2]],
        same: usize,
        looks_back: bool,
        dims: &mut IndexSet<Monomial>,
    ) -> Option<System> {
        let symbols = &self.an.symbols;
        let (outer, own) = write.context.split_at(same);
        if own.iter().any(|frame| matches!(**frame, FrameKind::Maybe | FrameKind::Loop { step: None, .. })) {
            return None;
        }
        let [shared, indices] =
            [outer, own].map(|frames| frames.iter().filter_map(|frame| frame.index()).collect_vec());
        let is_shared = |atom: Atom| match *symbols.meaning(atom) {
            Meaning::Local { within, .. } => {
                !indices.contains(&atom) && within.is_none_or(|index| shared.contains(&index))
            }
            _ => true,
        };
        let (mut system, mut twin) = (System::default(), Twin::new(symbols, &is_shared));
        own.iter().for_each(|frame| system.enter(frame, &mut twin));
        if let (true, FrameKind::Loop { index, step: Some(step), .. }) =
            (looks_back, own.first().map_or(&FrameKind::Maybe, |it| it))
        {
            let gap = &Poly::from(*index) - &twin.of(&(*index).into());
            system.order(&1.into(), &(&gap * step.signum()), symbols);
        }
        for [written, read] in subscripts {
            let start = twin.of(&written.at);
            system.order(&start, &read.at, symbols);
            system.order(&read.at, &(&start + (written.span - 1)), symbols);
        }
        // To let a computed value take any value would count writes that never happen.
        let (own, common): (Vec<_>, Vec<_>) = system.monomials().cloned().partition(|it| twin.owns(it));
        own.iter().all(|monomial| twin.is_free(monomial, &indices)).then(|| {
            dims.extend(common);
            system
        })
    }

    /// Whether there are realistic sizes at which every loop runs and none of the cases arises.
    pub fn can_avoid(&self, cases: &[Case]) -> bool {
        let symbols = &self.an.symbols;
        let mut realistic = realistic_loops(symbols, self.accesses.iter().flat_map(|it| it.context.iter()));
        let as_system = |case: &Case| {
            let mut system = System::default();
            case.iter().for_each(|poly| system.order(&0.into(), poly, symbols));
            system
        };
        let cases = cases.iter().map(as_system).collect_vec();
        let dims: IndexSet<Monomial> =
            cases.iter().chain([&realistic]).flat_map(System::monomials).cloned().collect();
        dims.iter().for_each(|it| realistic.order(&REALISTIC.into(), &Poly::term(it.clone(), 1), symbols));
        let cases = cases.iter().map(|it| it.solutions(&dims)).collect_vec();
        self.an
            .isl
            .uncovered(&realistic.solutions(&dims), &cases, dims.len())
            .is_some_and(|left| !left.is_empty())
    }
}

/// States that each of the loops among these frames has a realistic number of trips.
pub fn realistic_loops<'a>(symbols: &Symbols, frames: impl Iterator<Item = &'a Frame>) -> System {
    let mut realistic = System::default();
    for frame in frames.unique_by(|frame| std::rc::Rc::as_ptr(frame)) {
        if let FrameKind::Loop { first, last, step: Some(step), .. } = &**frame {
            let span = &(last - first) * step.signum();
            if span.as_constant().is_none() && symbols.is_invariant(&span) {
                realistic.order(&REALISTIC.into(), &span, symbols);
            }
        }
    }
    realistic
}
