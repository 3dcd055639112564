//! Makes a failing batch smaller: first by whole programs, then by statements.

use super::model::*;

/// The smallest programs found for which `fails` still holds.
pub fn shrink(mut programs: Vec<Program>, mut fails: impl FnMut(&[Program]) -> bool) -> Vec<Program> {
    while programs.len() > 1 {
        let (left, right) = programs.split_at(programs.len() / 2);
        let Some(half) = [left, right].into_iter().find(|half| fails(half)) else { break };
        programs = half.to_vec();
    }
    for program in 0..programs.len() {
        drop_unused_procedures(&mut programs[program]);
        // Outer blocks come first, and later blocks keep their numbers while this one shrinks.
        let mut number = 0;
        while let Some(length) = blocks(&mut programs[program], number, |block| block.len()) {
            let mut chunk = length.div_ceil(2);
            while chunk > 0 {
                let mut end = blocks(&mut programs[program], number, |block| block.len()).unwrap_or(0);
                while end > 0 {
                    let start = end.saturating_sub(chunk);
                    let mut smaller = programs.clone();
                    blocks(&mut smaller[program], number, |block| block.drain(start..end).count());
                    drop_unused_procedures(&mut smaller[program]);
                    if fails(&smaller) {
                        programs = smaller;
                    }
                    end = start;
                }
                chunk /= 2;
            }
            number += 1;
        }
    }
    programs
}

/// Applies `edit` to the block with this number. Callers' blocks come before their callees'.
fn blocks(program: &mut Program, mut number: usize, edit: impl Fn(&mut Block) -> usize) -> Option<usize> {
    let mut procedures = program.main.iter_mut().chain(program.procedures.iter_mut().rev());
    procedures.find_map(|procedure| find_within(&mut procedure.body, &mut number)).map(edit)
}

/// The block that has `skip` others before it.
fn find_within<'a>(statements: &'a mut [Stmt], skip: &mut usize) -> Option<&'a mut Block> {
    statements.iter_mut().find_map(|statement| match statement {
        Stmt::For(.., body) | Stmt::Optional(body) | Stmt::Forall { body, .. } => find(body, skip),
        Stmt::If(_, yes, no) | Stmt::Where(_, yes, no) => find(yes, skip).or_else(|| find(no, skip)),
        Stmt::Switch(_, arms) => arms.iter_mut().find_map(|arm| find(arm, skip)),
        Stmt::Group(inner) | Stmt::While(.., inner) => find_within(inner, skip),
        _ => None,
    })
}

fn find<'a>(block: &'a mut Block, skip: &mut usize) -> Option<&'a mut Block> {
    let Some(fewer) = skip.checked_sub(1) else { return Some(block) };
    *skip = fewer;
    find_within(block, skip)
}

fn drop_unused_procedures(program: &mut Program) {
    // The debug form of a body holds the name of each callee, in quotes.
    let mut callers = format!("{:?}{:?}", program.entries, program.main.as_ref().map(|main| &main.body));
    for position in (0..program.procedures.len()).rev() {
        match callers.contains(&format!("{:?}", program.procedures[position].name)) {
            true => callers += &format!("{:?}", program.procedures[position].body),
            false => drop(program.procedures.remove(position)),
        }
    }
}
