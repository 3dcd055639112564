//! Records each site's times and traffic on this rank. `docs/profiling.md` describes the file that they end in.

use super::{Meter, Phase};
use crate::planner::{Objects, Plan, Rank, gathers_whole_array};
use crate::process::has_company;
use crate::process::lifecycle::say;
use std::fmt::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const VERSION: u32 = 1;
const USUAL_FILE: &str = "pcc-profile.json";
/// A rank's timeline ends after this many phases. The totals go on.
const MOST_EVENTS: usize = 4096;
/// Visits that divide nothing and move nothing are timed about once in this long, so that the clock stays a
/// small part of them. Those in between are taken to last as long.
const SAMPLING_PERIOD: Duration = Duration::from_micros(20);
const MOST_SKIPPED: u32 = 255;

#[derive(Default)]
struct Tally {
    name: &'static [u8],
    calls: u64,
    divided: u64,
    compute: Duration,
    transfer: Duration,
    wait: Duration,
    messages: u64,
    bytes: u64,
    gathers: u64,
    /// The bytes that the last transfer brought, and whether they were a whole array.
    last_received: (i64, bool),
    /// How many visits to leave untimed, and the compute and transfer times to count for each.
    skips: u32,
    typical: [Duration; 2],
}

/// A rank's stay at a site.
struct Visit {
    site: usize,
    phase: Phase,
    /// The start of the phase, unless the visit is not timed.
    since: Option<(Instant, Meter)>,
    is_quiet: bool,
    /// The compute and transfer times so far.
    spent: [Duration; 2],
}

struct Event {
    site: usize,
    phase: Phase,
    start: Duration,
    length: Duration,
}

pub struct Profile {
    pub rank: Rank,
    path: PathBuf,
    start: Instant,
    tallies: Vec<Tally>,
    visit: Option<Visit>,
    events: Vec<Event>,
}

impl Profile {
    fn path() -> Option<PathBuf> {
        let setting = std::env::var_os("PCC_PROFILE").filter(|value| !value.is_empty() && value != "0")?;
        // The program may change its folder.
        std::path::absolute(if setting == "1" { USUAL_FILE.into() } else { setting }).ok()
    }

    /// Says why there will be no profile, if one is wanted.
    pub fn excuse(cause: &str) {
        if !has_company() && Self::path().is_some() {
            say(format_args!("pcc: there is no profile, because {cause}"));
        }
    }

    pub fn if_wanted(rank: Rank, meter: &mut Meter) -> Option<Self> {
        let path = Self::path()?;
        meter.waited = Some(Duration::ZERO);
        Some(Self { rank, path, start: Instant::now(), tallies: Vec::new(), visit: None, events: Vec::new() })
    }

    pub fn switch(&mut self, site: usize, name: &'static [u8], phase: Phase, meter: &Meter) {
        let Some(visit) = &mut self.visit else {
            if phase != Phase::Replicated {
                self.begin_visit(site, name, phase, meter);
            }
            return;
        };
        let tally = &mut self.tallies[visit.site];
        if let Some((since, before)) = visit.since {
            let now = Instant::now();
            let waited = meter.waited.unwrap_or_default() - before.waited.unwrap_or_default();
            // A pipeline also waits between its tiles.
            let computed = if visit.phase == Phase::Compute {
                (now - since).saturating_sub(waited)
            } else {
                Duration::ZERO
            };
            visit.spent = [visit.spent[0] + computed, visit.spent[1] + (now - since - computed)];
            tally.wait += waited;
            tally.messages += meter.messages - before.messages;
            tally.bytes += meter.bytes - before.bytes;
            if self.events.len() < MOST_EVENTS {
                let (start, length) = (since - self.start, now - since);
                self.events.push(Event { site: visit.site, phase: visit.phase, start, length });
            }
            visit.since = Some((now, *meter));
        }
        visit.phase = phase;
        if phase == Phase::Replicated {
            tally.end_visit(visit);
            self.visit = None;
        }
    }

