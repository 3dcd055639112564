//! Prints the user's source unchanged, with `acpt` lines that say what is known of each task.
//!
//! ```text
//! #pragma acpt TASK (5 21000 FUNC solve 0) (1 (2 704))     number, time, kind, most ranks; edges with times
//! #pragma acpt DATA (1 (2 COMM rms peak))
//! #pragma acpt INFO (operations=70000)
//! solve(n, rms, peak);
//! ```

use bstr::ByteSlice;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// The operators of the reductions that have one, by the names in a verdict: in C, and in Fortran.
const OPERATORS: [(&str, [&str; 2]); 11] = [
    ("sum", ["+", "+"]),
    ("product", ["*", "*"]),
    ("min", ["min", "min"]),
    ("max", ["max", "max"]),
    ("and", ["&&", ".and."]),
    ("or", ["||", ".or."]),
    ("eqv", [".eqv.", ".eqv."]),
    ("neqv", [".neqv.", ".neqv."]),
    ("bit_and", ["&", "iand"]),
    ("bit_or", ["|", "ior"]),
    ("bit_xor", ["^", "ieor"]),
];

#[derive(Clone, Copy)]
pub struct Annotating<'a> {
    /// The nanoseconds in which an edge's bytes travel; `None` before tasks have times.
    pub transfer_time: Option<&'a dyn Fn(u64) -> u64>,
    /// Whether tasks that are not merged are to stay so.
    pub is_merged: bool,
}

struct Annotator<'a> {
    program: &'a Program,
    file: &'a SourceFile,
    how: Annotating<'a>,
    /// Each line's text, with the start of the source line that it goes before and of the one to indent it like.
    lines: Vec<(usize, usize, String)>,
}

/// Each unit, with these lines in place of any that it had.
pub fn annotate(program: &Program, how: Annotating) -> Vec<(FileId, Vec<u8>)> {
    let annotated = |file: &SourceFile| {
        let mut annotator = Annotator { program, file, how, lines: vec![] };
        program.procs.values().for_each(|proc| annotator.block(&proc.body));
        (file.id, annotator.finish())
    };
    program.files.values().filter(|file| file.included_at.is_none()).map(annotated).collect()
}

