//! Spells the directives of CRAFT and of HPF.

use super::expr::Speller;
use crate::syntax::{Piece, Spelling, list};
use crate::text::{Source, data_parallel_sentinel};
use pcc_dialects::ir::*;

pub fn statement<'a>(fortran: &Speller, op: &'a CraftOp) -> Spelling<Vec<Piece<'a>>> {
    let names = fortran.0;
    let line = |notation, text: Vec<u8>| {
        Piece::Delimiter(text![data_parallel_sentinel(notation, names.proc.language), text])
    };
    let craft = |text: &str| line(Notation::Craft, text![text]);
    let name = |var: &VarId| Ok(text![names.var(*var)?]);
    let clause = |keyword: &str, vars: &[VarId]| match vars {
        [] => Spelling::Ok(Vec::new()),
        _ => Ok(text![keyword, "(", list(vars.iter().map(name))?, ")"]),
    };
    Ok(match op {
        CraftOp::Shared { notation, layouts } => {
            let own = layouts.iter().filter(|it| module_variable(names.program, it).is_none());
            let named = own.map(|it| Ok((name(&it.array)?, &it.dims[..]))).collect::<Spelling<Vec<_>>>()?;
            declaration(*notation, &named).into_iter().map(|text| line(*notation, text)).collect()
        }
        CraftOp::DoShared { notation, indices, on, private, reductions } => {
            let on = on.as_ref().map(|it| fortran.place(it)).transpose()?;
            let text = match notation {
                Notation::Craft => {
                    text![clause("DOSHARED ", indices)?, on.map(|it| text![" ON ", it]).unwrap_or_default()]
                }
                Notation::Hpf => text![
                    "INDEPENDENT",
                    clause(", NEW", private)?,
                    clause(", REDUCTION", reductions)?,
                    on.map(|it| text![", ON HOME(", it, ")"]).unwrap_or_default()
                ],
            };
            vec![line(*notation, text)]
        }
        CraftOp::Master { copied, body } => {
            vec![
                craft("MASTER"),
                Piece::Level(body),
                line(Notation::Craft, text!["END MASTER", clause(", COPY", copied)?]),
            ]
        }
        CraftOp::Critical(body) => vec![craft("CRITICAL"), Piece::Level(body), craft("END CRITICAL")],
        CraftOp::Barrier => vec![craft("BARRIER")],
        CraftOp::Replaced(_) => vec![],
    })
}

/// The directives for variables that are aligned, each with its name.
fn declaration(notation: Notation, variables: &[(Vec<u8>, &[Spread])]) -> Vec<Vec<u8>> {
    let spread = |spread: &Spread| match (notation, spread) {
        (Notation::Craft, Spread::Whole) => ":".into(),
        (Notation::Craft, Spread::Block) => ":BLOCK".into(),
        (Notation::Craft, Spread::Cyclic(length)) => format!(":BLOCK({length})"),
        (Notation::Hpf, Spread::Whole) => "*".into(),
        (Notation::Hpf, Spread::Block) => "BLOCK".into(),
        (Notation::Hpf, Spread::Cyclic(length)) => format!("CYCLIC({length})"),
    };
    let distributed = |(name, dims): &(Vec<u8>, &[Spread])| match dims {
        [] => name.clone(),
        _ => text![name, "(", dims.iter().map(spread).collect::<Vec<String>>().join(","), ")"],
    };
    let joined = |all: Vec<Vec<u8>>| all.join(&b", "[..]);
    match (notation, variables) {
        (_, []) => vec![],
        (Notation::Craft, _) => vec![text!["SHARED ", joined(variables.iter().map(distributed).collect())]],
        (Notation::Hpf, [first, others @ ..]) => {
            let aligned = joined(others.iter().map(|(name, _)| name.clone()).collect());
            let align = (!others.is_empty()).then(|| text!["ALIGN WITH ", first.0, " :: ", aligned]);
            [text!["DISTRIBUTE ", distributed(first)]].into_iter().chain(align).collect()
        }
    }
}

fn module_variable<'a>(program: &'a Program, layout: &Layout) -> Option<&'a Var> {
    program.vars.get(&layout.array).filter(|var| var.owner.is_none())
}

/// The shared variables of modules. Their directives belong below their declarations, wherever the operation is.
pub struct ModuleDirectives<'a>(Vec<(Notation, &'a Var, &'a [Spread])>);

impl<'a> ModuleDirectives<'a> {
    pub fn new(program: &'a Program) -> Self {
        let mut all = vec![];
        for stmt in program.procs.values().flat_map(|proc| &proc.body.stmts) {
            if let StmtKind::Craft(op) = &stmt.kind
                && let CraftOp::Shared { notation, layouts } = &**op
            {
                all.extend(
                    layouts
                        .iter()
                        .filter_map(|it| Some((*notation, module_variable(program, it)?, &it.dims[..]))),
                );
            }
        }
        Self(all)
    }

    /// The lines to put into a file, each with its offset.
    pub fn of_file(&self, source: &Source) -> Vec<(usize, Vec<u8>)> {
        let here = self.0.iter().filter(|(_, var, _)| var.location.file == source.file.id);
        let lines = here.filter_map(|(notation, var, dims)| {
            let at = source.end_of_statement(source.start_of_line_number(var.location.line)?);
            let text = declaration(*notation, &[(text![var.name], dims)]).pop()?;
            Some((at, text![data_parallel_sentinel(*notation, source.language()), text]))
        });
        lines.collect()
    }
}
