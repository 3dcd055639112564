//! The planners of all ranks, run side by side against a model that tracks every byte.
//!
//! A byte's content is the number of the write that produced it. Each rank has its own copy at its own
//! addresses, and must find the serial program's content in every byte that it reads.

use fastrand::Rng;
use pcc_runtime::planner::{
    Access, Axis, AxisKind, Block, Memory, Message, Plan, Planner, Rank, Runner, Team, Work,
};
use std::collections::HashMap;
use std::rc::Rc;

const SIZE: i64 = 1200;
/// Objects 0 to 5 hold data. The last is a table of pointers to them.
const TABLE: usize = 6;
const ROWS: i64 = 8;
const POISON: u32 = u32::MAX;

/// An object and an offset.
type Byte = (usize, usize);

#[derive(Clone, Debug)]
struct Section {
    access: Access,
    element: i64,
    axes: Vec<Axis>,
}

#[derive(Clone, Debug)]
struct Group {
    object: usize,
    exact: bool,
    sections: Vec<Section>,
}

#[derive(Clone, Debug)]
struct Region {
    runner: Runner,
    iterations: Block,
    work: Work,
    template: (i64, i64),
    in_order: bool,
    groups: Vec<Group>,
}

fn random_axis(random: &mut Rng) -> Axis {
    let (lo, a) = (random.i64(-1..3), [0, 0, 1, 1, 1, -1, 2][random.usize(..7)]);
    let kind =
        [AxisKind::Divided, AxisKind::Wrapped].get(random.usize(..10)).copied().unwrap_or(AxisKind::Moving);
    let b = if random.u8(..8) == 0 { 1 - a } else { a };
    let stride = [0, 4, 4, 8, -8, 12, 100, 100, 104][random.usize(..9)];
    let width = if a == 0 { random.i64(-1..6) } else { random.i64(0..5) / 3 };
    Axis { kind, stride, a, lo, b, hi: lo + width, by: random.i64(2..9) }
}

fn random_region(random: &mut Rng, site: usize) -> Region {
    let runner = [Runner::Owner, Runner::Everyone, Runner::Root].get(random.usize(..10)).copied();
    let step = [1, 1, 1, 2, -1, -3][random.usize(..6)];
    let iterations =
        Block { first: if step > 0 { random.i64(0..3) } else { 11 }, step, trips: random.i64(1..12) };
    let mut groups = Vec::new();
    for _ in 0..random.usize(1..4) {
        let object = random.usize(..=TABLE);
        let section = |_| {
            let accesses = [Access::Reads, Access::Reads, Access::Writes, Access::Overwrites];
            let access =
                if runner == Some(Runner::Root) { Access::Reads } else { accesses[random.usize(..4)] };
            let mut axes: Vec<_> = (0..random.usize(1..4)).map(|_| random_axis(random)).collect();
            if object == TABLE {
                axes[0].stride = 8;
                axes.insert(1, Axis { kind: AxisKind::Follow, ..Axis::moving(0, 0, 0, 0, 0) });
            }
            Section { access, element: 4, axes }
        };
        let sections = (0..1 + usize::from(site.is_multiple_of(2))).map(section).collect();
        groups.push(Group { object, exact: random.u8(..4) == 0, sections });
    }
    Region {
        runner: runner.unwrap_or(Runner::Loop { site }),
        iterations: if runner.is_some() { Block::ONCE } else { iterations },
        work: if random.bool() {
            Work::Unknown
        } else {
            Work::Linear { first: random.i64(..).abs() % 9000, last: 9000 }
        },
        template: (random.i64(0..2), random.i64(-1..2)),
        in_order: runner.is_none() && random.u8(..4) == 0,
        groups,
    }
}

/// One rank's view: where its objects lie, and the rows of the table.
struct View<'a> {
    rank: Rank,
    rows: &'a [Option<usize>],
}

impl View<'_> {
    fn address(&self, object: usize) -> usize {
        0x1000 * (1 + (object * (self.rank % 6 + 1) + self.rank) % 7)
    }

    fn object(&self, address: usize) -> usize {
        (0..=TABLE).find(|&object| self.address(object) == address).unwrap()
    }
}

impl Memory for View<'_> {
    fn pointer(&self, address: usize) -> usize {
        self.rows[(address - self.address(TABLE)) / 8].map_or(0, |row| self.address(row))
    }
}

struct Job {
    planners: Vec<Planner>,
    rows: Vec<Option<usize>>,
    serial: Vec<Vec<u32>>,
    copies: Vec<Vec<Vec<u32>>>,
    writes: u32,
}

