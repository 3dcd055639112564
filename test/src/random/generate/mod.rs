//! Makes a random program that is valid by construction.
//!
//! The generator knows the value of each size, though the compiler does not, and an interval for each index.
//! With those it keeps subscripts in bounds. Every variable is initialised, and every stored value is below
//! `PRIME`, so nothing overflows or rounds. Loops are parallel by intent only: what the generator gets wrong
//! there, or spoils on purpose, is a dependence for the compiler to find.

mod array_syntax;
mod calls;
mod inductions;
mod nests;
mod reductions;
mod steps;
mod subscripts;
mod tasks;
mod values;
mod variables;

use super::model::*;
use fastrand::Rng;
use std::ops::RangeInclusive;
use std::rc::Rc;

/// An integer expression, and bounds on its value.
#[derive(Clone)]
struct Bounded {
    expr: Expr,
    low: i64,
    high: i64,
}

/// What the code at one point may use.
#[derive(Clone, Default)]
struct Scope {
    arrays: Vec<Var>,
    /// Those of the arrays that may be written.
    outputs: Vec<Var>,
    /// Arrays of rank one that a loop's iteration fills before it reads them.
    scratch: Vec<Var>,
    /// Scalars that may be read.
    inputs: Vec<Var>,
    /// Scalars that an iteration sets before it reads them.
    temporaries: Vec<Var>,
    /// Variables with values that the generator knows.
    sizes: Vec<(Var, i64)>,
    /// Loop indices and index arguments, from the outermost.
    indices: Vec<Bounded>,
    /// The labels of the enclosing counted loops.
    loops: Vec<u32>,
    /// Storage that the current nest writes, and so seldom reads.
    avoided: Vec<String>,
    /// Storage that must not be touched.
    banned: Option<String>,
    /// The extents of the array expression that is being made.
    shape: Option<Vec<i64>>,
    forbids_calls: bool,
    /// Whether the procedure has nothing to free and no result to set.
    may_return: bool,
    call_depth: usize,
}

struct Generator {
    rng: Rng,
    language: Language,
    /// Whether it keeps to what plain MPI source can do: whole arrays, written a plane or a row at a time.
    is_regular: bool,
    /// The type of most arrays, so that arguments find a match.
    usual_type: Type,
    serial_number: u32,
    /// A global flag that is never set, though no compiler can know that.
    debug: Option<Var>,
    program: Program,
    callees: Vec<calls::Callee>,
    procedure: Procedure,
    scope: Scope,
}

/// If `is_main`, the program's own code is in the main program and not in a procedure.
pub fn program(seed: u64, language: Language, suffix: String, is_main: bool, is_regular: bool) -> Program {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        language,
        is_regular,
        usual_type: Type::Int,
        serial_number: 0,
        debug: None,
        program: Program { suffix, globals: vec![], procedures: vec![], entries: vec![], main: None },
        callees: Vec::new(),
        procedure: Procedure::default(),
        scope: Scope::default(),
    };
    generator.usual_type = generator.pick(&[Type::Int, Type::Double, Type::Double, Type::Long, Type::Float]);
    generator.declare_sizes();
    generator.declare_data(is_main);
    generator.procedure.body = generator.whole_run();
    let run = std::mem::take(&mut generator.procedure);
    match is_main {
        true => generator.program.main = Some(run),
        false => generator.add_entry("run", run),
    }
    generator.program
}

impl Generator {
    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    /// As [`Self::chance`], for what a regular program never does.
    fn wild_chance(&mut self, percent: u32) -> bool {
        self.chance(percent) && !self.is_regular
    }

    fn between(&mut self, range: RangeInclusive<i64>) -> i64 {
        self.rng.i64(range)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// One of the variables that pass the test and are not banned.
    fn pick_if(&mut self, choices: fn(&Scope) -> &Vec<Var>, test: impl Fn(&Var) -> bool) -> Option<Var> {
        let is_allowed = |var: &&Var| self.scope.banned.as_ref() != Some(&var.storage) && test(var);
        self.rng.choice(choices(&self.scope).iter().filter(is_allowed).collect::<Vec<_>>()).cloned()
    }

    /// Makes code whose changes to the scope end with it.
    fn scoped<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let made = make(self);
        self.scope = outer;
        made
    }

    fn number(&mut self) -> u32 {
        self.serial_number += 1;
        self.serial_number
    }

    fn local_name(&mut self, stem: &str) -> String {
        format!("{stem}{}", self.number())
    }

    fn global_name(&mut self, stem: &str) -> String {
        self.local_name(stem) + &self.program.suffix
    }

    fn add_local(&mut self, variable: Variable) -> Var {
        let var = Rc::new(variable);
        self.procedure.locals.push(var.clone());
        var
    }

    fn add_entry(&mut self, stem: &str, procedure: Procedure) {
        let name = format!("{stem}{}", self.program.suffix);
        self.program.entries.push(name.clone());
        self.program.procedures.push(Procedure { name, ..procedure });
    }
}
