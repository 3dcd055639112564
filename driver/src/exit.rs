//! How an error ends pcc. One that is neither a `Usage` nor a `Fault` is the fault of the input or the machine.

use crate::crash;
use crate::error::{Diagnosed, Fault, Rendered, Usage, write_stderr};

/// Prints the error, and returns the exit status that it stands for.
pub fn show(error: &anyhow::Error) -> u8 {
    if let Some(error) = error.downcast_ref::<clap::Error>() {
        _ = error.print();
        return if error.use_stderr() { 2 } else { 0 };
    }
    if error.is::<Fault>() {
        crash::report(&format!("{error:#}"));
    }
    match (error.downcast_ref(), error.downcast_ref()) {
        (Some(Rendered(text)), _) | (_, Some(Diagnosed { text, .. })) => write_stderr(text),
        (None, None) => write_stderr(&format!("pcc: error: {error:#}\n")),
    }
    if error.is::<Usage>() { 2 } else { 1 }
}