impl Job {
    fn new(ranks: usize) -> Self {
        let planner = |rank| {
            let mut planner = Planner::new(Team { rank, ranks, checking: true });
            for object in (0..=TABLE).map(|turn| (turn + rank) % (TABLE + 1)) {
                let size = if object == TABLE { 8 * ROWS } else { SIZE };
                planner.objects.add_heap(View { rank, rows: &[] }.address(object), size as usize);
            }
            planner
        };
        let serial = vec![vec![0; SIZE as usize]; TABLE];
        let rows = (0..ROWS as usize).map(|row| (row != 6).then_some(row % TABLE)).collect();
        Self {
            planners: (0..ranks).map(planner).collect(),
            rows,
            copies: vec![serial.clone(); ranks],
            serial,
            writes: 0,
        }
    }

    /// The bytes that iteration `i` touches, straight from the definition of the axes.
    fn bytes(&self, object: usize, section: &Section, i: i64) -> Vec<Byte> {
        let mut places = vec![(object, 0)];
        for axis in &section.axes {
            let (lo, hi) = (axis.a * i + axis.lo, axis.b * i + axis.hi);
            let subscripts: Vec<_> = match axis.kind {
                AxisKind::Moving => (lo..=hi).collect(),
                AxisKind::Divided => (lo / axis.by..=hi / axis.by).collect(),
                AxisKind::Wrapped => (lo..=hi).map(|subscript| subscript % axis.by).collect(),
                AxisKind::Follow => {
                    let row =
                        |&(_, offset): &(usize, i64)| *self.rows.get(usize::try_from(offset).ok()? / 8)?;
                    places = places.iter().filter_map(row).map(|row| (row, 0)).collect();
                    continue;
                }
            };
            places = places
                .iter()
                .flat_map(|&(o, at)| subscripts.iter().map(move |s| (o, at + s * axis.stride)))
                .collect();
        }
        let bytes = places
            .into_iter()
            .flat_map(|(object, at)| (at..at + section.element).map(move |at| (object, at)));
        bytes.filter(|(_, at)| (0..SIZE).contains(at)).map(|(object, at)| (object, at as usize)).collect()
    }

    fn touched(&self, region: &Region, block: Block, wanted: impl Fn(Access) -> bool) -> Vec<(usize, Byte)> {
        let mut touched = Vec::new();
        for (number, group) in region.groups.iter().enumerate() {
            for section in group.sections.iter().filter(|section| wanted(section.access)) {
                let bytes =
                    block.singles().flat_map(|single| self.bytes(group.object, section, single.first));
                touched.extend(bytes.map(|byte| (number, byte)));
            }
        }
        touched
    }

    fn plan(&mut self, rank: Rank, region: &Region) -> Rc<Plan> {
        let (planner, view) = (&mut self.planners[rank], View { rank, rows: &self.rows });
        let is_described = match region.runner {
            Runner::Loop { site } => planner.begin_loop(site, region.iterations, region.work),
            _ => planner.begin_code(),
        };
        let description = &mut planner.description;
        (description.template, description.in_order) = (Some(region.template), region.in_order);
        for group in &region.groups {
            description.add_group(view.address(group.object), 0, false);
            description.last_group().exact = group.exact;
            group.sections.iter().for_each(|s| description.add_section(s.access, Some(s.element), &s.axes));
        }
        is_described.then(|| planner.plan(region.runner, &view)).flatten().unwrap_or_default()
    }

    fn object(&self, rank: Rank, slot: usize) -> usize {
        View { rank, rows: &[] }.object(self.planners[rank].objects[slot].start)
    }

    fn listed(&self, rank: Rank, message: &Message) -> Vec<Byte> {
        let runs = message.pieces.iter().flat_map(|piece| piece.starts().map(move |start| (piece, start)));
        let bytes =
            runs.flat_map(|(piece, start)| (start..start + piece.length).map(|at| (piece.slot, at as usize)));
        bytes.map(|(slot, at)| (self.object(rank, slot), at)).collect()
    }

    /// Delivers messages, each of which its receiver must expect. Returns their bytes.
    fn deliver(&mut self, plans: &[Rc<Plan>], from: Rank, messages: &[Message]) -> i64 {
        let mut delivered = 0;
        for message in messages {
            let expected =
                plans[message.peer].receives.iter().find(|expected| expected.peer == from).unwrap();
            let bytes = self.listed(from, message);
            assert_eq!(bytes, self.listed(message.peer, expected));
            for &(object, at) in &bytes {
                assert_ne!(self.copies[from][object][at], POISON, "a rank sends what it does not hold");
                self.copies[message.peer][object][at] = self.copies[from][object][at];
            }
            delivered += bytes.len() as i64;
        }
        delivered
    }

    fn check_reads(&self, rank: Rank, region: &Region, block: Block) {
        for (_, (object, at)) in self.touched(region, block, |access| access == Access::Reads) {
            assert_eq!(self.copies[rank][object][at], self.serial[object][at], "rank {rank} in {region:#?}");
        }
    }

