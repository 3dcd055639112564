//! Makes one partition of neighbouring ones, and [fuses](crate::fusion) their loops within each rank's block.
//!
//! All halos travel first, and deeper than before. A rank then computes for itself the few planes of earlier sweeps
//! that it would have fetched between them. It reads its own copies of the halos, so what its neighbours overwrite
//! meanwhile is of no concern.
//!
//! ```text
//! partition i: u(i) = f(r(i))            if (the ranks hold long slabs)
//! partition i: r(i) = u(i-1)      =>       partition, reading r(i-1..i): u on lo-1..hi, fused with r on lo..hi
//!                                        else the partitions as they were
//! ```

use super::LOCALITY;
use crate::distribution::{as_dist, as_footprint, as_mpi, as_partition, everywhere, in_slabs};
use crate::edits::Edits;
use crate::fusion::{Chain, Fused, copied, fuse_all, is_plain_reduction};
use crate::locality::code::{Code, arithmetic, int, minus, plus};
use crate::threads::only_loop;
use crate::{Options, Pass, PassOption, make};
use BinaryOp::{Div, Le, Max};
use itertools::Itertools;
use pcc_dialects::ir::*;

const THREADS: PassOption = PassOption {
    name: "threads",
    summary: "whether threads will share each rank's loops, which are then left for `fuse-sweeps` to fuse",
    values: &["no", "yes"],
};

pub const PASS: Pass = Pass {
    name: "join-partitions",
    summary: "Joins neighbouring partitions behind one deeper halo, fuses their loops and contracts their temporaries.",
    options: &[LOCALITY, THREADS],
    run,
};

/// A block has at least this many planes for each that it computes again.
const PLANES_A_RECOMPUTED: i64 = 16;

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    let (is_forced, has_threads) = (options.get(&LOCALITY) == "always", options.get(&THREADS) == "yes");
    // An operation goes with about a byte of memory.
    let least_work = 2 * crate::machine::of(program)?.cache_2;
    fuse_all(program, is_forced, partitioned_loop, &|chain, edits| {
        join(chain, least_work, has_threads, edits)
    })
}

fn partitioned_loop(stmt: &Stmt) -> Option<&Stmt> {
    let partition = as_partition(stmt).filter(|it| it.order == Order::Concurrent && it.bounds.is_none())?;
    let is_described = |it: &Stmt| match as_dist(it) {
        Some(DistOp::Footprint(it)) => it.sections.iter().all(|it| it.effect != Effect::Leave),
        _ => matches!(as_mpi(it), Some(MpiOp::Direct(_))),
    };
    let is_reduction =
        |it: &Stmt| matches!(as_mpi(it), Some(MpiOp::Allreduce { op, .. }) if is_plain_reduction(*op));
    let is_plain =
        partition.setup.stmts.iter().all(is_described) && partition.results.stmts.iter().all(is_reduction);
    only_loop(&partition.body).filter(|_| is_plain && !partition.keeps_index)
}

/// Where a sweep runs, relative to the joined partition's block.
#[derive(Clone, Copy)]
struct Reach {
    /// What it adds to an index of the block, for the iterations that the rank is responsible for.
    shift: i64,
    /// What it adds to the block's first and last index, for all that it runs.
    ends: [i64; 2],
}

impl Reach {
    fn recomputed(&self) -> i64 {
        self.ends[1] - self.ends[0]
    }
}

fn join(chain: &Chain, least_work: i64, has_threads: bool, edits: &mut Edits) -> Option<Fused> {
    let parts: Vec<_> =
        chain.sweeps.iter().map(|it| as_partition(it.member.division)).collect::<Option<_>>()?;
    let (template, offset) = parts[0].on?;
    let cutting = chain.an.program.templates.get(&template)?.cutting;
    let reaches = reaches(chain, &parts).filter(|_| cutting.cyclic.is_none() && !cutting.forced)?;
    let shifts = reaches.iter().map(|it| it.shift).collect_vec();
    let footprints = footprints(chain, &parts, &reaches)?;

    let at = chain.sweeps[0].member.stmt.location;
    let [cell, lo, hi] =
        ["cell", "slab_first", "slab_last"].map(|it| edits.variable(chain.proc, it, &Type::I64));
    let span = |(sweep, Reach { ends, .. }): (usize, &Reach)| {
        chain.clipped(sweep, [plus(lo.clone().load(), int(ends[0])), plus(hi.clone().load(), int(ends[1]))])
    };
    let spans = reaches.iter().enumerate().map(span).collect();
    let loops = chain.sweeps.iter().map(|it| copied(it.member.stmt.clone())).collect();
    let mut code = Code::new(edits, chain.proc, at);
    let (sweeps, summary) = if has_threads {
        chain.in_turn(&mut code, loops, spans)
    } else {
        chain.in_strips(&mut code, loops, spans)
    };
    let has_planes = make::test(Le, lo.clone().load(), hi.clone().load());
    let body = vec![make::branch(has_planes, vec![code.close(vec![], sweeps)], vec![], at)];
    let [first, last] = chain.hull(&shifts);
    let mut cells = make::implied_loop(cell.as_var()?, [first.clone(), last.clone(), int(1)], body, at);
    cells.loop_facts_mut()?.joins = true;

    let partition = Partition {
        order: Order::Concurrent,
        on: Some((template, offset)),
        work: parts.iter().all(|it| it.work.is_some()).then(|| [chain.work.clone(), chain.work.clone()]),
        setup: Block::of(footprints.into_iter().map(|it| make::dist(DistOp::Footprint(it), at)).collect()),
        body: Block::of(vec![cells]),
        results: Block::of(parts.iter().flat_map(|it| it.results.stmts.clone()).collect()),
        keeps_index: false,
        tiling: None,
        bounds: Some([lo.as_var()?, hi.as_var()?]),
    };
    let outgrowing = arithmetic(Div, int(least_work), arithmetic(Max, chain.work.clone(), int(1)));
    let recomputed = reaches.iter().map(Reach::recomputed).max()?;
    let least_planes = arithmetic(Max, outgrowing, int((PLANES_A_RECOMPUTED * recomputed).max(2)));
    let pays = in_slabs(chain.an.program, template, plus(minus(last, first), int(1)), least_planes)?;
    let pays = if chain.is_forced { make::always() } else { pays };
    let conditions = [pays].into_iter().chain(everywhere(chain.tests.clone())).collect();
    Some(Fused {
        conditions,
        code: make::dist(DistOp::Partition(partition), at),
        has_originals: false,
        summary,
    })
}

