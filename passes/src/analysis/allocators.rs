//! Finds where the program allocates, and the functions that only wrap an allocation.

use super::library::{Library, Use};
use pcc_dialects::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// A node of the analysed program, by its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site(usize);

pub fn site<T>(node: &T) -> Site {
    Site(std::ptr::from_ref(node).addr())
}

/// The allocatable that an assignment may give a new target.
pub fn reallocated(assign: &Assign) -> Option<&Place> {
    let PlaceKind::Deref(pointer, None) = &assign.target.kind else { return None };
    let is_allocatable = matches!(pointer.ty, Type::Pointer { kind: PointerKind::Allocatable, .. });
    let is_fill = assign.target.ty.is_array() && !assign.value.ty.is_array();
    pointer.as_load().filter(|_| is_allocatable && !is_fill)
}

/// For each allocation, itself and the calls of wrappers that hand its result on.
pub fn allocation_sites(program: &Program, library: &Library) -> Table<Site, Vec<Site>> {
    let mut finder = Wrappers { program, library, known: FxHashMap::default() };
    let mut sites: Table<Site, Vec<Site>> = Table::default();
    let mut handed_on: Vec<(Site, Vec<Site>)> = vec![];
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| {
            let mut here = match &stmt.kind {
                StmtKind::Allocate(allocate) => {
                    allocate.objects.iter().map(|(pointer, _)| site(pointer)).collect()
                }
                StmtKind::Assign(assign) if reallocated(assign).is_some() => vec![site(assign)],
                _ => vec![],
            };
            stmt.walk_nodes(&mut |node| {
                if let Node::Expr(Expr { kind: ExprKind::Call(call), .. }) = node
                    && let Some(inner) = finder.origins(call)
                {
                    here.push(site(&**call));
                    handed_on.push((site(&**call), inner));
                }
            });
            sites.extend(here.into_iter().map(|at| (at, vec![at])));
        });
    }
    for (outer, inner) in handed_on {
        inner.iter().for_each(|at| sites[at].push(outer));
    }
    sites
}

struct Wrappers<'a> {
    program: &'a Program,
    library: &'a Library,
    known: FxHashMap<ProcId, Option<Vec<Site>>>,
}

impl Wrappers<'_> {
    /// If the call allocates, the allocations inside it whose result it returns.
    fn origins(&mut self, call: &Call) -> Option<Vec<Site>> {
        let Callee::Direct(callee, _) = call.callee else { return None };
        let Some(proc) = self.program.procs.get(&callee) else {
            let routine = self.library.get(callee)?;
            let stores = call.args.iter().any(|arg| routine.use_of(arg.position) == Use::Allocate);
            return (routine.allocates || stores).then(Vec::new);
        };
        if !self.known.contains_key(&callee) {
            // A recursive function meets this first answer.
            self.known.insert(callee, None);
            let found = self.returned(proc);
            self.known.insert(callee, found);
        }
        self.known[&callee].clone()
    }

    /// The allocations that a function returns, if it returns nothing else but null.
    fn returned(&mut self, proc: &Proc) -> Option<Vec<Site>> {
        let mut values = vec![];
        proc.body.walk(&mut |stmt| {
            if let StmtKind::Return(Some(value)) = &stmt.kind {
                values.push(value);
            }
        });
        let (mut sites, mut seen) = (vec![], FxHashSet::default());
        while let Some(value) = values.pop() {
            match &uncast(value).kind {
                ExprKind::Int(_) if value.ty.is_pointer() => {}
                ExprKind::Call(call) if value.ty.is_pointer() => sites.extend(self.with_origins(call)?),
                ExprKind::Load(place) if value.ty.is_pointer() => {
                    let var = place.as_var().filter(|var| !proc.params.contains(var))?;
                    if self.program[var].storage != Storage::Automatic {
                        return None;
                    }
                    if seen.insert(var) {
                        sites.extend(self.definitions(proc, var, &mut values)?);
                    }
                }
                _ => return None,
            }
        }
        (!sites.is_empty()).then_some(sites)
    }

    fn with_origins(&mut self, call: &Call) -> Option<Vec<Site>> {
        Some([self.origins(call)?, vec![site(call)]].concat())
    }

    /// Collects the values assigned to `var`, and gives the calls that allocate through its address.
    /// Fails if anything else can set it.
    fn definitions<'e>(
        &mut self,
        proc: &'e Proc,
        var: VarId,
        values: &mut Vec<&'e Expr>,
    ) -> Option<Vec<Site>> {
        let is_address =
            |expr: &Expr| matches!(&expr.kind, ExprKind::AddressOf(it) if it.as_var() == Some(var));
        let (mut sites, mut addresses, mut hidden) = (vec![], 0, false);
        proc.body.walk(&mut |stmt| {
            let mut assigns = vec![];
            match &stmt.kind {
                StmtKind::Assign(assign) => assigns.push(assign),
                StmtKind::Declare(all) => {
                    values.extend(all.iter().filter(|it| it.var == var).flat_map(|it| &it.value))
                }
                StmtKind::For(counted) => hidden |= counted.index == var,
                StmtKind::Opaque(opaque) => hidden |= opaque.jumps || opaque.writes.contains(&var),
                _ => {}
            }
            stmt.walk_nodes(&mut |node| match node {
                Node::Expr(expr) if is_address(expr) => addresses += 1,
                Node::Expr(Expr { kind: ExprKind::Assign { assign, .. }, .. }) => assigns.push(assign),
                Node::Expr(Expr { kind: ExprKind::Opaque(it), .. }) => {
                    hidden |= it.jumps || it.writes.contains(&var)
                }
                Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => {
                    let Callee::Direct(callee, _) = call.callee else { return };
                    let routine =
                        self.library.get(callee).filter(|_| !self.program.procs.contains_key(&callee));
                    let fills = |arg: &Arg| {
                        routine.is_some_and(|it| it.use_of(arg.position) == Use::Allocate)
                            && matches!(&arg.value, Operand::Value(it) if is_address(uncast(it)))
                    };
                    sites.extend(call.args.iter().any(fills).then(|| site(&**call)));
                }
                _ => {}
            });
            let own = assigns.into_iter().filter(|it| it.target.as_var() == Some(var) && it.op.is_none());
            values.extend(own.map(|assign| &assign.value));
        });
        (!hidden && addresses == sites.len()).then_some(sites)
    }
}

fn uncast(expr: &Expr) -> &Expr {
    match &expr.bare().kind {
        ExprKind::Convert { value, .. } => uncast(value),
        _ => expr.bare(),
    }
}
