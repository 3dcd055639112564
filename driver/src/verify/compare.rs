//! Finds the first difference between two runs.

use crate::runner::Outcome;
use itertools::{EitherOrBoth, Itertools};
use regex_lite::Regex;
use std::sync::LazyLock;

static REAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[-+]?(?:(?:\d+\.\d*|\.\d+)(?:[eEdD][-+]?\d+)?|\d+[eE][-+]?\d+)").expect("a valid pattern")
});

/// Printed reals may differ by the relative tolerance; all else must be equal.
pub fn first_difference(serial: &Outcome, got: &Outcome, tolerance: f64) -> Option<String> {
    if serial.status != got.status {
        let stderr = lines(&got.stderr).take(10).map(|line| format!("\n  {}", show(line))).join("");
        return Some(format!(
            "the exit status is {}, not {}{}",
            got.status,
            serial.status,
            stderr.trim_end()
        ));
    }
    let in_file = |path| match (serial.files.get(path), got.files.get(path)) {
        (Some(serial), Some(got)) => in_text(&format!("the file {path:?}"), serial, got, tolerance),
        (Some(_), None) => Some(format!("the file {path:?} is missing")),
        _ => Some(format!("the serial run leaves no file {path:?}")),
    };
    in_text("standard output", &serial.stdout, &got.stdout, tolerance)
        .or_else(|| in_stderr(&serial.stderr, &got.stderr, tolerance))
        .or_else(|| serial.files.keys().merge(got.files.keys()).dedup().find_map(in_file))
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n')
}

fn show(line: &[u8]) -> String {
    String::from_utf8_lossy(line).replace(char::is_control, " ")
}

fn in_text(what: &str, serial: &[u8], got: &[u8], tolerance: f64) -> Option<String> {
    let agrees =
        |pair: &EitherOrBoth<_>| pair.clone().both().is_some_and(|(a, b)| same_line(a, b, tolerance));
    let (index, pair) = lines(serial).zip_longest(lines(got)).find_position(|pair| !agrees(pair))?;
    let (serial, got) = pair.or(b"(nothing)", b"(nothing)");
    // Both lines are shown from shortly before the place where they part.
    let start = serial.iter().zip(got).take_while(|(a, b)| a == b).count().saturating_sub(80);
    let [serial, got] = [serial, got].map(|line| show(&line[start..line.len().min(start + 160)]));
    Some(format!("{what} differs at line {}\n  serial: {serial}\n  pcc:    {got}", index + 1))
}

/// A launcher adds lines of its own, and a backtrace holds addresses. Every other line of the serial run must
/// be there, as often as it was.
fn in_stderr(serial: &[u8], got: &[u8], tolerance: f64) -> Option<String> {
    let is_backtrace = |line: &[u8]| matches!(line, [b'#', b'0'..=b'9', ..] | [b'\t', b'a', b't', b' ', ..]);
    let (expected, found) = (lines(serial).counts(), lines(got).counts());
    let count = |text, line| lines(text).filter(|other| same_line(line, other, tolerance)).count();
    let mut suspects = lines(serial).filter(|line| !line.is_empty() && !is_backtrace(line));
    let line = suspects
        .find(|line| expected.get(line) != found.get(line) && count(serial, line) != count(got, line))?;
    let (times, expected) = (count(got, line), count(serial, line));
    Some(format!("standard error has this line {times} times, not {expected}:\n  {}", show(line)))
}

fn same_line(serial: &[u8], got: &[u8], tolerance: f64) -> bool {
    if serial == got || tolerance == 0.0 {
        return serial == got;
    }
    let [serial, got] =
        [serial, got].map(|line| line.iter().map(|&byte| char::from(byte)).collect::<String>());
    let words = |line| REAL.split(line).map(|part| part.split_whitespace().collect_vec()).collect_vec();
    let value = |real: regex_lite::Match| real.as_str().replace(['d', 'D'], "e").parse().unwrap_or(f64::NAN);
    let mut reals = REAL.find_iter(&serial).map(value).zip(REAL.find_iter(&got).map(value));
    words(&serial) == words(&got) && reals.all(|(a, b)| (a - b).abs() <= tolerance * a.abs().max(b.abs()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printing(stdout: &str, stderr: &str) -> Outcome {
        Outcome { stdout: stdout.into(), stderr: stderr.into(), ..Outcome::default() }
    }

    #[test]
    fn only_reals_have_a_tolerance() {
        assert!(same_line(b"sum  1.0000000001D+03 of 7", b"sum 1000.0 of 7", 1e-9));
        assert!(!same_line(b"sum 1000.0000001", b"sum 1000.0", 0.0));
        assert!(!same_line(b"sum 1000.01", b"sum 1000.0", 1e-9));
        assert!(!same_line(b"count 100000000001", b"count 100000000002", 1e-9));
    }

    #[test]
    fn the_first_differing_line_is_shown() {
        let difference = first_difference(&printing("a\nb\nc\n", ""), &printing("a\nB\nC\n", ""), 0.0);
        assert_eq!(difference.unwrap(), "standard output differs at line 2\n  serial: b\n  pcc:    B");
    }

    #[test]
    fn standard_error_may_gain_lines_but_not_repeat_them() {
        let serial = printing("", "STOP 3\n");
        assert_eq!(first_difference(&serial, &printing("", "STOP 3\nmpirun noticed\n"), 0.0), None);
        let difference = first_difference(&serial, &printing("", "STOP 3\nSTOP 3\n"), 0.0);
        assert_eq!(difference.unwrap(), "standard error has this line 2 times, not 1:\n  STOP 3");
    }

    #[test]
    fn a_missing_file_is_a_difference() {
        let serial = Outcome { files: [("log".into(), vec![])].into(), ..Outcome::default() };
        assert_eq!(
            first_difference(&serial, &Outcome::default(), 0.0).unwrap(),
            "the file \"log\" is missing"
        );
    }
}
