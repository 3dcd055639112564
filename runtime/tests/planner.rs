//! The planners of all ranks, run side by side against a model that tracks every byte.
//!
//! A byte's content is the number of the write that produced it. Each rank has its own copy at its own
//! addresses, and must find the serial program's content in every byte that it reads.

use fastrand::Rng;
use pcc_cost::{Machine, Share};
use pcc_runtime::planner::{
    Access, Axis, AxisKind, Block, Memory, Message, Plan, Planner, Rank, Runner, Team, Tile, Tiling, Work,
};
use std::collections::{HashMap, VecDeque};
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
    tiling: Tiling,
    cyclic: Option<i64>,
    /// The inner loops, each with its template.
    inner: Vec<(Block, i64, Share)>,
    groups: Vec<Group>,
}

fn random_axis(random: &mut Rng) -> Axis {
    let (lo, a) = (random.i64(-1..3), [0, 0, 1, 1, 1, -1, 2][random.usize(..7)]);
    let kind = [AxisKind::Divided, AxisKind::Wrapped, AxisKind::Clipped]
        .get(random.usize(..10))
        .copied()
        .unwrap_or(AxisKind::Moving);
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
    let tiling = [Tiling::Single, Tiling::Ordered, Tiling::AnyOrder, Tiling::AnyOrder][random.usize(..4)];
    let is_nest = tiling == Tiling::AnyOrder && matches!(runner, None | Some(Runner::Owner));
    let level = |template| {
        let share = [Share::Never, Share::IfCheaper, Share::Always][random.usize(..3)];
        (Block { first: 3, step: [1, -1][random.usize(..2)], trips: random.i64(1..6) }, template, share)
    };
    let inner: Vec<_> = [1, 2].into_iter().take(if is_nest { site % 3 } else { 0 }).map(level).collect();
    let mut groups = Vec::new();
    for _ in 0..random.usize(1..4) {
        let object = random.usize(..=TABLE);
        let section = |_| {
            let accesses = [Access::Reads, Access::Reads, Access::Writes, Access::Overwrites];
            let access =
                if runner == Some(Runner::Root) { Access::Reads } else { accesses[random.usize(..4)] };
            let mut axes: Vec<_> = (0..random.usize(1..4)).map(|_| random_axis(random)).collect();
            for (level, (block, ..)) in (1..).zip(&inner) {
                let (a, lo) = ([1_i64, 1, -1, 2][random.usize(..4)], random.i64(0..2));
                let hi = lo + a.abs() * block.trips - 1 + i64::from(access == Access::Reads && random.bool());
                let axis = Axis::moving([200, 20, 4][level as usize - random.usize(..2)], a, lo, 0, hi);
                axes.extend((random.u8(..8) > 0).then_some(Axis {
                    kind: AxisKind::Tracking,
                    by: level,
                    ..axis
                }));
            }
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
        tiling,
        cyclic: (random.u8(..3) == 0).then(|| random.i64(0..3)),
        inner,
        groups,
    }
}

/// The indices of one iteration of a nest.
type Point = [i64; 3];

fn points(Tile([outer, middle, inner]): Tile) -> impl Iterator<Item = Point> {
    let row = move |i: Block, j: Block| inner.singles().map(move |k| [i.first, j.first, k.first]);
    outer.singles().flat_map(move |i| middle.singles().flat_map(move |j| row(i, j)))
}

impl Region {
    fn whole(&self) -> Tile {
        (1..).zip(&self.inner).fold(Tile::ONCE.with(0, self.iterations), |tile, (at, it)| tile.with(at, it.0))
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
    /// What is on its way from one rank to another.
    in_flight: HashMap<(Rank, Rank), VecDeque<Parcel>>,
}

type Parcel = Vec<(Byte, u32)>;

impl Job {
    fn new(ranks: usize) -> Self {
        let planner = |rank| {
            // Tiles cost next to nothing here, so that small loops have them.
            let machine = Machine { division: 1, latency: 1000, jump: 1, copied_byte: 1, ..Machine::DEFAULT };
            let mut planner = Planner::new(Team { rank, ranks, checking: true, machine });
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
            in_flight: HashMap::new(),
        }
    }

    /// The bytes that one iteration touches, straight from the definition of the axes.
    fn bytes(&self, region: &Region, object: usize, section: &Section, point: Point) -> Vec<Byte> {
        let (mut places, i) = (vec![(object, 0)], point[0]);
        for axis in &section.axes {
            let (lo, hi) = (axis.a * i + axis.lo, axis.b * i + axis.hi);
            let subscripts: Vec<_> = match axis.kind {
                AxisKind::Moving => (lo..=hi).collect(),
                AxisKind::Divided => (lo / axis.by..=hi / axis.by).collect(),
                AxisKind::Wrapped => (lo..=hi).map(|subscript| subscript % axis.by).collect(),
                AxisKind::Clipped => (lo.max(0)..=hi.min(axis.by - 1)).collect(),
                AxisKind::Tracking => {
                    let (block, here) =
                        (region.inner[axis.by as usize - 1].0, axis.a * point[axis.by as usize]);
                    let ends = [block.first, block.last()].map(|index| axis.a * index);
                    (axis.lo + here - ends[0].min(ends[1])..=axis.hi + here - ends[0].max(ends[1])).collect()
                }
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

    fn touched(&self, region: &Region, block: Tile, wanted: impl Fn(Access) -> bool) -> Vec<(usize, Byte)> {
        let mut touched = Vec::new();
        for (number, group) in region.groups.iter().enumerate() {
            for section in group.sections.iter().filter(|section| wanted(section.access)) {
                let bytes = points(block).flat_map(|point| self.bytes(region, group.object, section, point));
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
        (description.in_order, description.tiling, description.overlaps) =
            (region.in_order, region.tiling, true);
        description.is_dealt = region.runner == Runner::Loop { site: 3 }
            && region.tiling == Tiling::AnyOrder
            && !region.in_order;
        let is_loop = matches!(region.runner, Runner::Loop { .. });
        description.last_level().template = is_loop.then_some(region.template);
        description.last_level().cyclic = region.cyclic;
        for &(iterations, template, share) in &region.inner {
            description.add_level(iterations);
            let level = description.last_level();
            (level.template, level.share) = ((!region.in_order).then_some((template, 0)), share);
        }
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

    /// Returns the bytes in the messages.
    fn send(&mut self, from: Rank, messages: &[Message]) -> i64 {
        let mut sent = 0;
        for message in messages {
            let with_content = |(object, at): Byte| ((object, at), self.copies[from][object][at]);
            let bytes: Vec<_> = self.listed(from, message).into_iter().map(with_content).collect();
            assert!(
                bytes.iter().all(|(_, content)| *content != POISON),
                "a rank sends what it does not hold"
            );
            sent += bytes.len() as i64;
            self.in_flight.entry((from, message.peer)).or_default().push_back(bytes);
        }
        sent
    }

    fn receive(&mut self, to: Rank, messages: &[Message]) {
        for message in messages {
            let bytes = self.in_flight.get_mut(&(message.peer, to)).and_then(VecDeque::pop_front).unwrap();
            assert!(bytes.iter().map(|(byte, _)| *byte).eq(self.listed(to, message)));
            bytes.into_iter().for_each(|((object, at), content)| self.copies[to][object][at] = content);
        }
    }

    /// Each rank in turn runs its tiles, with their messages. Returns the bytes that were handed over.
    fn run_in_turn(&mut self, region: &Region, plans: &[Rc<Plan>]) -> i64 {
        let mut order = plans[0].order.clone();
        order.dedup();
        let mut sent = 0;
        for rank in order {
            self.receive(rank, &plans[rank].receives);
            for step in &plans[rank].steps {
                self.receive(rank, &step.receives);
                self.check_reads(rank, region, step.tile);
                self.write(rank..rank + 1, region, step.tile);
                sent += self.send(rank, &step.handovers);
            }
        }
        plans.iter().enumerate().for_each(|(rank, plan)| self.receive(rank, &plan.returns));
        sent
    }

    /// Checks what each rank reads. Returns the bytes that were relayed.
    fn receive_and_read(&mut self, region: &Region, plans: &[Rc<Plan>]) -> i64 {
        let mut order: Vec<_> = (0..plans.len()).collect();
        order.sort_by_key(|&rank| !plans[rank].receives.is_empty());
        let mut sent = 0;
        for round in 0..plans[0].rounds.len() {
            for (rank, plan) in plans.iter().enumerate() {
                sent += self.send(rank, std::slice::from_ref(&plan.rounds[round].send));
            }
            for (rank, plan) in plans.iter().enumerate() {
                self.receive(rank, std::slice::from_ref(&plan.rounds[round].receive));
            }
        }
        for rank in order {
            let plan = &plans[rank];
            let (early, late) = plan.steps.split_at(plan.overlaps.into());
            early.iter().for_each(|step| self.check_reads(rank, region, step.tile));
            self.receive(rank, &plan.receives);
            sent += self.send(rank, &plan.relays);
            late.iter().for_each(|step| self.check_reads(rank, region, step.tile));
        }
        sent
    }

    /// Carries out the exchange after a dealt loop.
    fn share(&mut self, plans: &[&Plan]) {
        for (rank, plan) in plans.iter().enumerate() {
            self.send(rank, &plan.sends);
        }
        plans.iter().enumerate().for_each(|(rank, plan)| self.receive(rank, &plan.receives));
    }

    fn check_reads(&self, rank: Rank, region: &Region, block: Tile) {
        for (_, (object, at)) in self.touched(region, block, |access| access == Access::Reads) {
            assert_eq!(self.copies[rank][object][at], self.serial[object][at], "rank {rank} in {region:#?}");
        }
    }

    fn write(&mut self, ranks: std::ops::Range<Rank>, region: &Region, block: Tile) {
        self.writes += 1;
        let mut written = self.touched(region, block, |access| access == Access::Writes);
        written.retain(|(_, (_, at))| (at / 4 + self.writes as usize).is_multiple_of(2));
        written.extend(self.touched(region, block, |access| access == Access::Overwrites));
        for (_, (object, at)) in written {
            self.serial[object][at] = self.writes;
            self.copies[ranks.clone()].iter_mut().for_each(|copy| copy[object][at] = self.writes);
        }
    }

    fn check_independence(&self, region: &Region, blocks: &[(Rank, Tile)]) {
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

    /// Returns whether the region was shared, was cut along an inner loop, overlapped, and was tiled in a pipeline.
    fn run(&mut self, region: &Region) -> [bool; 4] {
        let everyone = 0..self.planners.len();
        let plans: Vec<_> = everyone.clone().map(|rank| self.plan(rank, region)).collect();
        assert!(plans.iter().all(|plan| plan.order == plans[0].order && plan.traffic == plans[0].traffic));
        let mut sent: i64 = everyone.clone().map(|rank| self.send(rank, &plans[rank].sends)).sum();
        let tiles_of = |rank: Rank| plans[rank].steps.iter().map(move |step| (rank, step.tile));
        let blocks: Vec<_> = everyone.clone().flat_map(tiles_of).collect();
        if region.in_order && !blocks.is_empty() {
            sent += self.run_in_turn(region, &plans);
        } else {
            sent += self.receive_and_read(region, &plans);
            self.check_independence(region, &blocks);
            blocks.iter().for_each(|&(rank, tile)| self.write(rank..rank + 1, region, tile));
        }
        if blocks.is_empty() {
            let readers = if region.runner == Runner::Root { 0..1 } else { everyone.clone() };
            readers.for_each(|rank| self.check_reads(rank, region, region.whole()));
            self.write(everyone.clone(), region, region.whole());
        } else {
            check_cover(region, &plans);
        }
        assert_eq!(sent, plans[0].traffic.bytes);
        self.share(&plans.iter().filter_map(|plan| plan.sharing.as_deref()).collect::<Vec<_>>());
        assert!(self.in_flight.values().all(VecDeque::is_empty));
        for rank in everyone {
            for (slot, run) in &plans[rank].lost {
                let object = self.object(rank, *slot);
                self.copies[rank][object][run.start as usize..run.end as usize].fill(POISON);
            }
        }
        [
            blocks.len() > 1,
            blocks.iter().any(|(_, tile)| tile.0[1..] != region.whole().0[1..]),
            plans.iter().any(|plan| plan.overlaps),
            plans.iter().flat_map(|plan| &plan.steps).any(|step| !step.receives.is_empty()),
        ]
    }
}

/// Each iteration runs once, and results come in iteration order unless any order will do.
fn check_cover(region: &Region, plans: &[Rc<Plan>]) {
    let mut steps: Vec<_> = plans.iter().flat_map(|plan| &plan.steps).collect();
    steps.sort_by_key(|step| step.position);
    let mut covered: Vec<_> = steps.iter().flat_map(|step| points(step.tile)).collect();
    let mut expected: Vec<_> = points(region.whole()).collect();
    if region.tiling == Tiling::AnyOrder {
        covered.sort_unstable();
        expected.sort_unstable();
    }
    assert_eq!(covered, expected);
}

#[test]
fn every_rank_reads_what_the_serial_program_would() {
    let seeds = std::env::var("PCC_TEST_SEEDS").map_or(60, |seeds| seeds.parse().unwrap());
    let mut counts = [0; 4];
    for seed in 0..seeds {
        let mut random = Rng::with_seed(seed);
        let mut job = Job::new(if seed % 30 == 29 { 70 } else { random.usize(2..8) });
        let regions: Vec<_> = (0..8).map(|site| random_region(&mut random, site)).collect();
        // Repeating the regions makes cached plans, and the choices that loops learn, take part.
        for round in 0..5 {
            // A wavefront that follows itself fetches ahead.
            for region in regions.iter().flat_map(|it| std::iter::repeat_n(it, 1 + usize::from(it.in_order)))
            {
                counts.iter_mut().zip(job.run(region)).for_each(|(count, was)| *count += u64::from(was));
            }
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
            inner: Vec::new(),
            ..regions[0].clone()
        };
        job.run(&Region { groups: groups.collect(), ..last });
        assert!(job.planners.iter().all(|planner| !planner.objects.any_distributed()));
    }
    assert!(counts[0] > 5 * seeds && !counts.contains(&0), "too few regions were divided: {counts:?}");
    println!("{counts:?}");
}
