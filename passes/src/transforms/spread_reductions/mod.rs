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
use crate::locality::sites::{Then, search};
use crate::{Options, Pass};
use pcc_dialects::ir::*;
use plan::{calls_only, candidate, plan};
use rewrite::{LANES, version};

pub const PASS: Pass = Pass {
    name: "spread-reductions",
    summary: "Gives the reductions of innermost loops many accumulators, so that they vectorize.",
    options: &[LOCALITY],
    run,
};

const LEAST_TRIPS: i64 = 3 * LANES;

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    let mut has_candidates = false;
    program
        .procs
        .values()
        .for_each(|proc| proc.body.walk(&mut |stmt| has_candidates |= candidate(stmt).is_some()));
    if !has_candidates {
        return Ok(());
    }
    let least_trips = if options.get(&LOCALITY) == "always" { 1 } else { LEAST_TRIPS };
    let (an, mut edits, mut with_roots) = (Analysis::new(program)?, Edits::default(), vec![]);
    for proc in program.procs.values() {
        search(proc, &mut |site| {
            if let Some(version) =
                plan(&an, site).and_then(|plan| version(&an, site, &plan, least_trips, &mut edits))
            {
                site.install(version, &mut edits);
                with_roots.extend((!calls_only(site.stmt, &["fabs"])).then_some(proc.location.file));
            }
            Then::Enter
        });
    }
    // C's `sqrt` vectorizes only if it need not set `errno`.
    with_roots.retain(|_| !may_see_errno(&an));
    drop(an);
    edits.apply(program);
    for file in program.files.values_mut().filter(|it| with_roots.contains(&it.id)) {
        file.build.flags.insert(0, "-fno-math-errno".into());
    }
    Ok(())
}

/// Whether anything could tell that the mathematical functions no longer set `errno`.
fn may_see_errno(an: &Analysis) -> bool {
    let reports = |callee: &ProcId| {
        ["perror", "err", "verr", "warn", "vwarn", "__errno_location"].contains(&callee.0.as_str())
    };
    an.program.vars.contains_key(&VarId::new("errno"))
        || an.calls.external.iter().any(|(callee, _)| reports(callee) || an.library.get(*callee).is_none())
        || an.program.files.values().any(|file| file.bytes.windows(2).any(|pair| pair == b"%m"))
}
