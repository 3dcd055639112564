//! A profile as text.

use super::{Profile, SiteSummary};
use indicatif::DecimalBytes;

pub fn text(profile: &Profile, top: usize) -> String {
    let (sites, ranks) = (profile.summary(), &profile.ranks);
    let seconds = profile.mean(ranks.iter().map(|rank| rank.seconds));
    let width = sites.iter().map(|site| name(site).chars().count()).fold(OUTSIDE.len(), usize::max);
    let share = |part: f64| format!("{:.1}%", 100.0 * part / seconds.max(f64::MIN_POSITIVE));
    let row = |site: &str, cells: &[String]| {
        format!("{site:<width$}{}\n", cells.iter().map(|cell| format!(" {cell:>9}")).collect::<String>())
    };

    let mut text = format!(
        "{} ranks, {:.3} s. Times are means over the ranks, in seconds.\n\n",
        ranks.len(),
        profile.seconds()
    );
    let titles = ["time", "share", "transfer", "wait", "imbalance", "calls", "divided", "messages", "bytes"];
    text += &row("site", &titles.map(String::from));
    for site in sites.iter().take(top) {
        let [time, transfer, wait] = [site.seconds, site.transfer, site.wait].map(|it| format!("{it:.4}"));
        let [calls, divided, messages] = [site.calls, site.divided, site.messages].map(|it| it.to_string());
        let (imbalance, bytes) =
            (format!("{:.0}%", 100.0 * site.imbalance), DecimalBytes(site.bytes).to_string());
        text += &row(
            &name(site),
            &[time, share(site.seconds), transfer, wait, imbalance, calls, divided, messages, bytes],
        );
    }
    let rest = |all: f64, of: fn(&SiteSummary) -> f64| (all - sites.iter().map(of).sum::<f64>()).max(0.0);
    let (time, wait) =
        (rest(seconds, |it| it.seconds), rest(profile.mean(ranks.iter().map(|it| it.wait)), |it| it.wait));
    text += &row(OUTSIDE, &[format!("{time:.4}"), share(time), String::new(), format!("{wait:.4}")]);

    for site in sites.iter().filter(|site| site.gathers_repeatedly) {
        text += &format!("\n{} gathers a whole array inside a loop, {} times.\n", name(site), site.gathers);
        text += &source_line(site).map(|line| format!("    {line}\n")).unwrap_or_default();
    }
    if sites.iter().any(|site| site.gathers_repeatedly) {
        text += "A gather's cost does not fall with more ranks. `pcc --report` says why the code there needs it.\n";
    }
    text
}

/// What every rank runs between the sites, with its I/O and its clocks.
const OUTSIDE: &str = "(other code)";

fn name(site: &SiteSummary) -> String {
    if site.line == 0 { site.file.clone() } else { format!("{}:{}", site.file, site.line) }
}

/// The site's text, if its file is in the working folder.
fn source_line(site: &SiteSummary) -> Option<String> {
    let bytes = std::fs::read(std::path::Path::new(&site.file).file_name()?).ok()?;
    Some(String::from_utf8_lossy(&bytes).lines().nth((site.line as usize).checked_sub(1)?)?.trim().into())
}
