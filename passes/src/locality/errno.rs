//! Lets C's `sqrt` vectorize, which it does only if it need not set `errno`.

use super::Version;
use crate::analysis::Analysis;
use pcc_dialects::ir::*;

const FLAG: &str = "-fno-math-errno";

/// The files whose new versions take roots.
#[derive(Default)]
pub struct Roots(Vec<FileId>);

impl Roots {
    pub fn note(&mut self, an: &Analysis, proc: &Proc, version: &Version) {
        let has_root = version.code.any(&mut |stmt| {
            stmt.any_node(&mut |node| {
                matches!(node, Node::Expr(Expr { kind: ExprKind::Call(call), .. })
                    if matches!(call.callee, Callee::Direct(_, name) if name.contains("sqrt")))
            })
        });
        let file = proc.location.file;
        self.0.extend((has_root && !self.0.contains(&file) && !may_see_errno(an)).then_some(file));
    }

    pub fn set_flags(self, program: &mut Program) {
        for file in program.files.values_mut().filter(|it| self.0.contains(&it.id)) {
            if !file.build.flags.iter().any(|it| it == FLAG) {
                file.build.flags.insert(0, FLAG.into());
            }
        }
    }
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
