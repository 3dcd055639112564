//! What procedures without source do, from a table that users extend (see `docs/effects.md`).

use pcc_dialects::ir::{ProcId, Program, SourceError};
use rustc_hash::FxHashMap;
use std::str::FromStr;
use strum::EnumString;

const BUILT_IN: &str = include_str!("../../data/effects.txt");

/// What a procedure does with what one argument points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Use {
    #[strum(serialize = "_")]
    Ignore,
    Read,
    /// May write.
    Write,
    /// May read and write.
    Update,
    /// Reads it, and ends its life.
    Free,
    /// Stores the address of new storage in it.
    Allocate,
    /// Calls it, with pointers into the other arguments.
    Call,
    /// Calls it when the program ends.
    Defer,
    /// It is a `va_list`: reads what the variable arguments of any call point at.
    List,
}

/// What a procedure does besides touching its arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    #[default]
    Pure,
    /// Keeps hidden state, which evolves alike on all ranks.
    State,
    /// Reseeds Fortran's random numbers, differently in each process.
    Seed,
    /// Only writes to a stream.
    Output,
    /// Reads or changes the world outside the process, and must do so once.
    World,
    /// Reads a clock.
    Clock,
    Exits,
}

#[derive(Clone, Debug, Default)]
pub struct Routine {
    /// The last one holds for any further arguments.
    uses: Vec<Use>,
    pub kind: Kind,
    /// Its result points at new storage.
    pub allocates: bool,
    /// It may copy pointers between its arguments.
    pub copies: bool,
    /// It sets `errno` for some arguments.
    pub sets_errno: bool,
    /// The argument that gives the number of bytes touched in each of the others.
    pub bytes: Option<u32>,
    /// It is in pcc's own table, so the runtime or a pass sees to it that it touches the world only once.
    is_built_in: bool,
}

impl Routine {
    pub fn use_of(&self, position: u32) -> Use {
        self.uses.get(position as usize).or(self.uses.last()).copied().unwrap_or(Use::Ignore)
    }

    /// Whether it must run once, and nothing can give the other ranks its results.
    pub fn needs_one_rank(&self) -> bool {
        matches!(self.kind, Kind::World | Kind::Clock) && !self.is_built_in
    }
}

impl FromStr for Routine {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (uses, traits) = text
            .trim()
            .strip_prefix('(')
            .and_then(|rest| rest.split_once(')'))
            .ok_or("expected the arguments' uses in parentheses, such as `(read, write)`")?;
        let uses = uses.split(',').map(str::trim).filter(|word| !word.is_empty());
        let uses = uses.map(|word| word.parse().map_err(|_| format!("`{word}` is not a use of an argument")));
        let mut routine = Self { uses: uses.collect::<Result<_, _>>()?, ..Self::default() };
        for word in traits.split_whitespace() {
            let unknown = || format!("`{word}` is not a property of a procedure");
            match (word, word.strip_prefix("bytes=").map(str::parse::<u32>)) {
                ("allocates", _) => routine.allocates = true,
                ("copies", _) => routine.copies = true,
                ("errno", _) => routine.sets_errno = true,
                (_, Some(Ok(position @ 1..))) => routine.bytes = Some(position - 1),
                _ => routine.kind = word.parse().map_err(|_| unknown())?,
            }
        }
        Ok(routine)
    }
}

/// Finds the first faulty line in a user's table.
pub fn check_effects(path: &str, text: &str) -> Result<(), SourceError> {
    Library::default().add(path, text)
}

#[derive(Debug, Default)]
pub struct Library(FxHashMap<String, Routine>);

impl Library {
    /// The built-in table, and then the user's, which the module carries.
    pub fn new(program: &Program) -> Result<Self, SourceError> {
        let mut library = Self::default();
        library.add("effects.txt", BUILT_IN)?;
        library.0.values_mut().for_each(|routine| routine.is_built_in = true);
        for (path, text) in program.files.values().flat_map(|file| &file.build.effects) {
            library.add(path, text)?;
        }
        Ok(library)
    }

    pub fn get(&self, proc: ProcId) -> Option<&Routine> {
        let name = proc.0.as_str();
        // A builtin is its library function, and `sinf` and `sinl` follow `sin`.
        let name = name.strip_prefix("__builtin_").filter(|_| !self.0.contains_key(name)).unwrap_or(name);
        let by_precision = || self.0.get(&format!("{}[fl]", name.strip_suffix(['f', 'l']).unwrap_or(name)));
        self.0.get(name).or_else(|| self.0.get(&format!("{name}[fl]"))).or_else(by_precision)
    }

    fn add(&mut self, path: &str, text: &str) -> Result<(), SourceError> {
        for (number, line) in (1..).zip(text.lines()) {
            let line = line.split('#').next().unwrap_or_default().trim();
            if line.is_empty() {
                continue;
            }
            let (names, rest) = line.split_at(line.find('(').unwrap_or(line.len()));
            let fault = |message| SourceError { path: path.into(), line: number, column: 1, message };
            let routine: Routine = rest.parse().map_err(fault)?;
            if names.is_empty() {
                return Err(fault("expected the names of procedures before the parentheses".into()));
            }
            self.0.extend(names.split_whitespace().map(|name| (name.to_owned(), routine.clone())));
        }
        Ok(())
    }
}

/// The operations that a mathematical function of either language is worth. A square root is one instruction,
/// and the others are long polynomials.
pub fn function_work(name: &str) -> Option<i64> {
    const TRANSCENDENTAL: &str =
        "sin cos tan asin acos atan atan2 sinh cosh tanh exp expm1 log log10 log1p pow cbrt erf";
    // A letter at either end gives the precision: `sinf`, `dsin`.
    let stems = [Some(name), name.strip_suffix(['f', 'l']), name.strip_prefix(['d', 'a'])];
    stems.into_iter().flatten().find_map(|stem| match stem {
        "sqrt" => Some(6),
        _ => TRANSCENDENTAL.split(' ').any(|it| it == stem).then_some(50),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variants_follow_their_function() {
        let library = Library::new(&Program::default()).unwrap();
        for name in ["sin", "sinf", "sinl", "__builtin_sinf", "erf", "erff", "ceil"] {
            assert_eq!(library.get(ProcId::new(name)).unwrap().kind, Kind::Pure, "{name}");
        }
        assert_eq!(library.get(ProcId::new("printf")).unwrap().use_of(7), Use::Read);
        assert!(library.get(ProcId::new("setjmp")).is_none());
    }

    #[test]
    fn a_bad_line_is_named() {
        let error = Library::default().add("mine.txt", "# solver\nsolve (read, wirte)").unwrap_err();
        assert_eq!(error.to_string(), "mine.txt:2:1: `wirte` is not a use of an argument");
    }
}
