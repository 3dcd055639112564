//! Finds the loops of a nest that run along its lines, and how far each must reach beyond a block.

use crate::analysis::control::constant;
use crate::analysis::symbolic::Poly;
use crate::analysis::{Analysis, Role};
use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// The most cells that a block recomputes on one side.
const MOST_OVERLAP: i64 = 8;

pub struct Sweep<'p> {
    pub lines: Vec<Line<'p>>,
}

/// A loop along the line, or an assignment to one plane of it.
pub struct Line<'p> {
    pub stmt: &'p Stmt,
    pub ends: [Expr; 2],
    /// What is added to the two ends of a block.
    pub overlap: [i64; 2],
    pub on_plane: Shifts,
    /// Each element of a written array that it touches: the array, whether it is stored, and its offset.
    uses: Vec<(VarId, bool, i64)>,
}

/// The subscripts of an assignment to one plane, each as an array, a dimension and a distance from that plane.
#[derive(Default)]
pub struct Shifts(Vec<(VarId, usize, Expr, i64)>);

impl Shifts {
    /// Makes the subscripts count from a variable, so that they are seen to move with the block.
    pub fn apply(&self, stmt: &mut Stmt, plane: &Place) {
        stmt.parts_mut(&mut |part| self.shift(part, plane));
    }

    fn shift(&self, node: NodeMut, plane: &Place) {
        let NodeMut::Place(place) = node else { return node.parts(&mut |part| self.shift(part, plane)) };
        let array = place.variable();
        for (dim, subscript) in subscripts_mut(place).into_iter().enumerate() {
            let is_this =
                |it: &&(VarId, usize, Expr, i64)| Some(it.0) == array && it.1 == dim && it.2 == *subscript;
            if let Some((.., distance)) = self.0.iter().find(is_this) {
                *subscript = make::shifted(plane.clone().load(), *distance);
            }
        }
    }
}

/// A cheap first test: a loop of plain arithmetic, in which some body holds two loops with one index.
pub fn has_the_shape(stmt: &Stmt) -> bool {
    let StmtKind::For(outer) = &stmt.kind else { return false };
    let is_index = |it: &&Stmt| matches!(it.kind, StmtKind::For(_));
    let name = |it: &Stmt| if let StmtKind::For(it) = &it.kind { Some(it.index) } else { None };
    let (mut repeats, mut is_plain) = (false, outer.facts.advice.is_none());
    stmt.walk(&mut |inner| {
        let loops = inner.blocks().into_iter().flat_map(|it| &it.stmts).filter(is_index).collect_vec();
        let declares = |it: &&&Stmt| matches!(&it.kind, StmtKind::For(it) if it.declares);
        repeats |= !loops.iter().map(|it| name(it)).all_unique() || loops.iter().filter(declares).count() > 1;
        is_plain &= matches!(inner.kind, StmtKind::For(_) | StmtKind::If { .. } | StmtKind::Assign(_))
            || matches!(inner.kind, StmtKind::Declare(_) | StmtKind::Inert(_));
    });
    repeats && is_plain
}

/// An element that a statement reads or stores.
struct Use<'p> {
    array: VarId,
    stores: bool,
    /// From the outermost dimension inward.
    subscripts: Vec<&'p Expr>,
}

struct Finder<'a, 'p> {
    an: &'a Analysis<'p>,
    proc: &'p Proc,
    nest: &'p Stmt,
    /// The dimension in which each array runs along the line.
    along: Table<VarId, usize>,
    written: Vec<VarId>,
}

