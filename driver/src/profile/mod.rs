//! `pcc profile`, and the reader of the files that `PCC_PROFILE` makes a run write.

mod table;
mod timeline;

use crate::{cli, files};
use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueHint};
use itertools::Itertools;
use serde::Deserialize;
use std::path::{Path, PathBuf};

const FORMAT: &str = "pcc-profile";
const VERSION: u32 = 1;
/// A site that gathers this often is in a loop.
const REPEATEDLY: u64 = 3;

/// Prints where a run spent its time, from the profile that `pcc run --profile` or PCC_PROFILE=FILE records.
#[derive(Parser, Debug)]
#[command(name = "pcc profile")]
pub struct Options {
    /// The profile
    #[arg(default_value = "pcc-profile.json", value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// Also write a timeline, which Perfetto (ui.perfetto.dev) opens
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    timeline: Option<PathBuf>,
    /// Print only this many sites, the slowest
    #[arg(long, value_name = "N")]
    top: Option<usize>,
}

pub fn run(words: &[String]) -> Result<()> {
    let options: Options = cli::parse_own(words)?;
    let profile = Profile::read(&options.file)?;
    if let Some(path) = &options.timeline {
        let mut outputs = files::Outputs::default();
        outputs.protect(&options.file);
        outputs.write(path, timeline::to_json(&profile).as_bytes())?;
    }
    files::write_stdout(table::text(&profile, options.top.unwrap_or(usize::MAX)).as_bytes())
}

#[derive(Debug, Deserialize)]
pub struct Profile {
    pub ranks: Vec<RankProfile>,
}

/// Times are in seconds.
#[derive(Debug, Deserialize)]
pub struct RankProfile {
    rank: usize,
    seconds: f64,
    wait: f64,
    sites: Vec<Tally>,
    events: Vec<Event>,
}

#[derive(Debug, Deserialize)]
struct Tally {
    site: String,
    calls: u64,
    divided: u64,
    compute: f64,
    /// It includes `wait`, except in a pipeline.
    transfer: f64,
    wait: f64,
    messages: u64,
    bytes: u64,
    gathers: u64,
}

/// The position of a site, a phase, and its start and length in nanoseconds.
#[derive(Debug, Deserialize)]
struct Event(usize, String, u64, u64);

/// One source line over all ranks. Times are the ranks' means, and traffic is their sum.
#[derive(Debug, PartialEq, serde::Serialize)]
pub struct SiteSummary {
    /// Without its folder.
    pub file: String,
    pub line: u32,
    pub calls: u64,
    pub divided: u64,
    pub seconds: f64,
    pub transfer: f64,
    pub wait: f64,
    /// The part of the slowest rank's compute time that the mean falls short of.
    pub imbalance: f64,
    pub messages: u64,
    pub bytes: u64,
    /// How often it brought some rank a whole array.
    pub gathers: u64,
    pub gathers_repeatedly: bool,
}

impl Profile {
    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: String,
            version: u32,
        }
        let (bytes, name) = (files::read(path)?, path.display());
        let header =
            serde_json::from_slice::<Header>(&bytes).with_context(|| format!("{name} is not a profile"))?;
        ensure!(header.format == FORMAT, "{name} is not a profile");
        ensure!(
            header.version == VERSION,
            "{name} has version {}, and this pcc reads {VERSION}",
            header.version
        );
        let profile: Self = serde_json::from_slice(&bytes).with_context(|| format!("{name} is damaged"))?;
        ensure!(!profile.ranks.is_empty(), "{name} is damaged: it has no ranks");
        Ok(profile)
    }

    /// The time of the whole run.
    pub fn seconds(&self) -> f64 {
        self.ranks.iter().map(|rank| rank.seconds).fold(0.0, f64::max)
    }

    fn mean(&self, values: impl Iterator<Item = f64>) -> f64 {
        values.fold(0.0, |sum, value| sum + value) / self.ranks.len() as f64
    }

    /// The slowest sites come first.
    pub fn summary(&self) -> Vec<SiteSummary> {
        let tallies = self.ranks.iter().flat_map(|rank| &rank.sites).filter(|tally| tally.calls > 0);
        let sites = tallies.into_group_map_by(|tally| &tally.site[..]).into_iter().sorted_by_key(|it| it.0);
        let summaries = sites.map(|(site, tallies)| self.summarize(site, &tallies));
        summaries.sorted_by(|a, b| b.seconds.total_cmp(&a.seconds)).collect()
    }

    fn summarize(&self, site: &str, tallies: &[&Tally]) -> SiteSummary {
        let mean = |time: fn(&Tally) -> f64| self.mean(tallies.iter().copied().map(time));
        let most = |count: fn(&Tally) -> u64| tallies.iter().copied().map(count).max().unwrap_or(0);
        let sum = |count: fn(&Tally) -> u64| tallies.iter().copied().map(count).fold(0, u64::saturating_add);
        let slowest = tallies.iter().map(|it| it.compute).fold(0.0, f64::max);
        let place = site.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
        let (file, line) = place.unwrap_or((site, 0));
        SiteSummary {
            file: file.into(),
            line,
            calls: most(|it| it.calls),
            divided: most(|it| it.divided),
            seconds: mean(|it| it.compute + it.transfer),
            transfer: mean(|it| it.transfer),
            wait: mean(|it| it.wait),
            imbalance: if slowest > 0.0 { (1.0 - mean(|it| it.compute) / slowest).max(0.0) } else { 0.0 },
            messages: sum(|it| it.messages),
            bytes: sum(|it| it.bytes),
            gathers: most(|it| it.gathers),
            gathers_repeatedly: most(|it| it.gathers) >= REPEATEDLY,
        }
    }
}
