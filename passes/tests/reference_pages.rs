//! The generated pages under docs/ must be current. `PCC_UPDATE_DOCS=1 cargo test -p pcc-passes` rewrites them.

use std::path::Path;
use std::{env, fs};

const COMMAND: &str = "PCC_UPDATE_DOCS=1 cargo test -p pcc-passes --test reference_pages";

fn check(page: &str, source: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs").join(page);
    let current = format!("<!-- Generated from {source} by `{COMMAND}`. -->\n\n{text}");
    if env::var_os("PCC_UPDATE_DOCS").is_some() {
        fs::write(&path, &current).unwrap();
    }
    assert!(
        fs::read_to_string(&path).is_ok_and(|saved| saved == current),
        "{page} is stale; run `{COMMAND}`"
    );
}

#[test]
fn dialects() {
    check("dialects.md", "dialects/ods", pcc_dialects::REFERENCE);
}

#[test]
fn passes() {
    check("passes.md", "the table of passes", &pcc_passes::manager::reference());
}
