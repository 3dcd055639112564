//! A progress bar on standard error. It shows only on a terminal, and only once the user has had to wait.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::io::IsTerminal;
use std::sync::OnceLock;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_millis(800);
const TICK: Duration = Duration::from_millis(200);
const TEMPLATE: &str = "{prefix:>12.cyan.bold} [{bar:24}] {pos}/{len} {elapsed:>3}  {wide_msg}";

static BAR: OnceLock<ProgressBar> = OnceLock::new();

/// Until this is called, the other functions draw nothing.
pub fn enable() {
    if !std::io::stderr().is_terminal() {
        return;
    }
    let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid").progress_chars("=> ");
    let bar = BAR.get_or_init(|| ProgressBar::hidden().with_style(style));
    std::thread::spawn(move || {
        std::thread::sleep(PATIENCE);
        bar.set_draw_target(ProgressDrawTarget::stderr());
        while !bar.is_finished() {
            // Before the first stage, pcc may be reading from the terminal.
            bar.length().inspect(|_| bar.tick());
            std::thread::sleep(TICK);
        }
    });
}

/// Starts a stage of so many steps, named by a verb such as `Compiling`.
pub fn stage(verb: &'static str, steps: usize) {
    if let Some(bar) = BAR.get() {
        bar.set_prefix(verb);
        bar.set_message("");
        bar.set_length(steps as u64);
        bar.set_position(0);
    }
}

/// Says that the stage's next step starts.
pub fn step(name: &str) {
    if let Some(bar) = BAR.get() {
        bar.set_message(name.replace(char::is_control, "?"));
        bar.inc(1);
    }
}

/// Clears the bar while something else is printed.
pub fn aside<T>(print: impl FnOnce() -> T) -> T {
    match BAR.get() {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}

pub fn finish() {
    BAR.get().inspect(|bar| bar.finish_and_clear());
}