impl<'p> Sweep<'p> {
    pub fn of(an: &Analysis<'p>, proc: &'p Proc, nest: &'p Stmt) -> Option<Self> {
        let StmtKind::For(outer) = &nest.kind else { return None };
        let all = uses(an, nest)?;
        let written = all.iter().filter(|it| it.stores).map(|it| it.array).unique().collect_vec();
        let mut finder = Finder { an, proc, nest, along: Table::default(), written };
        for stored in all.iter().filter(|it| it.stores) {
            // The innermost dimension is never divided.
            let own = finder.dimension(stored, outer.index).filter(|dim| dim + 2 < stored.subscripts.len());
            finder.along.extend(own.map(|dim| (stored.array, dim + 1)));
        }
        let shared = finder.along.keys().copied().collect_vec();
        while finder.spread(&outer.body)? {}
        let is_buffer = |array: &&VarId| !shared.contains(array) && finder.along.contains_key(*array);
        let buffers = finder.written.iter().filter(is_buffer).copied().collect_vec();
        let objects = |array: VarId| an.points_to.reach(&an.points_to.var(array));
        let others = all.iter().map(|it| it.array).unique().collect_vec();
        let is_apart =
            |buffer: &VarId| others.iter().all(|it| it == buffer || !objects(*it).meets(&objects(*buffer)));
        (!buffers.is_empty() && buffers.iter().all(is_apart) && finder.is_plainly_parallel(nest))
            .then_some(())?;
        let mut lines = vec![];
        finder.collect(&outer.body, &mut lines)?;
        widen(&mut lines, &buffers)?;
        let is_in_place = |line: &Line| {
            let mut own = line.uses.iter().filter(|(array, ..)| shared.contains(array));
            own.all(|(.., offset)| *offset == 0 && line.overlap == [0, 0])
        };
        lines.iter().all(is_in_place).then_some(Self { lines })
    }

    /// The first and the last cell of all lines.
    pub fn hull(&self, an: &Analysis<'p>, proc: &'p Proc) -> Option<[Expr; 2]> {
        let [first, last] = [(0, BinaryOp::Min, 1), (1, BinaryOp::Max, -1)].map(|(end, op, sign)| {
            let all = self.lines.iter().map(|line| (an.value_of(proc, &line.ends[end]), &line.ends[end]));
            let all = all.unique_by(|it| it.0.clone()).collect_vec();
            let is_beaten = |own: &Poly| {
                all.iter().any(|(it, _)| (&(it - own) * sign).as_constant().is_some_and(|gap| gap < 0))
            };
            let extremes = all.iter().filter(|(value, _)| !is_beaten(value)).map(|(_, expr)| (*expr).clone());
            extremes.reduce(|left, right| Expr::binary(op, left, right))
        });
        Some([first?, last?])
    }
}

