//! Makes the new version of a nest, and the test that chooses between it and the original.

use super::Settings;
use super::code::{Code, LONGEST_NAME, arithmetic, int, minus, plus};
use super::formulas::Piece;
use super::nest::Nest;
use super::ranks::Slabs;
use super::scan::Scanner;
use super::steps::STEPS_A_TILE;
use super::tiles::Sharing;
use super::tiling::{Phase, Plan, Proof};
use crate::analysis::isl::Set;
use crate::analysis::streams::VECTOR_SPEEDUP;
use crate::analysis::symbolic::Poly;
use crate::edits::Edits;
use crate::make::{self, widened};
use crate::renaming::{declared_in, named_in};
use itertools::Itertools;
use pcc_dialects::ir::*;
use std::ops::Range;

/// Code that does what a loop does, if a condition holds where the loop starts.
pub struct Version {
    pub summary: &'static str,
    pub condition: Expr,
    pub code: Stmt,
}

pub fn version<'a, 'p>(
    nest: &Nest<'a, 'p>,
    plan: &Plan<'p>,
    proofs: &[Proof<'a>],
    slabs: Option<Slabs>,
    settings: &Settings,
    edits: &mut Edits,
) -> Option<Version> {
    let worthwhile = worthwhile(nest, plan, settings.is_forced);
    let usable = nest.exceptions.iter().fold(worthwhile, |usable, (statement, exception)| {
        usable.subtract(&nest.image(&[Piece::all(*statement, vec![]).and(exception)]).parameters())
    });
    (!usable.is_empty()).then_some(())?;
    let parameters = nest.parameters.borrow().clone();
    let value = |(number, monomial)| {
        let value =
            nest.an.symbols.to_expr(&Poly::term(monomial, 1)).filter(|it| is_safe_to_evaluate(nest, it))?;
        Some((format!("p{number}"), value))
    };
    let values = parameters.into_iter().enumerate().filter_map(value).collect_vec();
    let names = values.iter().map(|(name, value)| (name.clone(), widened(value.clone()))).collect();
    let code = Code::new(edits, nest.proc, nest.root().location);
    let mut scanner = Scanner { nest, code, machine: settings.machine, known: nest.points(":"), names };
    let mut condition = scanner.test(&usable)?.unwrap_or_else(make::always);

    scanner.known = usable;
    if let Some(slabs) = slabs.as_ref().filter(|_| !settings.is_forced) {
        condition = make::test(BinaryOp::And, condition, scanner.has_long_slabs(slabs)?);
    }
    // A slab's ends are known only inside its partition.
    let is_end = |value: &Expr| slabs.iter().flat_map(|it| &it.ends).any(|it| value.as_load() == Some(it));
    let copies = values
        .into_iter()
        .filter(|(_, value)| !is_end(value))
        .map(|(name, value)| (scanner.bind(&name, &label(nest, &name, &value)), value))
        .collect_vec();
    let sharing = scanner.sharing(plan, slabs, settings);
    let mut body = vec![];
    for (tiling, proof) in plan.tilings.iter().zip(proofs) {
        body.extend(scanner.tiles(tiling, proof, &sharing)?);
    }
    let used = body.iter().flat_map(named_in).collect_vec();
    let copies = copies.into_iter().filter(|(copy, _)| copy.as_var().is_some_and(|var| used.contains(&var)));
    let body = copies.map(|(copy, value)| scanner.code.set(&copy, value)).chain(body).collect();
    Some(Version { summary: plan.summary, condition, code: scanner.code.close(vec![], body) })
}

/// The values of the parameters for which the loops have enough trips.
fn worthwhile<'a>(nest: &Nest<'a, '_>, plan: &Plan, is_forced: bool) -> Set<'a> {
    let (statement, trips) = &plan.least_trips;
    let (tuple, domain) = (nest.tuple(*statement), nest.holding(&nest.statements[*statement].domain));
    let [other_tuple, other_domain] = [&tuple, &domain].map(|it| it.replace('x', "y"));
    let is_long = |(depth, trips): (usize, &i64)| {
        let gap = if is_forced { 0 } else { trips - 1 };
        nest.points(&format!(
            "[{tuple}, {other_tuple}] : {domain} and {other_domain} and y{depth} - x{depth} >= {gap}"
        ))
        .parameters()
    };
    trips.iter().enumerate().map(is_long).fold(nest.points(":"), |all, one| all.given(&one))
}

impl Scanner<'_, '_, '_, '_> {
    fn sharing(&self, plan: &Plan, slabs: Option<Slabs>, settings: &Settings) -> Sharing {
        let instances = |depths: Range<usize>| self.instances(plan, depths).filter(|_| !settings.is_forced);
        let all = || instances(0..plan.least_trips.1.len());
        let scaled = |count: Expr, by: i64| {
            let operations = arithmetic(BinaryOp::Mul, count, int(by * self.operations(plan)));
            arithmetic(BinaryOp::Div, operations, int(VECTOR_SPEEDUP))
        };
        match slabs {
            Some(slabs) => Sharing::Slabs(slabs, instances(2..3).map(|it| scaled(it, STEPS_A_TILE))),
            None if settings.has_threads => Sharing::Threads(
                all().map(|it| make::test(BinaryOp::Ge, it, int(settings.least_shared_work()))),
            ),
            None if settings.divides_tiles => Sharing::Ranks(all().map(|it| scaled(it, 1))),
            None => Sharing::Nobody,
        }
    }

    /// The product of the trips at these depths, for the statement that the gain is in.
    fn instances(&self, plan: &Plan, depths: Range<usize>) -> Option<Expr> {
        let count = |depth| {
            let indices = Piece::all(plan.least_trips.0, vec![format!("x{depth}")]);
            let [least, greatest] = self.extent(&self.nest.image(&[indices]))?;
            Some(plus(minus(greatest, least), int(1)))
        };
        let counts: Vec<Expr> = depths.map(count).collect::<Option<_>>()?;
        counts.into_iter().map(widened).reduce(|all, one| arithmetic(BinaryOp::Mul, all, one))
    }

    /// The operations in one point of the innermost loops. A product's kernel keeps its operands in registers.
    fn operations(&self, plan: &Plan) -> i64 {
        let has_kernel =
            plan.tilings.iter().flat_map(|it| &it.phases).any(|it| matches!(it, Phase::Multiply(_)));
        let hot = self.nest.statements.iter().filter(|it| it.loops.len() == self.nest.depth());
        if has_kernel { 1 } else { hot.map(|it| it.accesses.len() as i64).sum() }
    }
}

/// What to call the copy of a parameter.
fn label(nest: &Nest, name: &str, value: &Expr) -> String {
    let var = value.as_load().and_then(Place::as_var).and_then(|var| nest.an.program.vars.get(&var));
    format!(
        "{:.LONGEST_NAME$}.{name}",
        var.filter(|it| !it.flags.generated).map_or("bound", |it| it.name.as_str())
    )
}

/// Whether a value can be computed where the nest starts, even if the loop that uses it is never reached.
pub fn is_safe_to_evaluate(nest: &Nest, value: &Expr) -> bool {
    let (root, declared) = (nest.loops[0].counted, declared_in(nest.root()));
    let is_in_header = |wanted: &Place| {
        [&root.first, &root.limit]
            .into_iter()
            .any(|it| Node::Expr(it).any(&mut |it| matches!(it, Node::Place(it) if it == wanted)))
    };
    fn is_safe(node: Node, is_present: &dyn Fn(&Place) -> bool) -> bool {
        let mut is_fine = match node {
            // Asking for a bound reads the descriptor, and no element.
            Node::Expr(Expr {
                kind: ExprKind::Inquiry(Inquiry::Lower(_) | Inquiry::Upper(_) | Inquiry::Extent(_), place),
                ..
            }) => {
                return match &place.kind {
                    PlaceKind::Deref(pointer, None) => is_safe(Node::Expr(pointer), is_present),
                    _ => is_present(place),
                };
            }
            Node::Expr(Expr { kind: ExprKind::Inquiry(..), .. }) => false,
            Node::Expr(Expr {
                kind: ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem | BinaryOp::Pow, _, right),
                ..
            }) => {
                matches!(right.kind, ExprKind::Int(1..))
            }
            Node::Expr(_) => true,
            Node::Place(place) => is_present(place),
        };
        node.parts(&mut |part| is_fine &= is_safe(part, is_present));
        is_fine
    }
    let is_present = |place: &Place| match &place.kind {
        _ if is_in_header(place) => true,
        PlaceKind::Var(var) => {
            !declared.contains(var) && nest.an.program.vars.get(var).is_none_or(|it| !it.flags.optional)
        }
        PlaceKind::Index(_, subscripts) => {
            subscripts.iter().all(|it| matches!(it, Subscript::At(Expr { kind: ExprKind::Int(_), .. })))
        }
        PlaceKind::Member(..) => true,
        _ => false,
    };
    let mut local = value.clone();
    let is_named_here = Node::Expr(value).any(&mut |it| matches!(it, Node::Place(it) if it.as_var().is_some_and(|it| !nest.an.program.vars.contains_key(&it))))
        || (nest.an.localize(nest.proc, NodeMut::Expr(&mut local)) && local == *value);
    is_named_here && is_safe(Node::Expr(value), &is_present)
}
