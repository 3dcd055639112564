//! The report as diagnostics: for `--remarks`, for SARIF, and for the warning that one rank runs all.

use super::accesses::Excerpt;
use super::{Explanation, Loop, Report};
use crate::diagnostics::{Diagnostic, Mark, Severity, sarif};
use crate::units;
use itertools::Itertools;
use pcc_dialects::ir::LoopClass;

impl Report<'_> {
    /// What the user must hear, whether or not a report was asked for.
    pub fn warning(&self) -> Option<Diagnostic> {
        let reason = self.alone.as_ref()?;
        let marks = reason.mark().into_iter().collect();
        Some(reason.diagnostic(Severity::Warning, "the program is not parallelized", marks))
    }

    pub fn sarif(&self) -> String {
        let all = self.warning().into_iter().chain(self.remarks()).collect_vec();
        sarif::log(&all, |path| units::text_of(self.program, path))
    }

    /// One for each reason that the user can do something about.
    pub fn remarks(&self) -> Vec<Diagnostic> {
        let all = self.loops.iter().chain(&self.array_operations).sorted_by_key(|it| (it.file, it.line));
        all.flat_map(|it| it.reasons.iter().filter(|reason| reason.mendable).map(|reason| it.remark(reason)))
            .collect()
    }
}

impl Loop<'_> {
    fn remark(&self, reason: &Explanation) -> Diagnostic {
        let (path, line, column) = (self.file.into(), self.line, self.column);
        let mut marks = vec![Mark { path, line, column, ..Mark::default() }];
        let dependence = self.dependences.iter().find(|it| Some(it.on) == reason.variable.as_deref());
        if let Some((it, (source, sink))) =
            dependence.and_then(|it| Some((it, it.source.as_ref().zip(it.sink.as_ref())?)))
        {
            let [first, second] =
                super::writes(it.kind).map(|writes| if writes { "writes" } else { "reads" });
            marks.push(mark(source, format!("one iteration {first} this")));
            marks.push(mark(sink, format!("a later one {second} this")));
        } else {
            let elsewhere = reason.mark().filter(|it| (it.line, it.column) != (line, column));
            marks.extend(elsewhere.map(|it| Mark { label: "because of this".into(), ..it }));
        }
        let outcome = if self.class == LoopClass::Serial { "stays serial" } else { "is not divided" };
        reason.diagnostic(Severity::Remark, &format!("this {} {outcome}", self.noun), marks)
    }
}

fn mark(excerpt: &Excerpt, label: String) -> Mark {
    let Excerpt { file, line, column, length, .. } = *excerpt;
    Mark { path: file.into(), line, column, length: Some(length), label }
}

impl Explanation {
    fn mark(&self) -> Option<Mark> {
        Some(Mark { path: self.file.clone()?, line: self.line?, column: self.column?, ..Mark::default() })
    }

    fn diagnostic(&self, severity: Severity, outcome: &str, marks: Vec<Mark>) -> Diagnostic {
        let remedies = (!self.remedy.is_empty()).then(|| self.remedy.clone()).into_iter().collect();
        let message = format!("{outcome}: {}", self.message);
        Diagnostic { severity, code: self.code.clone(), message, marks, remedies }
    }
}
