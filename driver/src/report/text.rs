//! The report in words.

use super::{ArrayTransfer, Explanation, Loop, Report};
use itertools::Itertools;
use pcc_dialects::ir::{LoopClass, Placement, Program};

impl Report<'_> {
    pub fn text(&self) -> String {
        let entry = |it: &Loop| {
            let details = it.details(self.program).iter().map(|line| format!("    {line}\n")).join("");
            format!("{}:{}: {}\n{details}", it.file, it.line, it.headline())
        };
        let mut text = self.loops.iter().map(entry).join("") + &self.summary() + "\n";
        if !self.array_operations.is_empty() {
            text += &self.array_operations.iter().map(entry).join("");
            text += &format!("array operations: {}\n", counts(&self.array_operations));
        }
        text.extend(self.task_graphs.iter().map(|graph| graph.text()));
        if !self.task_refusals.is_empty() {
            text += &listed("long statements that stay in order:", &self.task_refusals);
        }
        text + &match self.needs_runtime.as_deref() {
            None => String::new(),
            Some([]) => "the source is self-contained\n".into(),
            Some(obstacles) => listed("the source needs the runtime:", obstacles),
        }
    }

    fn summary(&self) -> String {
        let alone = self.alone.as_ref().map(|reason| format!("; one rank runs all: {}", reason.message));
        format!("loops: {}{}", counts(&self.loops), alone.unwrap_or_default())
    }
}

fn listed(heading: &str, reasons: &[Explanation]) -> String {
    let lines = reasons.iter().flat_map(Explanation::lines).map(|line| format!("    {line}\n"));
    format!("{heading}\n{}", lines.collect::<String>())
}

fn counts(loops: &[Loop]) -> String {
    let count = |class| loops.iter().filter(|it| it.class == class).count();
    let classes = [LoopClass::Parallel, LoopClass::Pipeline, LoopClass::Serial];
    let counts = classes.iter().map(|&class| format!("{} {class}", count(class))).join(", ");
    format!("{counts}; {} partitioned", loops.iter().filter(|it| it.partitioned).count())
}

impl Loop<'_> {
    fn headline(&self) -> String {
        let conditional = if self.conditional { " if a run-time test passes" } else { "" };
        let partitioned = if self.partitioned { ", partitioned" } else { "" };
        format!("{} in {} is {}{conditional}{partitioned}", self.noun, self.procedure, self.class)
    }

    fn details(&self, program: &Program) -> Vec<String> {
        let mut lines = self.conditions.iter().map(|condition| format!("test: {condition}")).collect_vec();
        lines.extend(self.reasons.iter().flat_map(Explanation::lines));
        for (role, all) in &self.roles.iter().sorted_by_key(|role| &role.is).chunk_by(|role| &role.is) {
            lines.push(format!("{role}: {}", all.map(|role| &role.of).join(", ")));
        }
        lines.extend(
            self.dependences.iter().map(|it| format!("{} dependence on {}: {}", it.kind, it.on, it.vector)),
        );
        lines.extend(self.placement.map(|placement| placement_line(placement, program)));
        lines.extend(self.transfers.iter().map(ArrayTransfer::line));
        lines.extend((!self.threads.is_empty()).then(|| format!("threads: {}", self.threads.join(", "))));
        lines.extend(self.restructured.map(|how| format!("restructured: {how}")));
        lines
    }
}

impl Explanation {
    pub(super) fn lines(&self) -> Vec<String> {
        let place = self.file.as_ref().zip(self.line).map(|(file, line)| format!(" ({file}:{line})"));
        let mut lines = vec![format!("{}{} [{}]", self.message, place.unwrap_or_default(), self.code)];
        lines.extend((!self.remedy.is_empty()).then(|| format!("remedy: {}", self.remedy)));
        lines
    }
}

fn placement_line(placement: &Placement, program: &Program) -> String {
    let Placement { template, offset, key, order, .. } = placement;
    let key = key.and_then(|key| program.vars.get(&key)).map(|key| format!(", following {}", key.name));
    format!("placement: {order} on template {template} at offset {offset}{}", key.unwrap_or_default())
}

impl ArrayTransfer<'_> {
    fn line(&self) -> String {
        let parts = [
            Some(format!("transfer: {} of {}", self.transfer.kind, self.array)),
            self.transfer.dim.map(|dim| format!("dimension {dim}")),
            self.transfer.direction.map(|side| format!("from the {side}")),
            self.transfer.width.map(|width| format!("width {width}")),
        ];
        parts.into_iter().flatten().join(", ")
    }
}
