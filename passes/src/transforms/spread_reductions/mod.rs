//! Gives a sum or an extreme in an innermost loop many accumulators, so that the loop vectorizes.
//!
//! ```text
//! for i                      if (n >= 96)
//!   s += a[i]*b[i]     =>      for each 32 of i: for l in 0..31: lanes[l] += a[i+l]*b[i+l]
//!                              for l in 0..31: s += lanes[l]
//! ```
//!
//! The statements run in their old order, and only the reduction is reassociated, in a way that is the same in every run.

mod plan;
mod rewrite;

use super::LOCALITY;
use crate::analysis::Analysis;
use crate::edits::Edits;
use crate::locality::errno::Roots;
use crate::locality::sites::{Then, has_own_locals, search};
use crate::{Options, Pass};
use pcc_dialects::ir::*;
use plan::{candidate, plan};
use rewrite::{LANES, version};

pub const PASS: Pass = Pass {
    name: "spread-reductions",
    summary: "Gives the reductions of innermost loops many accumulators, so that they vectorize.",
    options: &[LOCALITY],
    run,
};

const LEAST_TRIPS: i64 = 3 * LANES;

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    if !program.any_stmt(&mut |stmt| candidate(stmt).is_some()) {
        return Ok(());
    }
    let least_trips = if options.get(&LOCALITY) == "always" { 1 } else { LEAST_TRIPS };
    let (an, mut edits, mut roots) = (Analysis::new(program)?, Edits::default(), Roots::default());
    for proc in program.procs.values().filter(|it| has_own_locals(program, it)) {
        search(proc, &mut |site| {
            if let Some(version) =
                plan(&an, site).and_then(|plan| version(&an, site, &plan, least_trips, &mut edits))
            {
                roots.note(&an, proc, &version);
                site.install(version, &mut edits);
            }
            Then::Enter
        });
    }
    drop(an);
    edits.apply(program);
    roots.set_flags(program);
    Ok(())
}