impl<'p> Finder<'_, 'p> {
    /// How far a subscript is from a value, if that is a constant.
    fn offset(&self, subscript: &Expr, from: &Expr) -> Option<i64> {
        (&self.an.value_of(self.proc, subscript) - &self.an.value_of(self.proc, from)).as_constant()
    }

    fn index(&self, index: VarId) -> Expr {
        Place::var(&self.an.program[index]).load()
    }

    fn dimension(&self, element: &Use, index: VarId) -> Option<usize> {
        element
            .subscripts
            .iter()
            .positions(|it| self.offset(it, &self.index(index)).is_some())
            .exactly_one()
            .ok()
    }

    fn is_line(&self, counted: &For, all: &[Use]) -> bool {
        all.iter().any(|it| {
            self.along.get(&it.array).is_some_and(|dim| self.dimension(it, counted.index) == Some(*dim))
        })
    }

    /// Learns the dimensions of the arrays that known lines walk, and says whether any was new.
    fn spread(&mut self, block: &'p Block) -> Option<bool> {
        let known = self.along.len();
        for stmt in &block.stmts {
            let StmtKind::For(counted) = &stmt.kind else { continue };
            let all = uses(self.an, stmt)?;
            if !self.is_line(counted, &all) {
                self.spread(&counted.body)?;
                continue;
            }
            for element in &all {
                if let Some(dim) = self.dimension(element, counted.index) {
                    self.along.entry(element.array).or_insert(dim);
                }
            }
        }
        Some(self.along.len() > known)
    }

    /// Whether a loop is parallel, and leaves nothing behind but array elements.
    fn is_plainly_parallel(&self, stmt: &'p Stmt) -> bool {
        let judgement = self.an.judge(self.proc, stmt);
        let is_plain = |group: &crate::analysis::Group| match group.role {
            Role::ReadOnly | Role::Independent { .. } => true,
            Role::Private { .. } => !self.an.outlives(self.proc, stmt, group),
            _ => false,
        };
        let body = judgement.body.filter(|_| judgement.verdict.class == LoopClass::Parallel);
        body.is_some_and(|body| {
            body.switches.is_empty() && body.exceptions().is_empty() && body.groups.iter().all(is_plain)
        })
    }

    fn collect(&self, block: &'p Block, lines: &mut Vec<Line<'p>>) -> Option<()> {
        for stmt in &block.stmts {
            let all = uses(self.an, stmt)?;
            let touches_written = |it: &Use| self.written.contains(&it.array);
            match &stmt.kind {
                StmtKind::For(counted) if self.is_line(counted, &all) => {
                    lines.push(self.looping(stmt, counted, &all)?)
                }
                StmtKind::For(counted) => {
                    let mut header = vec![];
                    stmt.parts(&mut |part| header.extend(uses_in(self.an, part, false)));
                    header
                        .iter()
                        .all(|it| it.as_ref().is_some_and(|it| !touches_written(it)))
                        .then_some(())?;
                    self.collect(&counted.body, lines)?
                }
                StmtKind::Assign(_) if all.iter().any(|it| it.stores) => {
                    lines.push(self.on_plane(stmt, &all)?)
                }
                // Every block repeats the rest, so it must not see what only one block computes.
                _ if all.iter().any(touches_written) => return None,
                _ => {}
            }
        }
        Some(())
    }

    fn looping(&self, stmt: &'p Stmt, counted: &'p For, all: &[Use]) -> Option<Line<'p>> {
        let last = match counted.test {
            LoopTest::Counted | LoopTest::Le => counted.limit.clone(),
            LoopTest::Lt => make::shifted(counted.limit.clone(), -1),
            _ => return None,
        };
        let is_read_later = || self.an.is_live_after(self.proc, stmt, &self.an.points_to.var(counted.index));
        let is_simple = constant(&counted.step) == Some(1) && counted.facts.advice.is_none();
        (is_simple && !is_read_later() && self.is_plainly_parallel(stmt)).then_some(())?;
        // An array that is written and not walked is private to one iteration, or the loop would be serial.
        let walked =
            all.iter().filter(|it| self.written.contains(&it.array) && self.along.contains_key(&it.array));
        self.line(stmt, [counted.first.clone(), last], &self.index(counted.index), walked)
    }

    fn on_plane(&self, stmt: &'p Stmt, all: &[Use]) -> Option<Line<'p>> {
        let plane = self.subscript(all.iter().find(|it| it.stores)?)?;
        let shift = |it: &Use| {
            let subscript = self.subscript(it)?;
            Some((it.array, self.along[&it.array], subscript.clone(), self.offset(subscript, plane)?))
        };
        let written = all.iter().filter(|it| self.written.contains(&it.array));
        let line = self.line(stmt, [plane.clone(), plane.clone()], plane, written)?;
        Some(Line { on_plane: Shifts(all.iter().filter_map(shift).collect()), ..line })
    }

    fn subscript<'e>(&self, element: &Use<'e>) -> Option<&'e Expr> {
        element.subscripts.get(*self.along.get(&element.array)?).copied()
    }

    fn line<'u>(
        &self,
        stmt: &'p Stmt,
        ends: [Expr; 2],
        position: &Expr,
        written: impl Iterator<Item = &'u Use<'u>>,
    ) -> Option<Line<'p>> {
        // The ends are evaluated once more, before the nest's inner loops.
        let is_fixed = |end: &Expr| {
            let is_risky = |node| match node {
                Node::Place(place) => place.as_var().is_none_or(|var| self.an.program[var].flags.optional),
                Node::Expr(expr) => matches!(expr.kind, ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, ..)),
            };
            end.ty == Type::I32
                && self.an.is_steady(end, &self.an.touches(self.nest))
                && !Node::Expr(end).any(&mut { is_risky })
        };
        (position.ty == Type::I32 && ends.iter().all(is_fixed)).then_some(())?;
        let uses = written.map(|it| Some((it.array, it.stores, self.offset(self.subscript(it)?, position)?)));
        Some(Line {
            stmt,
            ends,
            overlap: [0, 0],
            on_plane: Shifts::default(),
            uses: uses.collect::<Option<_>>()?,
        })
    }
}

