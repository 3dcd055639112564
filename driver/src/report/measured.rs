//! A run's profile, as part of the report.

use crate::profile::{Profile, SiteSummary};
use anyhow::{Result, ensure};
use pcc_dialects::ir::Program;
use serde::Serialize;
use std::path::Path;

#[derive(Debug, Serialize)]
pub struct Measured {
    seconds: f64,
    ranks: usize,
    /// The slowest come first.
    sites: Vec<SiteSummary>,
}

impl Measured {
    pub fn read(path: &Path, program: &Program) -> Result<Self> {
        let profile = Profile::read(path)?;
        let sites = profile.summary();
        let is_ours =
            |site: &SiteSummary| program.files.values().any(|it| Path::new(&it.path).ends_with(&site.file));
        ensure!(
            sites.is_empty() || sites.iter().any(is_ours),
            "{} is the profile of another program: it names none of these sources",
            path.display()
        );
        Ok(Self { seconds: profile.seconds(), ranks: profile.ranks.len(), sites })
    }
}