/// `None` unless one rank makes all writes to a plane, and no sweep with results is computed twice.
fn reaches(chain: &Chain, parts: &[&Partition]) -> Option<Vec<Reach>> {
    let (template, offset) = parts[0].on?;
    let reach = |part: &&Partition| {
        let shift = offset.checked_sub(part.on.filter(|it| it.0 == template)?.1)?;
        Some(Reach { shift, ends: [shift; 2] })
    };
    let mut all: Vec<Reach> = parts.iter().map(reach).collect::<Option<_>>()?;
    for link in chain.links.iter().rev().filter(|it| it.is_flow) {
        let ([first, last], own) = (all[link.later].ends, &mut all[link.earlier].ends);
        *own = [own[0].min(first - link.distances[1]), own[1].max(last - link.distances[0])];
    }
    let has_one_owner = chain.arrays.iter().all(|array| {
        array.planes.iter().filter(|it| it.writes).map(|it| it.offsets[0] + all[it.sweep].shift).all_equal()
    });
    let counts_once =
        all.iter().zip(parts).all(|(it, part)| it.recomputed() == 0 || part.results.stmts.is_empty());
    (has_one_owner && counts_once).then_some(all)
}

/// Whether a sweep has an iteration for each of the joined partition's.
fn is_whole(chain: &Chain, reaches: &[Reach], sweep: usize) -> bool {
    let range = |sweep: usize| chain.sweeps[sweep].range.each_ref().map(|it| it + -reaches[sweep].shift);
    let [first, last] = range(sweep);
    let mut margins = (0..reaches.len()).map(range).flat_map(|[from, to]| [&from - &first, &last - &to]);
    margins.all(|it| it.as_constant() >= Some(0))
}

/// One footprint for each array.
fn footprints(chain: &Chain, parts: &[&Partition], reaches: &[Reach]) -> Option<Vec<Footprint>> {
    let mut all: Vec<Footprint> = vec![];
    for (sweep, (part, reach)) in parts.iter().zip(reaches).enumerate() {
        let is_whole = is_whole(chain, reaches, sweep);
        for footprint in part.setup.stmts.iter().filter_map(as_footprint) {
            let mut sections = vec![];
            for section in &footprint.sections {
                let is_read = section.effect == Effect::Read
                    || section.effect == Effect::Write && reach.recomputed() > 0;
                sections.extend(is_read.then(|| moved(section, Effect::Read, reach.ends)));
                let effect = if is_whole { section.effect } else { Effect::Write };
                sections.extend(
                    (section.effect != Effect::Read).then(|| moved(section, effect, [reach.shift; 2])),
                );
            }
            match all.iter_mut().find(|it| it.base == footprint.base) {
                Some(known) if known.guard != footprint.guard => return None,
                Some(known) => {
                    known.sections.extend(sections);
                    known.exact |= footprint.exact;
                    known.family = known.family.max(footprint.family);
                }
                // The chain's tests take the place of the runtime's.
                None => {
                    all.push(Footprint { sections, unproved: false, transfers: vec![], ..footprint.clone() })
                }
            }
        }
    }
    for footprint in &mut all {
        // What a rank computes for itself need not be fetched.
        let is_this = |base: &Place| make::address(base.clone(), chain.proc.language) == footprint.base;
        let mut arrays = chain.arrays.iter().filter(|it| it.accesses[0].address.place().is_some_and(is_this));
        let is_only_one = chain.sweeps.iter().flat_map(|it| &it.shared).all(|access| {
            let is_other = access.ty.is_arithmetic() && access.address.place().is_some_and(is_this);
            !is_other || arrays.clone().any(|it| it.accesses.iter().any(|it| it.address == access.address))
        });
        let is_covered = arrays.clone().next().is_some() && is_only_one && arrays.all(|it| chain.covers(it));
        let sections = std::mem::take(&mut footprint.sections).into_iter().unique();
        footprint.sections = sections.filter(|it| !is_covered || it.effect != Effect::Read).collect();
    }
    Some(all)
}

/// What a section covers over all iterations from `i + ends[0]` to `i + ends[1]`, as a section of iteration `i`.
fn moved(section: &Section, effect: Effect, ends: [i64; 2]) -> Section {
    let mut section = Section { effect, ..section.clone() };
    for axis in &mut section.axes {
        if let Axis::Range { lower, upper, track, .. } = axis {
            let [first, last] = ends.map(|it| it * lower.slope);
            lower.offset = plus(lower.offset.clone(), int(first.min(last)));
            let [first, last] = ends.map(|it| it * upper.slope);
            upper.offset = plus(upper.offset.clone(), int(first.max(last)));
            *track = None;
        }
    }
    section
}
