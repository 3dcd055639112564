//! What each rank runs. Where ranks differ, a line of shell picks by rank, which works under every launcher.

use super::placement::Seat;
use crate::tool::Tool;
use anyhow::Result;
use std::path::Path;

const RANK: &str = "${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-${PMIX_RANK:-$SLURM_PROCID}}}";

#[derive(Clone, Copy)]
pub struct Debugger<'a> {
    pub rank: usize,
    /// Without any, gdb talks to the user.
    pub commands: &'a [String],
}

pub struct Script<'a> {
    pub program: &'a Path,
    pub host_program: Option<&'a Path>,
    pub seats: &'a [Seat],
    pub debugger: Option<Debugger<'a>>,
}

impl Script<'_> {
    /// The words that the program's arguments follow.
    pub fn words(&self) -> Result<Vec<String>> {
        let pinned =
            self.seats.iter().enumerate().filter(|(_, seat)| seat.core.is_some()).map(|(rank, _)| rank);
        let special = pinned.chain(self.host_program.map(|_| 0)).chain(self.debugger.map(|it| it.rank));
        let special: std::collections::BTreeSet<_> = special.collect();
        let program = self.program.display().to_string();
        if special.is_empty() {
            return Ok(vec![program]);
        }
        let mut script = format!("case {RANK} in ");
        for rank in special {
            script += &format!("{rank}) {};; ", self.line_of(rank)?);
        }
        Ok(["sh", "-c", &(script + r#"*) exec "$0" "$@";; esac"#), &program].map(String::from).into())
    }

    fn line_of(&self, rank: usize) -> Result<String> {
        let (mut words, mut streams) = (Vec::new(), String::new());
        if let Some(core) = self.seats.get(rank).and_then(|seat| seat.core) {
            words.extend(["taskset".into(), "-c".into(), core.to_string()]);
        }
        if let Some(Debugger { commands, .. }) = self.debugger.filter(|it| it.rank == rank) {
            if commands.is_empty() {
                // Outside the terminal's session, gdb may read it without being in the foreground.
                words.extend(["setsid", "--wait"].map(String::from));
                streams = format!(" </proc/{0}/fd/0 >>/proc/{0}/fd/1 2>&1", std::process::id());
            }
            words.extend([Tool::Gdb.path()?.display().to_string(), "--quiet".into()]);
            words.extend((!commands.is_empty()).then(|| "--batch".into()));
            words.extend(commands.iter().flat_map(|command| ["-ex".into(), command.clone()]));
            words.push("--args".into());
        }
        words.push(self.host_program.filter(|_| rank == 0).unwrap_or(self.program).display().to_string());
        Ok(format!(r#"exec {} "$@"{streams}"#, shlex::try_join(words.iter().map(String::as_str))?))
    }
}