impl Annotator<'_> {
    fn block(&mut self, block: &Block) {
        for stmt in &block.stmts {
            let Some((task, (start, end))) = stmt.as_task().and_then(|it| Some((it, self.extent(it)?)))
            else {
                stmt.blocks().into_iter().for_each(|inner| self.block(inner));
                continue;
            };
            let is_merged = task.facts.kind == TaskKind::Merged;
            let lines =
                self.describe(task).into_iter().chain(is_merged.then(|| "+ Block Start Merge".into()));
            self.lines.extend(lines.map(|text| (start, start, text)));
            self.block(&task.body);
            self.lines.extend(is_merged.then(|| (end, start, "+ Block End".into())));
        }
    }

    /// The start of a task's first line and of the line after its last, if no other code precedes it on its line.
    fn extent(&self, task: &MacroTask) -> Option<(usize, usize)> {
        let mut spans = vec![];
        let parts = task
            .body
            .stmts
            .iter()
            .flat_map(|it| it.as_task().map_or(std::slice::from_ref(it), |it| &it.body.stmts));
        for part in parts {
            spans.push(part.span().filter(|span| span.file == self.file.id)?);
        }
        let (before, end) =
            (self.file.bytes.get(..spans.first()?.start as usize)?, spans.last()?.end as usize);
        let start = before.rfind_byte(b'\n').map_or(0, |at| at + 1);
        let end =
            self.file.bytes.get(end..)?.find_byte(b'\n').map_or(self.file.bytes.len(), |at| end + at + 1);
        let is_margin = |byte: &u8| {
            byte.is_ascii_whitespace() || (byte.is_ascii_digit() && self.file.language.is_fortran())
        };
        let is_spliced = before[..start].trim_ascii_end().ends_with(b"\\");
        (before[start..].iter().all(is_margin) && !is_spliced).then_some((start, end))
    }

    fn describe(&self, task: &MacroTask) -> Vec<String> {
        let TaskFacts { number, kind, callee, edges, time, operations, most_ranks, pinned, slot, .. } =
            &task.facts;
        let is_timed = self.how.transfer_time.is_some();
        let time = if is_timed { time.to_string() } else { "JOB()".into() };
        let edge_time = |edge: &TaskEdge| match (edge.kind, self.how.transfer_time) {
            (EdgeKind::Barrier, _) => "0".into(),
            (_, Some(transfer_time)) => transfer_time(edge.bytes).to_string(),
            (_, None) => "COMM()".into(),
        };
        let callee = callee.iter().map(|name| format!(" {name}")).join("");
        let timed = edges.iter().map(|edge| format!(" ({} {})", edge.from, edge_time(edge))).join("");
        let mut lines = vec![format!(
            "TASK ({number} {time} {kind}{callee} {}) ({}{timed})",
            most_ranks.unwrap_or(0),
            edges.len()
        )];
        let data = |edge: &TaskEdge| {
            format!(" ({} {}{})", edge.from, edge.kind, edge.data.iter().map(|it| format!(" {it}")).join(""))
        };
        lines.extend(
            (!edges.is_empty()).then(|| format!("DATA ({}{})", edges.len(), edges.iter().map(data).join(""))),
        );

        let mut info = Vec::from_iter(is_timed.then(|| format!("operations={operations}")));
        if let [Stmt { kind: StmtKind::For(counted), .. }] = &task.body.stmts[..] {
            info.push(format!("index={}", self.program[counted.index].name));
        }
        info.extend(pinned.iter().map(|_| "pinned=yes".into()));
        info.extend(
            slot.map(|it| format!("first_rank={} ranks={} start={}", it.first_rank, it.ranks, it.start)),
        );
        let is_apart =
            (task.facts.joins == Some(Joining::Never) || self.how.is_merged) && *kind != TaskKind::Merged;
        info.extend(is_apart.then(|| "apart".into()));
        lines.extend((!info.is_empty()).then(|| format!("INFO ({})", info.join(" "))));
        lines.extend(task.body.stmts.iter().exactly_one().ok().and_then(|stmt| self.reductions(stmt)));
        lines
    }

    /// The REDUCT line of a loop, for the variables that it names itself.
    fn reductions(&self, stmt: &Stmt) -> Option<String> {
        if stmt.advice().is_some_and(|advice| advice.serial) {
            return Some("REDUCT (none)".into());
        }
        let mut named = vec![];
        stmt.walk(&mut |inner| {
            inner.walk_nodes(&mut |node| {
                named.extend(if let Node::Place(it) = node { it.as_var() } else { None })
            })
        });
        let spelled = |role: &Role| {
            let (_, signs) = OPERATORS.iter().find(|(name, _)| *name == role.is)?;
            named
                .iter()
                .find(|var| self.program[**var].name == role.of && self.program[**var].ty.is_arithmetic())?;
            Some(format!("({}: {})", signs[usize::from(self.file.language.is_fortran())], role.of))
        };
        let all = stmt.loop_facts()?.verdict.as_ref()?.roles.iter().filter_map(spelled).join(" ");
        (!all.is_empty()).then(|| format!("REDUCT {all}"))
    }

    fn finish(mut self) -> Vec<u8> {
        self.lines.sort_by_key(|(before, ..)| *before);
        let (bytes, mut out, mut start) = (&self.file.bytes, vec![], 0);
        let mut new = self.lines.iter().peekable();
        let mut old = self.file.directives.lines.iter().filter(|line| line.family == "acpt").peekable();
        for line in bytes.lines_with_terminator().chain([&b""[..]]) {
            for (_, like, text) in new.peeking_take_while(|(before, ..)| *before <= start) {
                let indent = bytes[*like..].iter().take_while(|byte| b" \t".contains(byte));
                out.extend(indent.filter(|_| self.file.language != Language::FixedFortran));
                out.extend(text![
                    if self.file.language.is_fortran() { "!$acpt " } else { "#pragma acpt " },
                    text,
                    "\n"
                ]);
            }
            while old.next_if(|it| it.end as usize <= start).is_some() {}
            start += line.len();
            out.extend(if old.peek().is_some_and(|it| (it.start as usize) < start) { &[] } else { line });
        }
        out
    }
}
