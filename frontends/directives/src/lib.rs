//! What the user knows, from directives to the IR.
//!
//! The frontends collect directive lines without understanding them. This crate parses three families, `own`
//! (`!$pcc` and `#pragma pcc`), `craft` and `hpf`, into the same few things: advice on a loop, an array's
//! layout, and a line of the table of effects. `acpt` adds advice on tasks.
//! Whether an assertion is false is for the analyses to say.
//! A `plan` file is advice too.

mod acpt;
mod craft;
mod findings;
mod hpf;
mod one_processor;
mod own;
mod plan;
mod site;
mod words;

pub use one_processor::resolve_craft_calls;
pub use plan::{Plan, write_plan};

use findings::Findings;
use pcc_dialects::ir::{DirectiveLine, Program, SourceError, SourceFile};
use site::{Site, Unit};

/// Why a directive cannot be read.
type Parsed<T = ()> = Result<T, String>;

/// Records the meaning of a unit's directives. It comes before linking.
pub fn read(unit: &mut Program) -> Result<(), Vec<SourceError>> {
    if lines(unit, &["pcc", "dir", "hpf", "acpt"]).next().is_none() {
        return Ok(());
    }
    let (index, mut findings, mut errors) = (Unit::new(unit), Findings::default(), vec![]);
    let (mut craft, mut hpf) = (craft::Reader::default(), hpf::Reader::default());
    let mut acpt = acpt::Reader::default();
    for (file, line) in lines(unit, &["pcc", "dir", "hpf", "acpt"]) {
        let site = Site::new(&index, file, line);
        let outcome = match line.family.as_str() {
            "pcc" => own::read(site, &mut findings),
            "acpt" => acpt.read(site, &mut findings),
            _ if !file.language.is_fortran() => Ok(()),
            "dir" => craft.read(site, &mut findings),
            _ => hpf.read(site, &mut findings),
        };
        errors.extend(outcome.err().map(|message| site.error(message)));
    }
    // A faulty line would make sound ones that refer to it look faulty too.
    if errors.is_empty() {
        errors.extend(craft.finish(unit, &mut findings).err());
        errors.extend(acpt.finish().err());
        errors.extend(hpf.finish(&mut findings).err());
    }
    findings.apply(unit);
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// Whether a program has CRAFT's directives, or if those count too, HPF's.
pub fn is_data_parallel(program: &Program, with_hpf: bool) -> bool {
    lines(program, &["dir"]).any(|(_, line)| craft::is_craft(line))
        || (with_hpf && lines(program, &["hpf"]).next().is_some())
}

fn lines<'p>(
    program: &'p Program,
    families: &'p [&str],
) -> impl Iterator<Item = (&'p SourceFile, &'p DirectiveLine)> {
    let all = program.files.values().flat_map(|file| file.directives.lines.iter().map(move |it| (file, it)));
    all.filter(|(_, line)| families.contains(&line.family.as_str()))
}
