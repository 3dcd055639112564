//! A profile's events in the Trace Event format, with a track for each rank.

use super::{Event, Profile, RankProfile};
use serde_json::{Value, json};

pub fn to_json(profile: &Profile) -> String {
    let events: Vec<_> = profile.ranks.iter().flat_map(track).collect();
    json!({"displayTimeUnit": "ns", "traceEvents": events}).to_string()
}

fn track(profile: &RankProfile) -> impl Iterator<Item = Value> {
    // Perfetto keeps thread 0 for the kernel's idle task.
    let (rank, thread) = (profile.rank, profile.rank.saturating_add(1));
    let title = json!({"ph": "M", "name": "thread_name", "pid": 1, "tid": thread, "args": {"name": format!("rank {rank}")}});
    let slices = profile.events.iter().filter_map(move |Event(site, phase, start, length)| {
        let site = &profile.sites.get(*site)?.site;
        let name = if phase == "compute" { site.clone() } else { format!("{phase} {site}") };
        let [start, length] = [start, length].map(|&nanoseconds| nanoseconds as f64 / 1000.0);
        Some(json!({"ph": "X", "name": name, "cat": phase, "pid": 1, "tid": thread, "ts": start, "dur": length}))
    });
    [title].into_iter().chain(slices)
}