    fn begin_visit(&mut self, site: usize, name: &'static [u8], phase: Phase, meter: &Meter) {
        if site >= self.tallies.len() {
            self.tallies.resize_with(site + 1, Tally::default);
        }
        let tally = &mut self.tallies[site];
        tally.name = name;
        tally.calls += 1;
        let since = (tally.skips == 0).then(|| (Instant::now(), *meter));
        self.visit = Some(Visit { site, phase, since, is_quiet: true, spent: Default::default() });
    }

    pub fn note_plan(&mut self, plan: &Plan, objects: &Objects, meter: &Meter) {
        let is_eventful = plan.is_divided() || plan.traffic.messages > 0;
        let Some(visit) = self.visit.as_mut().filter(|_| is_eventful) else { return };
        visit.is_quiet = false;
        visit.since.get_or_insert_with(|| (Instant::now(), *meter));
        let tally = &mut self.tallies[visit.site];
        tally.divided += u64::from(plan.is_divided());
        let received = plan.received().map(|it| it.length * it.count).sum();
        if received > 0 {
            if received != tally.last_received.0 {
                tally.last_received = (received, gathers_whole_array(plan, objects, self.rank));
            }
            tally.gathers += u64::from(tally.last_received.1);
        }
    }

    /// This rank's part of the file.
    pub fn to_json(&self, meter: &Meter) -> String {
        let (seconds, wait) = (self.start.elapsed(), meter.waited.unwrap_or_default());
        let sites = self.tallies.iter().map(Tally::to_json);
        let events = self.events.iter().map(|Event { site, phase, start, length }| {
            let phase = if *phase == Phase::Compute { "compute" } else { "transfer" };
            format!(r#"[{site},"{phase}",{},{}]"#, start.as_nanos(), length.as_nanos())
        });
        format!(
            "{{\"rank\":{},\"seconds\":{},\"wait\":{},\"sites\":[\n{}],\n\"events\":[{}]}}",
            self.rank,
            seconds.as_secs_f64(),
            wait.as_secs_f64(),
            sites.collect::<Vec<_>>().join(",\n"),
            events.collect::<Vec<_>>().join(",")
        )
    }

    /// Writes the file, from the ranks' parts.
    pub fn save(&self, parts: &[Vec<u8>]) {
        let parts =
            parts.iter().filter(|part| !part.is_empty()).cloned().collect::<Vec<_>>().join(&b",\n"[..]);
        let head = format!("{{\"format\":\"pcc-profile\",\"version\":{VERSION},\"ranks\":[\n");
        if let Err(error) = std::fs::write(&self.path, [head.as_bytes(), &parts, b"]}\n"].concat()) {
            say(format_args!("pcc: cannot write the profile {}: {error}", self.path.display()));
        }
    }
}

impl Tally {
    fn end_visit(&mut self, visit: &Visit) {
        let [compute, transfer] = if visit.since.is_some() { visit.spent } else { self.typical };
        self.compute += compute;
        self.transfer += transfer;
        if visit.since.is_none() {
            self.skips -= 1;
        } else if visit.is_quiet {
            let length = (compute + transfer).as_nanos().max(1) as u64;
            self.skips = MOST_SKIPPED.min((SAMPLING_PERIOD.as_nanos() as u64 / length) as u32);
            self.typical = visit.spent;
        }
    }

    fn to_json(&self) -> String {
        let Self { calls, divided, messages, bytes, gathers, .. } = self;
        let [compute, transfer, wait] = [self.compute, self.transfer, self.wait].map(|it| it.as_secs_f64());
        let mut json = String::from(r#"{"site":""#);
        for letter in String::from_utf8_lossy(self.name).chars() {
            match letter {
                '"' | '\\' | ..' ' => _ = write!(json, "\\u{:04x}", u32::from(letter)),
                _ => json.push(letter),
            }
        }
        _ = write!(
            json,
            r#"","calls":{calls},"divided":{divided},"compute":{compute},"transfer":{transfer},"#
        );
        _ = write!(json, r#""wait":{wait},"messages":{messages},"bytes":{bytes},"gathers":{gathers}}}"#);
        json
    }
}
