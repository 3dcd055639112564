//! The report as one self-contained page.
//!
//! The page holds the JSON report and the sources as data, and the scripts in `page/` draw them. Users' text
//! appears nowhere else, so this is the one place where it must be escaped.

use super::Report;
use crate::backend::Printed;
use crate::diagnostics::{manual, terminal};
use imara_diff::{Algorithm, Diff, InternedInput};
use itertools::Itertools;
use pcc_dialects::ir::{Language, SourceFile};
use regex_lite::Regex;
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::Path;

macro_rules! page_files {
    ($($name:literal),* $(,)?) => { [$(include_str!(concat!("page/", $name))),*] };
}

const TEMPLATE: &str = include_str!("page/page.html");
const STYLES: &[&str] = &page_files!["frame.css", "code.css", "panels.css"];
/// Modules, each after those that it imports. They become one script, so no two may define the same name.
const SCRIPTS: &[&str] = &page_files![
    "dom.js",
    "data.js",
    "widgets.js",
    "virtual.js",
    "highlight.js",
    "code.js",
    "arrows.js",
    "pictures.js",
    "transfers.js",
    "layouts.js",
    "inspector.js",
    "source.js",
    "compare.js",
    "tasks.js",
    "profile.js",
    "list.js",
    "main.js",
];

#[derive(Serialize)]
struct Page<'a> {
    title: String,
    target: &'a str,
    report: &'a Report<'a>,
    files: Vec<File<'a>>,
    /// What `pcc explain` says of each code.
    explanations: BTreeMap<&'a str, String>,
}

#[derive(Serialize)]
struct File<'a> {
    path: &'a str,
    language: Language,
    text: String,
    generated: Option<Generated>,
}

#[derive(Serialize)]
struct Generated {
    text: String,
    /// Counting from 0, the serial lines `[0]..[1]` give way to the generated ones that end at `[2]`.
    changes: Vec<[u32; 3]>,
}

impl Report<'_> {
    /// `generated` is the source that pcc writes for the target.
    pub fn html(&self, target: &str, generated: &Printed) -> String {
        let main = self.program.main().and_then(|main| self.program.files.get(&main.location.file));
        let all = main.into_iter().chain(self.program.files.values());
        let files = all.unique_by(|file| &file.path).map(|file| File::new(file, generated)).collect_vec();
        let title = files.first().and_then(|file| Path::new(file.path).file_name()).unwrap_or_default();
        let codes = self.explanations().map(|reason| reason.code.as_str()).unique();
        let explanations =
            codes.filter_map(|code| Some((code, manual::look_up(code)?.unwrapped()))).collect();
        let page = Page { title: title.display().to_string(), target, report: self, files, explanations };

        // Without `<`, no text can end the element or open a comment in it.
        let data =
            serde_json::to_string(&page).expect("its maps have strings as keys").replace('<', "\\u003c");
        TEMPLATE
            .replacen("<!-- style -->", &format!("<style>\n{}</style>", STYLES.concat()), 1)
            .replacen("<!-- script -->", &format!("<script type=\"module\">\n{}</script>", script()), 1)
            .replacen(
                "<!-- data -->",
                &format!("<script id=\"data\" type=\"application/json\">{data}</script>"),
                1,
            )
    }
}

fn script() -> String {
    let links = Regex::new(r"(?m)^import [^;]*;\n|^export ").expect("it is valid");
    links.replace_all(&SCRIPTS.join("\n"), "").into()
}

impl<'a> File<'a> {
    fn new(file: &'a SourceFile, generated: &Printed) -> Self {
        let text = terminal::same_length_text(&file.bytes);
        let printed = generated.iter().find(|(id, bytes)| *id == file.id && *bytes != *file.bytes);
        let generated = printed.map(|(_, bytes)| Generated::new(&text, terminal::same_length_text(bytes)));
        Self { path: &file.path, language: file.language, text, generated }
    }
}

impl Generated {
    /// Lines that have only moved to the right count as the same.
    fn new(serial: &str, text: String) -> Self {
        let mut lines = InternedInput::default();
        lines.update_before(serial.lines().map(str::trim));
        lines.update_after(text.lines().map(str::trim));
        let diff = Diff::compute(Algorithm::Histogram, &lines);
        let changes = diff.hunks().map(|hunk| [hunk.before.start, hunk.before.end, hunk.after.end]).collect();
        Self { text, changes }
    }
}
