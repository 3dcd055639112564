//! Options that only ask something, such as `--list-passes`.

use crate::backend;
use crate::backend::runtime::{self, Runtime};
use crate::cli::{CommandLine, Options, flags};
use crate::tool::Tool;
use anyhow::{Result, ensure};
use itertools::Itertools;
use pcc_dialects::ir::{Language, Program};
use pcc_passes::manager;
use pcc_passes::pipelines::FpModel;

/// The text that a query such as `--list-passes` asks for, if the command is one.
pub fn answer(options: &Options, line: &CommandLine) -> Result<Option<String>> {
    Ok(if options.list_passes {
        Some(manager::list_passes())
    } else if options.print_pipeline {
        Some(options.translation.pipeline(&options.translation.settings()) + "\n")
    } else if options.print_compile_flags || options.print_link_flags {
        Some(own_build_flags(options, line)?.join(" ") + "\n")
    } else {
        None
    })
}

/// What the user's own build of emitted source needs. The inputs only say which languages it is in; without
/// any, it may be in all that have a compiler.
fn own_build_flags(options: &Options, line: &CommandLine) -> Result<Vec<String>> {
    ensure!(runtime::cache_folder().is_some(), "the runtime needs a folder to stay in: set PCC_CACHE");
    let mut languages = line.inputs().filter_map(|input| input.language()).collect_vec();
    let has_fortran = match languages.is_empty() {
        true => Tool::Fc.path().is_ok(),
        false => languages.iter().any(|language| language.is_fortran()),
    };
    let fortran_flags = line.recorded(Language::FreeFortran);
    let runtime = Runtime::prepare(has_fortran.then_some(&fortran_flags))?;
    let mut words = runtime.include_flags();
    if options.print_compile_flags {
        if languages.is_empty() {
            languages.push(Language::C);
        }
        words.extend(
            languages.into_iter().flat_map(backend::generated_code_flags).unique().map(|it| it.to_string()),
        );
        flags::add_fp_model(&mut words, options.translation.fp_model);
        if has_fortran && options.translation.fp_model == FpModel::Strict {
            words.extend(backend::scalar_math_flags()?);
        }
    }
    if options.print_link_flags {
        words.extend(runtime.link_flags(&Program::default(), &Default::default()));
    }
    Ok(words)
}