/// Extends each line until it stores all that any other reads of a buffer.
fn widen(lines: &mut [Line], buffers: &[VarId]) -> Option<()> {
    loop {
        let reads = lines.iter().flat_map(|line| {
            let own = line.uses.iter().filter(|(array, stores, _)| !stores && buffers.contains(array));
            own.map(|(array, _, offset)| (*array, line.overlap.map(|end| end + offset)))
        });
        let (reads, mut has_grown) = (reads.collect_vec(), false);
        for Line { uses, overlap, .. } in lines.iter_mut() {
            for (stored, _, offset) in uses.iter().filter(|(_, stores, _)| *stores) {
                for (_, [first, last]) in reads.iter().filter(|(array, _)| array == stored) {
                    let wider = [overlap[0].min(first - offset), overlap[1].max(last - offset)];
                    has_grown |= std::mem::replace(overlap, wider) != wider;
                }
            }
        }
        lines.iter().flat_map(|it| it.overlap).all(|it| it.abs() <= MOST_OVERLAP).then_some(())?;
        if !has_grown {
            return Some(());
        }
    }
}

/// The elements that a statement uses, if it does nothing but arithmetic on numbers that it names.
fn uses<'p>(an: &Analysis, stmt: &'p Stmt) -> Option<Vec<Use<'p>>> {
    let mut all = vec![];
    stmt.walk(&mut |inner| {
        let target = if let StmtKind::Assign(it) = &inner.kind { Some(&it.target) } else { None };
        let is_update = matches!(&inner.kind, StmtKind::Assign(it) if it.op.is_some());
        all.extend((!an.calls.callees(inner).is_empty()).then_some(None));
        inner.parts(&mut |part| {
            let is_target =
                matches!(part, Node::Place(place) if target.is_some_and(|it| std::ptr::eq(it, place)));
            all.extend(uses_in(an, part, is_target));
            all.extend((is_target && is_update).then(|| uses_in(an, part, false)).into_iter().flatten());
        });
    });
    all.into_iter().collect()
}

fn uses_in<'p>(an: &Analysis, node: Node<'p>, stores: bool) -> Vec<Option<Use<'p>>> {
    let mut all = vec![];
    match node {
        Node::Place(place) if !place.ty.is_arithmetic() => all.push(None),
        Node::Place(place) if place.as_var().is_none() => {
            let subscripts = subscripts(place);
            all.extend(subscripts.iter().flatten().flat_map(|it| uses_in(an, Node::Expr(it), false)));
            all.push(place.variable().zip(subscripts).map(|(array, subscripts)| Use {
                array,
                stores,
                subscripts,
            }));
        }
        Node::Expr(Expr {
            kind: ExprKind::Assign { .. } | ExprKind::Opaque(_) | ExprKind::AddressOf(_),
            ..
        }) => all.push(None),
        Node::Expr(expr) if matches!(expr.kind, ExprKind::Call(_)) && an.routine(expr).is_none() => {
            all.push(None)
        }
        _ => node.parts(&mut |part| all.extend(uses_in(an, part, false))),
    }
    all
}

/// An element's subscripts from the outermost inward, unless a member lies on the way to it.
fn subscripts(place: &Place) -> Option<Vec<&Expr>> {
    let (outer, own): (_, Vec<&Expr>) = match &place.kind {
        PlaceKind::Var(_) => return Some(vec![]),
        PlaceKind::Index(array, all) => (
            &**array,
            all.iter()
                .rev()
                .map(|it| if let Subscript::At(index) = it { Some(index) } else { None })
                .collect::<Option<_>>()?,
        ),
        PlaceKind::Deref(pointer, index) => (pointer.as_load()?, index.iter().map(|it| &**it).collect()),
        _ => return None,
    };
    Some([subscripts(outer)?, own].concat())
}

fn subscripts_mut(place: &mut Place) -> Vec<&mut Expr> {
    let (mut outer, own): (_, Vec<&mut Expr>) = match &mut place.kind {
        PlaceKind::Index(array, all) => {
            let single = |it| if let &mut Subscript::At(ref mut index) = it { Some(index) } else { None };
            (subscripts_mut(array), all.iter_mut().rev().filter_map(single).collect())
        }
        PlaceKind::Deref(pointer, index) => {
            let ExprKind::Load(table) = &mut pointer.kind else { return vec![] };
            (subscripts_mut(table), index.iter_mut().map(|it| &mut **it).collect())
        }
        _ => return vec![],
    };
    outer.extend(own);
    outer
}
