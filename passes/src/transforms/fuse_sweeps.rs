//! Fuses neighbouring loops that threads share, by shifting and peeling.
//!
//! Each thread runs the [fused](crate::fusion) sweeps on its block of planes. It leaves out the planes of later
//! sweeps that depend on a neighbour's block, and runs those after a barrier.
//!
//! ```text
//! share k: t(k) = u(k-1) + u(k+1)        share block: t on lo..hi, fused with u on lo+1..hi-1
//! barrier                          =>    barrier
//! share k: u(k) = t(k)                   share block: u on lo, and on hi
//! ```
//!
//! A team of one has one block and no edges, so it keeps the order within each sweep.

use super::{FP_MODEL, LOCALITY};
use crate::edits::Edits;
use crate::fusion::{Chain, Fused, Span, copied, fuse_all, is_plain_reduction, narrowed};
use crate::locality::code::{Code, arithmetic, int, minus, plus};
use crate::threads::overlap::compares_rows;
use crate::threads::{as_construct, barrier, list, only_loop, team_size};
use crate::{Options, Pass, make};
use BinaryOp::{Div, Max, Min, Mul};
use itertools::Itertools;
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "fuse-sweeps",
    summary: "Fuses neighbouring shared loops within each thread's block, and contracts their temporary arrays.",
    options: &[LOCALITY, FP_MODEL],
    run,
};

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    let (is_forced, is_strict) = (options.get(&LOCALITY) == "always", options.get(&FP_MODEL) == "strict");
    fuse_all(program, is_forced, shared_loop, &|chain, edits| fuse(chain, is_strict, edits))
}

/// The team and the shared loop, if a statement is a team that does nothing else.
fn team_and_share(stmt: &Stmt) -> Option<[&OmpOp; 2]> {
    let team = as_construct(stmt, Construct::Parallel)?;
    let [shared, _] = &team.body.stmts[..] else { return None };
    Some([team, as_construct(shared, Construct::Share)?])
}

fn shared_loop(stmt: &Stmt) -> Option<&Stmt> {
    let [team, share] = team_and_share(stmt)?;
    let is_plain = |clause: &Clause| match clause {
        Clause::Combine { op, step: None, .. } | Clause::Reduction(op, _) => is_plain_reduction(*op),
        Clause::Data(sharing, _) => matches!(sharing, Sharing::Private | Sharing::Firstprivate),
        _ => matches!(clause, Clause::DefaultNone | Clause::If(_) | Clause::Worth(_)),
    };
    only_loop(&share.body).filter(|_| team.clauses.iter().chain(&share.clauses).all(is_plain))
}

fn fuse(chain: &Chain, is_strict: bool, edits: &mut Edits) -> Option<Fused> {
    let parts: Vec<_> =
        chain.sweeps.iter().map(|it| team_and_share(it.member.division)).collect::<Option<_>>()?;
    let (margins, at) = (margins(chain), chain.sweeps[0].member.stmt.location);
    let peeled = (0..parts.len()).filter(|it| margins[*it] != [0, 0]).collect_vec();
    // Which of two zeros is the greater depends on their order.
    let keeps_order =
        |it: &Clause| is_strict && matches!(it, Clause::Combine { place, .. } if place.ty.is_floating());
    let is_reordered = peeled.iter().any(|it| {
        parts[*it][1].clauses.iter().any(keeps_order)
            || !chain.an.reached_ties(chain.sweeps[*it].member.stmt).is_empty()
    });
    (!is_reordered).then_some(())?;
    let team = team_clauses(chain, &parts.iter().map(|[team, _]| *team).collect_vec())?;

    let block = edits.variable(chain.proc, "block", &Type::I32);
    let mut code = Code::new(edits, chain.proc, at);
    let mut stmts = vec![];
    let share = |sweeps: &[usize], body: Stmt| {
        let mut clauses = vec![];
        for sweep in sweeps {
            let counted = chain.sweeps[*sweep].counted;
            list(&mut clauses, Sharing::Private, (!counted.declares).then_some(counted.index));
            parts[*sweep][1].clauses.iter().for_each(|it| add_clause(&mut clauses, it));
        }
        let range = [int(0), minus(team_size(), int(1)), int(1)];
        let blocks = make::implied_loop(block.as_var().expect("it is a variable"), range, vec![body], at);
        [make::omp(Construct::Share, clauses, vec![blocks], at), barrier(at)]
    };

    let mut cut = Cut::new(chain, &mut code, &block);
    let inside =
        |(sweep, margins): (usize, &[i64; 2])| chain.clipped(sweep, cut.inside(&mut code, sweep, *margins));
    let spans = margins.iter().enumerate().map(inside).collect();
    let loops = chain.sweeps.iter().map(|it| it.member.stmt.clone()).collect();
    let (strips, summary) = chain.in_strips(&mut code, loops, spans);
    let body = [cut.stmts, strips].concat();
    stmts.extend(share(&(0..parts.len()).collect_vec(), code.close(vec![], body)));
    for sweep in peeled {
        let body = Cut::new(chain, &mut code, &block).edges(chain, &mut code, sweep, margins[sweep]);
        stmts.extend(share(&[sweep], code.close(vec![], body)));
    }
    let code = make::omp(Construct::Parallel, team, stmts, at);
    Some(Fused { conditions: chain.tests.clone(), code, has_originals: true, summary })
}

