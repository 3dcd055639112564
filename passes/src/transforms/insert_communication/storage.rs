//! Tells the runtime where distributed variables are, and when automatic ones end. It sees the heap by itself.
//!
//! A variable that is left out is safe: the loops that write it are not divided.

use crate::analysis::Analysis;
use crate::analysis::control::{Target, own_targets};
use crate::analysis::points_to::{Object, ObjectId};
use crate::distribution::{Families, Openness};
use crate::edits::Edits;
use crate::make;
use pcc_dialects::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub fn register<'p>(
    an: &Analysis<'p>,
    procs: &[&'p Proc],
    families: &Families,
    openness: &Openness,
    edits: &mut Edits,
) {
    let mut wanted: Table<ObjectId, ()> = families.all().map(|(object, _)| (object, ())).collect();
    // Any table that leads to distributed rows may be followed.
    let is_table = |object: &ObjectId| matches!(an.points_to.object(*object), Object::Var(var) if an.program[var].ty.is_array() && an.program[var].declaration.is_some());
    let rows = families.all().map(|(object, _)| object).collect();
    wanted.extend(an.points_to.holders_of(&rows).filter(is_table).map(|object| (object, ())));
    let mut in_main = FxHashSet::default();
    let (mains, others): (Vec<&Proc>, Vec<&Proc>) = procs.iter().partition(|proc| proc.flags.main);
    for proc in mains.into_iter().chain(others).filter(|proc| !proc.flags.frozen) {
        let scan = Scan::new(proc);
        let is_open = openness.is_open(proc.id);
        let mut seen = FxHashSet::default();
        for var in an.locals(proc).iter().chain(proc.imports.keys()).map(|var| &an.program[*var]) {
            let own = an.points_to.var(var.id);
            let Some(object) =
                own.iter().next().filter(|it| wanted.contains_key(it) && !in_main.contains(it))
            else {
                continue;
            };
            let is_plain = matches!(an.points_to.object(object), Object::Var(_))
                && var.storage != Storage::Reference
                && !var.ty.is_pointer()
                && an.is_addressable(proc, &Place::var(var))
                && !var.flags.external
                && proc.result != Some(var.id)
                && !scan.in_blocks.contains(&var.id);
            let is_automatic =
                matches!(var.storage, Storage::Automatic | Storage::Overlay { automatic: true, .. });
            let is_wanted_here = match is_automatic {
                true => is_open && var.owner == Some(proc.id) && scan.has_plain_exits,
                false => {
                    proc.flags.main
                        || scan.stores_address.contains(&var.id)
                        || (is_open && scan.named.contains(&var.id))
                }
            };
            if !is_plain || !is_wanted_here || an.local_twin(proc, var.id).is_none() || !seen.insert(object) {
                continue;
            }
            let Some(registration) = registration(an, proc, var, is_automatic) else { continue };
            match scan.declarations.get(&var.id) {
                Some(declaration) if can_follow(an, proc, declaration) => {
                    edits.after(declaration, [Stmt { location: declaration.location, ..registration }])
                }
                None if var.owner != Some(proc.id)
                    || proc.language.is_fortran()
                    || proc.params.contains(&var.id) =>
                {
                    edits.at_start(&proc.body, [registration]);
                    in_main.extend(proc.flags.main.then_some(object));
                }
                _ => {}
            }
        }
    }
}

fn registration(an: &Analysis, proc: &Proc, var: &Var, scoped: bool) -> Option<Stmt> {
    let (place, overlaid) = (Place::var(var), an.overlays.get(var.id));
    let bytes = match overlaid.map(|it| it.piece_bytes).or(an.program.bytes_of(&var.ty)) {
        Some(bytes) => Expr::int(bytes.try_into().ok()?),
        // A C array whose size only its definition gives.
        None if proc.language == Language::C && !scoped => return None,
        None => make::inquiry(Inquiry::Bytes, &place),
    };
    let (base, offset) = (make::address(place, proc.language), overlaid.map_or(0, |it| it.offset as i64));
    Some(make::dist(DistOp::Register { base, offset, bytes, scoped }, proc.location))
}

/// How a procedure uses its variables.
#[derive(Default)]
struct Scan<'p> {
    named: FxHashSet<VarId>,
    stores_address: FxHashSet<VarId>,
    declarations: FxHashMap<VarId, &'p Stmt>,
    /// The locals of Fortran BLOCKs.
    in_blocks: FxHashSet<VarId>,
    /// Whether every way in and out, and into a C block, is one that a registration can pair with.
    has_plain_exits: bool,
}

impl<'p> Scan<'p> {
    fn new(proc: &'p Proc) -> Self {
        let mut scan = Self { has_plain_exits: proc.entries.is_empty(), ..Self::default() };
        proc.body.walk(&mut |stmt| {
            match &stmt.kind {
                StmtKind::Declare(all) => scan.declarations.extend(all.iter().map(|it| (it.var, stmt))),
                StmtKind::Scope(scope) => scan.in_blocks.extend(&scope.locals),
                StmtKind::Return(_) => {}
                _ if proc.language.is_fortran() => scan.has_plain_exits &= !own_targets(stmt).contains(&Target::Outside),
                _ => {}
            }
            let stores = matches!(&stmt.kind, StmtKind::Assign(Assign { value, .. }) | StmtKind::Return(Some(value)) if value.ty.is_pointer());
            stmt.walk_nodes(&mut |node| match node {
                Node::Place(place) => scan.named.extend(place.as_var()),
                Node::Expr(Expr { kind: ExprKind::AddressOf(place), .. }) if stores => scan.stores_address.extend(place.variable()),
                Node::Expr(_) => {}
            });
        });
        scan
    }
}

/// Whether no jump can pass a statement that follows this declaration, and land in its scope.
fn can_follow<'p>(an: &Analysis<'p>, proc: &'p Proc, declaration: &Stmt) -> bool {
    let parent = an.parent(proc, declaration);
    let mut is_passed = parent.is_some_and(|it| matches!(it.kind, StmtKind::Switch(_)) || matches!(&it.kind, StmtKind::While(it) if it.start.stmts.iter().any(|it| std::ptr::eq(it, declaration))));
    let mut is_before = true;
    proc.body.walk(&mut |stmt| {
        is_before &= !std::ptr::eq(stmt, declaration);
        is_passed |= (is_before || parent.is_some())
            && own_targets(stmt).iter().any(|it| matches!(it, Target::Label(_)));
    });
    !is_passed && (declaration.origin.is_some() || parent.is_none_or(|it| !it.holes().is_empty()))
}
