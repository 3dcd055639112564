//! Draws a program's task graphs in Graphviz's language.
//!
//! Each procedure is a cluster, and so is each task with tasks inside it. COMM edges are solid and BARRIER edges
//! dashed.

use itertools::Itertools;
use pcc_dialects::ir::*;

pub fn graphviz(program: &Program) -> String {
    let mut lines = vec!["digraph tasks {".to_owned(), "  node [shape=box];".into()];
    for (number, proc) in program.procs.values().enumerate() {
        lines.extend(cluster(&format!("p{number}"), &proc.name, block(&proc.body)));
    }
    lines.join("\n") + "\n}\n"
}

/// Nothing, if there is nothing inside.
fn cluster(id: &str, label: &str, inside: Vec<String>) -> Vec<String> {
    if inside.is_empty() {
        return inside;
    }
    let opening = [format!("subgraph cluster_{id} {{"), format!("  label=\"{}\";", label.escape_default())];
    opening.into_iter().chain(inside).chain(["}".into()]).map(|line| format!("  {line}")).collect()
}

fn block(stmts: &Block) -> Vec<String> {
    let draw = |stmt: &Stmt| match stmt.as_task() {
        Some(it) => task(it, stmt.location),
        None => stmt.blocks().into_iter().flat_map(block).collect(),
    };
    stmts.stmts.iter().flat_map(draw).collect()
}

fn task(task: &MacroTask, at: Location) -> Vec<String> {
    let TaskFacts { number, kind, callee, time, timing, slot, pinned, edges, .. } = &task.facts;
    let mut label = vec![
        format!("{number}: {kind}{}", callee.iter().map(|name| format!(" {name}")).join("")),
        format!("line {}, {:?} {timing}", at.line, std::time::Duration::from_nanos(*time)),
    ];
    label.extend(slot.map(|TaskSlot { first_rank, ranks, .. }| match ranks {
        ..=1 => format!("rank {first_rank}"),
        _ => format!("ranks {first_rank} to {}", first_rank.saturating_add(ranks - 1)),
    }));
    label.extend(pinned.iter().map(|reason| reason.message.clone()));
    let label = label.iter().map(|line| line.replace(['"', '\\'], "'")).join("\\n");
    let mut lines = vec![format!("  t{number} [label=\"{label}\"];")];
    // The edges of a merged task's parts may come from outside it, so the merged task alone has them.
    let parts = task.body.stmts.iter().filter_map(Stmt::as_task).map(|part| &part.body);
    let inside = if *kind == TaskKind::Merged { parts.flat_map(block).collect() } else { block(&task.body) };
    if !inside.is_empty() {
        lines = cluster(&format!("t{number}"), "", [lines, inside].concat());
    }
    lines.extend(edges.iter().map(|TaskEdge { from, kind, data, .. }| {
        let style = if *kind == EdgeKind::Comm { "solid" } else { "dashed" };
        format!("  t{from} -> t{number} [label=\"{}\", style={style}];", data.join(", ").escape_default())
    }));
    lines
}