    fn write(&mut self, ranks: std::ops::Range<Rank>, region: &Region, block: Block) {
        self.writes += 1;
        let mut written = self.touched(region, block, |access| access == Access::Writes);
        written.retain(|(_, (_, at))| (at / 4 + self.writes as usize).is_multiple_of(2));
        written.extend(self.touched(region, block, |access| access == Access::Overwrites));
        for (_, (object, at)) in written {
            self.serial[object][at] = self.writes;
            self.copies[ranks.clone()].iter_mut().for_each(|copy| copy[object][at] = self.writes);
        }
    }

    fn check_independence(&self, region: &Region, blocks: &[(Rank, Block)]) {
        let mut writers = HashMap::<Byte, (Rank, Vec<usize>)>::new();
        for &(rank, block) in blocks {
            for (group, byte) in self.touched(region, block, |access| access != Access::Reads) {
                let (writer, groups) = writers.entry(byte).or_insert((rank, Vec::new()));
                assert_eq!(*writer, rank, "two ranks write one byte in {region:#?}");
                groups.push(group);
            }
        }
        for &(rank, block) in blocks {
            for (group, byte) in self.touched(region, block, |access| access == Access::Reads) {
                if let Some((_, groups)) = writers.get(&byte).filter(|(writer, _)| *writer != rank) {
                    assert!(
                        groups
                            .iter()
                            .all(|&writing| writing == group && region.groups[group].object != TABLE)
                    );
                }
            }
        }
    }

    /// Returns whether the region ran on more than one rank.
    fn run(&mut self, region: &Region) -> bool {
        let everyone = 0..self.planners.len();
        let plans: Vec<_> = everyone.clone().map(|rank| self.plan(rank, region)).collect();
        assert!(plans.iter().all(|plan| plan.order == plans[0].order && plan.traffic == plans[0].traffic));
        let mut delivered: i64 =
            everyone.clone().map(|rank| self.deliver(&plans, rank, &plans[rank].sends)).sum();
        let mut relays: Vec<_> = everyone.clone().filter(|&rank| !plans[rank].relays.is_empty()).collect();
        relays.sort_by_key(|&rank| !plans[rank].receives.is_empty());
        delivered +=
            relays.into_iter().map(|rank| self.deliver(&plans, rank, &plans[rank].relays)).sum::<i64>();

        let blocks: Vec<_> = plans[0].order.iter().map(|&rank| (rank, plans[rank].block.unwrap())).collect();
        if blocks.is_empty() {
            let readers = if region.runner == Runner::Root { 0..1 } else { everyone.clone() };
            readers.for_each(|rank| self.check_reads(rank, region, region.iterations));
            self.write(everyone.clone(), region, region.iterations);
        } else {
            assert!(blocks.iter().flat_map(|(_, block)| block.singles()).eq(region.iterations.singles()));
            if !region.in_order {
                self.check_independence(region, &blocks);
            }
        }
        for blocks in blocks.chunks(if region.in_order { 1 } else { usize::MAX }) {
            blocks.iter().for_each(|&(rank, block)| self.check_reads(rank, region, block));
            for &(rank, block) in blocks {
                self.write(rank..rank + 1, region, block);
                delivered += self.deliver(&plans, rank, &plans[rank].handovers);
            }
        }
        assert_eq!(delivered, plans[0].traffic.bytes);
        for rank in everyone {
            for (slot, run) in &plans[rank].lost {
                let object = self.object(rank, *slot);
                self.copies[rank][object][run.start as usize..run.end as usize].fill(POISON);
            }
        }
        blocks.len() > 1
    }
}

#[test]
fn every_rank_reads_what_the_serial_program_would() {
    let seeds = std::env::var("PCC_TEST_SEEDS").map_or(60, |seeds| seeds.parse().unwrap());
    let mut shared = 0;
    for seed in 0..seeds {
        let mut random = Rng::with_seed(seed);
        let mut job = Job::new(if seed % 30 == 29 { 70 } else { random.usize(2..8) });
        let regions: Vec<_> = (0..8).map(|site| random_region(&mut random, site)).collect();
        // Repeating the regions makes cached plans, and the choices that loops learn, take part.
        for round in 0..5 {
            shared += regions.iter().map(|region| u64::from(job.run(region))).sum::<u64>();
            if round == 3 {
                random.shuffle(&mut job.rows);
            }
        }
        let everything = Section { access: Access::Reads, element: SIZE, axes: Vec::new() };
        let groups =
            (0..TABLE).map(|object| Group { object, exact: false, sections: vec![everything.clone()] });
        let last = Region {
            runner: Runner::Everyone,
            iterations: Block::ONCE,
            in_order: false,
            ..regions[0].clone()
        };
        job.run(&Region { groups: groups.collect(), ..last });
        assert!(job.planners.iter().all(|planner| !planner.objects.any_distributed()));
    }
    assert!(shared > 5 * seeds, "only {shared} regions were divided");
}