/// For each sweep, the iterations at the start and at the end of a block that must wait for other blocks.
fn margins(chain: &Chain) -> Vec<[i64; 2]> {
    let mut all = vec![[0, 0]; chain.sweeps.len()];
    for link in &chain.links {
        let ([start, end], [own_start, own_end]) = (all[link.earlier], all[link.later]);
        all[link.later] = [own_start.max(start + link.distances[1]), own_end.max(end - link.distances[0])];
    }
    all
}

/// The clauses of one team that does the work of all these.
fn team_clauses(chain: &Chain, teams: &[&OmpOp]) -> Option<Vec<Clause>> {
    let (mut clauses, mut worth) = (vec![], vec![]);
    let has_compared_rows = chain.tests.iter().any(compares_rows);
    for clause in teams.iter().flat_map(|it| &it.clauses) {
        match clause {
            Clause::If(test) | Clause::Worth(test) if !chain.keeps(test) => return None,
            Clause::If(test) if chain.tests.contains(test) || has_compared_rows && compares_rows(test) => {}
            Clause::Worth(test) => worth.push(test.clone()),
            other => add_clause(&mut clauses, other),
        }
    }
    let is_always_worth = worth.len() < teams.len();
    clauses.extend(
        make::joined(BinaryOp::Or, worth.into_iter().unique())
            .filter(|_| !is_always_worth)
            .map(Clause::Worth),
    );
    Some(clauses)
}

fn add_clause(clauses: &mut Vec<Clause>, clause: &Clause) {
    match clause {
        Clause::Data(sharing, vars) => list(clauses, *sharing, vars.iter().copied()),
        other => clauses.extend((!clauses.contains(other)).then(|| other.clone())),
    }
}

/// One thread's block of the iterations that any sweep has.
struct Cut {
    ends: Span,
    /// How many blocks lie beyond each end.
    beyond: [Expr; 2],
    /// What works out the variables.
    stmts: Vec<Stmt>,
}

impl Cut {
    fn new(chain: &Chain, code: &mut Code, block: &Place) -> Self {
        let [blocks, start, count, lo, hi] =
            ["blocks", "start", "count", "lo", "hi"].map(|it| code.counter(it));
        let [first, last] = chain.hull(&vec![0; chain.sweeps.len()]);
        let block = block.clone().load();
        let edge = |beyond: i64| {
            let passed = arithmetic(Mul, count.clone().load(), plus(block.clone(), int(beyond)));
            plus(start.clone().load(), arithmetic(Div, passed, blocks.clone().load()))
        };
        let stmts = vec![
            code.set(&blocks, team_size()),
            code.set(&start, first),
            code.set(&count, plus(minus(last, start.clone().load()), int(1))),
            code.set(&lo, edge(0)),
            code.set(&hi, minus(edge(1), int(1))),
        ];
        let later = minus(minus(blocks.load(), block.clone()), int(1));
        Self { ends: [lo.load(), hi.load()], beyond: [block, later], stmts }
    }

    /// The block less these margins, at the ends where it has a neighbour.
    fn inside(&mut self, code: &mut Code, sweep: usize, margins: [i64; 2]) -> Span {
        [(0, "lo", 1), (1, "hi", -1)].map(|(end, name, inwards)| {
            if margins[end] == 0 {
                return self.ends[end].clone();
            }
            let inner = code.counter(&format!("{name}{}", sweep + 1));
            let has_neighbour = make::test(BinaryOp::Gt, self.beyond[end].clone(), int(0));
            let moved = code.set(&inner, plus(self.ends[end].clone(), int(inwards * margins[end])));
            self.stmts.push(make::branch(
                has_neighbour,
                vec![moved],
                vec![code.set(&inner, self.ends[end].clone())],
                code.at,
            ));
            inner.load()
        })
    }

    /// Runs a sweep on all of the block but its inside.
    fn edges(mut self, chain: &Chain, code: &mut Code, sweep: usize, margins: [i64; 2]) -> Vec<Stmt> {
        let ([lo, hi], [inner_lo, inner_hi]) = (self.ends.clone(), self.inside(code, sweep, margins));
        let [from, to, side] = ["from", "to", "side"].map(|it| code.counter(it));
        let aim = |span: Span| {
            [&from, &to].into_iter().zip(chain.clipped(sweep, span)).map(|(it, end)| code.set(it, end))
        };
        let left = aim([lo, arithmetic(Min, hi.clone(), minus(inner_lo.clone(), int(1)))]);
        let right = aim([arithmetic(Max, inner_lo, plus(inner_hi, int(1))), hi]);
        let copy = copied(chain.sweeps[sweep].member.stmt.clone());
        let run = narrowed(copy, [&from, &to].map(|it| it.clone().load()), true);
        let edges: Vec<Stmt> = match margins {
            [_, 0] => left.chain([run]).collect(),
            [0, _] => right.chain([run]).collect(),
            _ => {
                let each_side = [run].into_iter().chain(right).collect();
                left.chain([code.count(&side, [int(1), int(2)], 1, each_side)]).collect()
            }
        };
        [self.stmts, edges].concat()
    }
}
