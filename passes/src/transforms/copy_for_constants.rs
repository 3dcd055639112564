//! Gives a nest inside a shared loop a copy for the small constants that its bounds are likely to be. A compiler
//! unrolls by such a constant in the serial program, but loses it where a team's code becomes a procedure of its own.
//!
//! ```text
//! r = 2                                     omp.share: do y = 1, n
//! omp.share: do y = 1, n            =>        if (r == 2) then: do x = 1, n: do d = -r, r ...
//!   do x = 1, n: do d = -r, r ...             else:             do x = 1, n: do d = -r, r ...
//! ```
//!
//! Both arms hold the same code, so a wrong guess costs only the test.

use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::edits::Edits;
use crate::renaming::declared_in;
use crate::threads::usage::can_be_copied;
use crate::threads::{as_construct, as_counted, only_loop};
use crate::{Options, Pass, make};
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;
use std::ops::RangeInclusive;

pub const PASS: Pass = Pass {
    name: "copy-for-constants",
    summary: "Gives a nest inside a shared loop a copy for the small constants that its bounds are likely to be.",
    options: &[],
    run,
};

/// Compilers unroll loops of about this length whole.
const SMALL: RangeInclusive<i64> = 1..=16;
/// Longer nests are not worth writing twice.
const MOST_STATEMENTS: usize = 24;

/// For each variable, the constant that all its assignments and all calls give it, if they agree.
#[derive(Default)]
struct Guesses(FxHashMap<VarId, Option<i64>>);

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    let mut nests = vec![];
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| nests.extend(nests_within(program, stmt)));
    }
    if nests.is_empty() {
        return Ok(());
    }
    let (guesses, mut edits) = (Guesses::new(&Analysis::new(program)?), Edits::default());
    for nest in nests {
        let Some(condition) = guesses.test(program, nest) else { continue };
        let mut copy = Block::of(vec![nest.clone()]);
        copy.walk_mut(&mut |it| it.loop_facts_mut().into_iter().for_each(|it| *it = LoopFacts::of_copy()));
        let at = nest.location;
        edits.replace(nest, move |nest| vec![make::branch(condition, copy.stmts, vec![nest], at)]);
    }
    edits.apply(program);
    Ok(())
}

/// The short nests of the source that stand right in the body of a shared loop, and are no part of its construct.
fn nests_within<'p>(program: &Program, stmt: &'p Stmt) -> Vec<&'p Stmt> {
    let binds_more = |it: &Clause| matches!(it, Clause::Collapse(_) | Clause::Pipeline { .. });
    let share = as_construct(stmt, Construct::Share).filter(|it| !it.clauses.iter().any(binds_more));
    let Some(shared) = share.and_then(|it| as_counted(only_loop(&it.body)?)) else { return vec![] };
    let is_short = |nest: &&Stmt| {
        let mut size = 0;
        nest.walk(&mut |_| size += 1);
        size <= MOST_STATEMENTS
    };
    let nests = shared.body.stmts.iter().filter(|it| as_counted(it).is_some_and(|it| !it.facts.implied));
    nests.filter(is_short).filter(|it| can_be_copied(program, it)).collect()
}

impl Guesses {
    fn new(an: &Analysis) -> Self {
        let mut this = Self::default();
        for proc in an.calls.top_down() {
            for site in an.calls.sites(proc.id) {
                for arg in site.call.iter().flat_map(|it| &it.args) {
                    let value = match &arg.value {
                        Operand::Value(value) => this.value(value),
                        Operand::Reference(place) => place.as_var().and_then(|var| this.of(var)),
                    };
                    this.give(proc.params.get(arg.position as usize).copied(), value);
                }
            }
            proc.body.walk(&mut |stmt| match &stmt.kind {
                StmtKind::Assign(Assign { target, op, value }) => {
                    this.give(target.as_var(), this.value(value).filter(|_| op.is_none()))
                }
                StmtKind::Declare(all) => {
                    for (var, value) in all.iter().filter_map(|it| Some((it.var, it.value.as_ref()?))) {
                        this.give(Some(var), this.value(value));
                    }
                }
                StmtKind::For(counted) => this.give(Some(counted.index), None),
                _ => {}
            });
        }
        this
    }

    fn give(&mut self, var: Option<VarId>, value: Option<i64>) {
        let Some(var) = var else { return };
        self.0.entry(var).and_modify(|known| *known = value.filter(|_| value == *known)).or_insert(value);
    }

    fn of(&self, var: VarId) -> Option<i64> {
        self.0.get(&var).copied().flatten()
    }

    fn value(&self, expr: &Expr) -> Option<i64> {
        constant(expr).or_else(|| self.of(expr.bare().as_load()?.as_var()?))
    }

    /// The test that the variables are as guessed, for each loop of a nest whose bounds have no others.
    fn test(&self, program: &Program, nest: &Stmt) -> Option<Expr> {
        let (declared, mut tests) = (declared_in(nest), vec![]);
        let test = |place: &Place| {
            let var = place.as_var().filter(|var| !declared.contains(var) && place.ty.is_integer())?;
            let VarFlags { optional, volatile, constant, .. } = program[var].flags;
            let guess =
                self.of(var).filter(|it| SMALL.contains(it) && !(optional || volatile || constant))?;
            Some(make::test(BinaryOp::Eq, place.clone().load(), Expr::int(guess)))
        };
        nest.walk(&mut |stmt| {
            let mut own = vec![];
            stmt.walk_nodes(&mut |node| match node {
                Node::Place(place) if as_counted(stmt).is_some_and(|it| place.as_var() != Some(it.index)) => {
                    own.push(test(place))
                }
                _ => {}
            });
            tests.extend(own.into_iter().collect::<Option<Vec<_>>>().unwrap_or_default());
        });
        make::joined(BinaryOp::And, tests.into_iter().unique())
    }
}
