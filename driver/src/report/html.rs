//! The report as one self-contained page: the source, with each loop's verdict under its header.

use super::{Loop, Report};
use itertools::Itertools;

const HEAD: &str = "<!DOCTYPE html>
<html lang=\"en\"><meta charset=\"utf-8\"><title>pcc report</title>
<style>
  body { font-family: sans-serif; margin: 2em; color-scheme: light dark }
  pre { margin: 0 }
  pre span { opacity: .5; user-select: none }
  details { margin: .2em 0 .2em 4em; padding: .2em .6em; border-left: .3em solid; background: #8882 }
  .parallel { border-color: #2a2 } .pipeline { border-color: #d90 } .serial { border-color: #d33 }
</style>
";

impl Report<'_> {
    pub(super) fn html(&self) -> String {
        let mut page = format!("{HEAD}<h1>pcc report</h1>\n<p>{}</p>\n", escape(&self.summary()));
        for (path, loops) in &self.loops.iter().chunk_by(|it| it.file) {
            let loops = loops.into_group_map_by(|it| it.line);
            let file = self.program.files.values().find(|file| file.path == path);
            let source = String::from_utf8_lossy(file.map_or(&[], |file| &file.bytes));
            page += &format!("<h2>{}</h2>\n", escape(path));
            for (number, line) in (1..).zip(source.lines()) {
                page += &format!("<pre><span>{number:5} </span>{}</pre>\n", escape(line));
                page.extend(loops.get(&number).into_iter().flatten().map(|it| self.note(it)));
            }
        }
        page + "</html>\n"
    }

    fn note(&self, entry: &Loop) -> String {
        let details = entry.details(self.program).iter().map(|line| escape(line)).join("<br>");
        let (class, headline) = (entry.class, escape(&entry.headline()));
        format!("<details open class=\"{class}\"><summary>{headline}</summary>{details}</details>\n")
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
