//! Makes the version of a loop that has lanes.

use super::plan::Plan;
use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::edits::Edits;
use crate::locality::Version;
use crate::locality::code::{Code, arithmetic, int, minus, plus, vectorized};
use crate::locality::copy::Renaming;
use crate::locality::sites::Site;
use crate::make::{self, widened};
use crate::renaming::declared_in;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// Enough for four vectors of any width, and too many for a compiler to unroll before it vectorizes.
pub const LANES: i64 = 32;

pub fn version<'p>(
    an: &Analysis<'p>,
    site: Site<'p>,
    plan: &Plan<'p>,
    least_trips: i64,
    edits: &mut Edits,
) -> Option<Version> {
    let [first, last] = site.ends(edits)?;
    let gap = constant(&plan.counted.limit)
        .zip(constant(&plan.counted.first))
        .map(|(limit, first)| limit.saturating_sub(first));
    gap.is_none_or(|gap| gap >= least_trips - 1).then_some(())?;
    let is_long = make::test(BinaryOp::Ge, minus(last.clone(), first.clone()), int(least_trips - 1));
    // No zero can become an extreme that starts there or beyond.
    let are_past_zero = plan.reductions.iter().filter(|it| plan.tied.contains(&it.1)).map(|&(op, target)| {
        make::test(
            if op == Combiner::Max { BinaryOp::Ge } else { BinaryOp::Le },
            target.clone().load(),
            int(0),
        )
    });
    let condition = make::joined(BinaryOp::And, [is_long].into_iter().chain(are_past_zero))?;
    let mut code = Code::new(edits, site.proc, site.stmt.location);
    let [start, rest, end, strip, lane] =
        ["start", "rest", "end", "strip", "lane"].map(|name| code.counter(name));
    let load = |place: &Place| place.clone().load();
    let (mut places, mut starts, mut ends) = (vec![], vec![], vec![]);
    for (number, &(op, target)) in plan.reductions.iter().enumerate() {
        let lanes = code.array(&format!("lanes.{number}"), &target.ty, &[LANES]);
        let own = code.element(&lanes, vec![load(&lane)]);
        starts.push(if op == Combiner::Sum { code.zero(&own) } else { code.set(&own, load(target)) });
        // A lane that has replaced a NaN must replace it here too.
        let holds = make::test(
            if op == Combiner::Max { BinaryOp::Le } else { BinaryOp::Ge },
            load(&own),
            load(target),
        );
        let is_beaten = Expr::new(ExprKind::Unary(UnaryOp::Not, Box::new(holds)), Type::LOGICAL);
        ends.extend(match op {
            Combiner::Sum => vec![code.set(target, Expr::binary(BinaryOp::Add, load(target), load(&own)))],
            _ => code.when(Some(is_beaten), vec![code.set(target, load(&own))]),
        });
        places.push((target.clone(), own));
    }
    for (number, var) in declared_in(site.stmt).into_iter().enumerate() {
        places.push((Place::var(&an.program[var]), code.stand_in(&an.program[var], number, &[])));
    }
    let mut copies = vec![];
    for (number, place) in plan.gathered.iter().enumerate() {
        let array = code.array(&format!("gathered.{number}"), &place.ty, &[LANES]);
        copies.push(((*place).clone(), code.element(&array, vec![load(&lane)])));
    }
    let over_lanes = |origin: &Place, last: Expr| {
        let values = vec![(plan.counted.index, plus(load(origin), load(&lane)))];
        let mut renaming = Renaming { an, values, places: places.clone() };
        let gather =
            copies.iter().map(|(place, copy)| code.set(copy, renaming.place(place).load())).collect_vec();
        let gathering = (!gather.is_empty()).then(|| code.count(&lane, [int(0), last.clone()], 1, gather));
        renaming.places.extend(copies.clone());
        let stmt = code.count(
            &lane,
            [int(0), last],
            1,
            plan.statements.iter().flat_map(|it| renaming.statement(it)).collect(),
        );
        gathering.into_iter().chain([if plan.is_independent { vectorized(stmt) } else { stmt }]).collect_vec()
    };
    let after = plus(load(&end), int(1));
    let left_over = arithmetic(BinaryOp::Rem, minus(after.clone(), load(&start)), int(LANES));
    let strips = [load(&start), minus(load(&rest), int(1))];
    let mut stretch = vec![
        code.set(&rest, minus(after, left_over)),
        code.count(&strip, strips, LANES, over_lanes(&strip, int(LANES - 1))),
    ];
    stretch.extend(over_lanes(&rest, minus(load(&end), load(&rest))));
    let mut body = vec![code.count(&lane, [int(0), int(LANES - 1)], 1, starts)];
    let mut whole = vec![code.set(&start, first), code.set(&end, last)];
    match plan.hole {
        None => body.extend(whole.into_iter().chain(stretch)),
        Some(hole) => {
            let (side, beside) = (code.counter("side"), |by| plus(widened(hole.clone()), int(by)));
            let before = code.set(&end, arithmetic(BinaryOp::Min, load(&end), beside(-1)));
            let beyond = code.set(&start, arithmetic(BinaryOp::Max, load(&start), beside(1)));
            whole.push(make::branch(
                make::test(BinaryOp::Eq, load(&side), int(0)),
                vec![before],
                vec![beyond],
                code.at,
            ));
            whole.extend(code.when(Some(make::test(BinaryOp::Le, load(&start), load(&end))), stretch));
            body.push(code.count(&side, [int(0), int(1)], 1, whole));
        }
    }
    body.push(code.count(&lane, [int(0), int(LANES - 1)], 1, ends));
    Some(Version {
        summary: "given many accumulators, so that it vectorizes",
        condition,
        code: code.close(vec![], body),
    })
}
