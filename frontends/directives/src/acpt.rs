//! The `acpt` lines that `pcc --annotate` writes, of which a user can edit times, ranks, merges and reductions.
//!
//! ```text
//! #pragma acpt TASK (5 21000 FUNC solve 0) (1 (2 704))
//! #pragma acpt INFO (operations=70000 apart)
//! #pragma acpt REDUCT (+: total)
//! #pragma acpt + Block Start Merge
//! ```
//!
//! Kinds, edges and DATA lines are for people. pcc finds those again, so no edit of them changes a result.

use crate::Parsed;
use crate::findings::Findings;
use crate::own::reductions;
use crate::site::Site;
use crate::words::Words;
use itertools::Itertools;
use pcc_dialects::ir::*;

#[derive(Default)]
pub struct Reader<'p> {
    /// Each `Block Start` that has not ended, and for a merge its first statement.
    open: Vec<(Site<'p>, Option<&'p Stmt>)>,
}

impl<'p> Reader<'p> {
    pub fn read(&mut self, site: Site<'p>, findings: &mut Findings) -> Parsed {
        let mut words = Words::new(&site.line.text);
        let next = || site.next_statement().ok_or("a statement must follow this directive");
        match words.keyword(&["task", "data", "info", "reduct", "+"])? {
            "task" => task(words, findings.advise_task(next()?, false))?,
            "info" => info(words, findings.advise_task(next()?, false))?,
            "reduct" => reduct(site, words, findings.advise(site)?)?,
            "+" if words.keyword(&["block start", "block end"])? == "block start" => {
                let first = words.take("merge").then(next).transpose()?;
                words.end()?;
                self.open.push((site, first));
                // The lines before a merge are about the merged task.
                if let Some(first) = first {
                    let [part, merged] = [false, true].map(|it| *findings.advise_task(first, it));
                    *findings.advise_task(first, true) = TaskAdvice { merged: true, joins: None, ..part };
                    *findings.advise_task(first, false) = TaskAdvice { merged: false, ..merged };
                }
            }
            "+" => {
                words.end()?;
                let (start, first) = self.open.pop().ok_or("this `Block End` has no `Block Start`")?;
                for part in first.into_iter().flat_map(|first| following(start, first, site)) {
                    findings.advise_task(part, false).joins = Some(Joining::Always);
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), SourceError> {
        self.open
            .pop()
            .map_or(Ok(()), |(site, _)| Err(site.error("this `Block Start` has no `Block End`".into())))
    }
}

/// The statements after `first` in its block, up to a later directive.
fn following<'p>(start: Site<'p>, first: &Stmt, end: Site) -> Vec<&'p Stmt> {
    let mut blocks: Vec<&Block> = start.proc.iter().map(|proc| &proc.body).collect();
    start.proc.iter().for_each(|proc| proc.body.walk(&mut |stmt| blocks.extend(stmt.blocks())));
    let later = |block: &'p Block| block.stmts.iter().skip_while(|it| !std::ptr::eq(*it, first)).skip(1);
    let is_inside = |stmt: &&Stmt| stmt.span().is_some_and(|span| span.start < end.line.start);
    blocks.into_iter().flat_map(later).take_while(is_inside).collect()
}

/// The words in the first parentheses.
fn fields(mut words: Words) -> Parsed<Vec<String>> {
    words.expect("(")?;
    let rest = words.rest().to_lowercase().replace("job()", "?");
    let (inside, _) = rest.split_once(')').ok_or("expected `)` at the end")?;
    Ok(inside.split_whitespace().map(String::from).collect())
}

fn whole<T: std::str::FromStr>(word: &str, what: &str) -> Parsed<T> {
    word.parse().map_err(|_| format!("expected {what}, and found `{word}`"))
}

fn task(words: Words, advice: &mut TaskAdvice) -> Parsed {
    let [_, time, _, .., ranks] = &fields(words)?[..] else {
        return Err("expected `TASK (number nanoseconds kind ranks)`".into());
    };
    advice.time = (time != "?").then(|| whole(time, "a time in whole nanoseconds")).transpose()?;
    advice.most_ranks = Some(whole(ranks, "a number of ranks")?).filter(|ranks| *ranks > 0);
    Ok(())
}

fn info(words: Words, advice: &mut TaskAdvice) -> Parsed {
    for field in fields(words)? {
        match field.split_once('=') {
            Some(("operations", count)) => advice.operations = Some(whole(count, "a number of operations")?),
            Some(_) => {}
            None if field == "apart" => advice.joins = Some(Joining::Never),
            None => return Err(format!("expected `apart` or `name=value`, and found `{field}`")),
        }
    }
    Ok(())
}

fn reduct(site: Site, words: Words, advice: &mut Advice) -> Parsed {
    if fields(words)? == ["none"] {
        advice.serial = true;
        return Ok(());
    }
    for group in words.rest().split_inclusive(')') {
        // A type may follow the name, which says nothing new.
        let untyped = group.trim_end_matches(')').split(':').take(2).join(":") + ")";
        advice.reductions.extend(reductions(site, &mut Words::new(&untyped))?);
    }
    Ok(())
}
