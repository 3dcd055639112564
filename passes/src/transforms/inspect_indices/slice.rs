//! Cuts a loop's body down to what decides which elements of some arrays it reads.

use crate::analysis::Analysis;
use crate::analysis::points_to::Objects;
use crate::analysis::touches::{Tag, Touches};
use crate::make;
use pcc_dialects::ir::*;

pub struct Slice {
    /// Assignments of scalars, loops, branches, and a `pcc_names` for each read.
    pub body: Block,
    /// The scalars that it sets, the loop's index among them.
    pub assigned: Table<VarId, ()>,
}

struct Slicer<'a, 'p> {
    an: &'a Analysis<'p>,
    language: Language,
    named: &'a Objects,
    /// The variables that the slice mentions.
    needed: Table<VarId, ()>,
    assigned: Table<VarId, ()>,
    /// What the statements that are left out write.
    left_out: Touches,
}

impl Slice {
    /// `None` if the reads cannot all be named, or if that takes more than scalars of its own.
    pub fn of<'p>(an: &Analysis<'p>, proc: &Proc, counted: &'p For, named: &Objects) -> Option<Self> {
        let index: Table<VarId, ()> = [(counted.index, ())].into_iter().collect();
        let (language, left_out) = (proc.language, Touches::default());
        let mut slicer =
            Slicer { an, language, named, needed: index.clone(), assigned: index.clone(), left_out };
        let body = loop {
            let known = slicer.needed.len();
            slicer.left_out = Touches::default();
            let body = slicer.loop_body(counted)?;
            if slicer.needed.len() == known {
                break Block::of(body);
            }
        };
        let Slicer { assigned, left_out, .. } = slicer;
        let is_own = |var: &VarId| {
            let Var { ty, storage, flags, .. } = &an.program[*var];
            ty.is_integer()
                && matches!(storage, Storage::Automatic | Storage::Static)
                && !flags.volatile
                && !left_out.clobbers(&an.points_to.var(*var), Tag::ANY)
        };
        assigned.keys().all(is_own).then_some(())?;
        sets_before_use(&body, &assigned, &mut index.clone()).then_some(Self { body, assigned })
    }
}

/// A loop without its body, and without all that is known of it.
pub fn header(counted: &For) -> For {
    let For { index, test, ref first, ref limit, ref step, .. } = *counted;
    let [first, limit, step] = [first, limit, step].map(Expr::clone);
    let (body, facts) = (Block::of(vec![]), LoopFacts { implied: true, ..LoopFacts::default() });
    For { index, declares: false, first, test, limit, step, body, facts, name: None }
}

pub fn around(header: For, body: Vec<Stmt>, at: Location) -> Stmt {
    Stmt::new(StmtKind::For(Box::new(For { body: Block::of(body), ..header })), at)
}

impl<'p> Slicer<'_, 'p> {
    fn loop_body(&mut self, counted: &'p For) -> Option<Vec<Stmt>> {
        (counted.facts.restructured.is_none() && !counted.facts.runs_by_block()).then_some(())?;
        self.block(&counted.body, false)
    }

    /// `is_followed` says that the slice has more to do in the same trip of the loop around it.
    fn block(&mut self, block: &'p Block, is_followed: bool) -> Option<Vec<Stmt>> {
        let mut backwards = vec![];
        for stmt in block.stmts.iter().rev() {
            backwards.extend(self.stmt(stmt, is_followed || !backwards.is_empty())?.into_iter().rev());
        }
        backwards.reverse();
        for stmt in &backwards {
            stmt.walk_nodes(&mut |node| self.needed.extend(variable(node).map(|var| (var, ()))));
        }
        Some(backwards)
    }

    fn stmt(&mut self, stmt: &'p Stmt, is_followed: bool) -> Option<Vec<Stmt>> {
        let (at, mut kept) = (stmt.location, vec![]);
        let mut can_name = true;
        stmt.parts(&mut |part| can_name &= self.name(part, true, at, &mut kept));
        can_name.then_some(())?;
        let names = kept.len();
        match &stmt.kind {
            StmtKind::Assign(assign) => kept.extend(self.assignment(assign.clone(), at)),
            StmtKind::Declare(all) => {
                for Declarator { var, value } in all {
                    let target = Place::var(&self.an.program[*var]);
                    self.assigned.extend(self.needed.get_key_value(var).map(|(var, ())| (*var, ())));
                    kept.extend(
                        value
                            .clone()
                            .and_then(|value| self.assignment(Assign { target, op: None, value }, at)),
                    );
                }
                // A later declarator may read what an earlier one sets.
                (names == 0 || kept.len() == names).then_some(())?;
            }
            StmtKind::For(counted) => {
                let body = self.loop_body(counted)?;
                // C tests the limit on every trip.
                (names == 0).then_some(())?;
                if !body.is_empty() || self.needed.contains_key(&counted.index) {
                    self.assigned.insert(counted.index, ());
                    self.needed.insert(counted.index, ());
                    kept.push(around(header(counted), body, at));
                }
            }
            StmtKind::If { condition, then, otherwise } => {
                let (then, otherwise) = (self.block(then, is_followed)?, self.block(otherwise, is_followed)?);
                if !then.is_empty() || !otherwise.is_empty() {
                    kept.push(make::branch(condition.clone(), then, otherwise, at));
                }
            }
            StmtKind::Scope(Scope { bindings, locals, name: None, body, .. })
                if bindings.is_empty() && locals.is_empty() =>
            {
                kept.extend(self.block(body, is_followed)?)
            }
            StmtKind::Group(body) => kept.extend(self.block(body, is_followed)?),
            StmtKind::Jump(Jump::Continue(None)) if !is_followed => {}
            StmtKind::Jump(Jump::Continue(None) | Jump::Break(None)) => {
                kept.push(Stmt::new(stmt.kind.clone(), at))
            }
            StmtKind::Eval(_) | StmtKind::Comment(_) => {}
            // In C it may declare a type or a constant, which the inspector could not see.
            StmtKind::Inert(_) if self.language.is_fortran() => {}
            _ => return None,
        }
        Some(kept)
    }

    fn assignment(&mut self, assign: Assign, at: Location) -> Option<Stmt> {
        let Some(var) = assign.target.as_var().filter(|var| self.needed.contains_key(var)) else {
            self.left_out.write(self.an.points_to.place(&assign.target).iter(), Tag::ANY);
            return None;
        };
        self.assigned.insert(var, ());
        Some(Stmt::new(StmtKind::Assign(assign), at))
    }

    /// Names the elements that a node reads. False if it reads some that cannot be named, or that it may skip.
    fn name(&mut self, node: Node, is_certain: bool, at: Location, names: &mut Vec<Stmt>) -> bool {
        let points_to = &self.an.points_to;
        let mut is_certain = is_certain;
        match node {
            Node::Expr(Expr { kind: ExprKind::Load(place), ty })
                if points_to.or_outside(points_to.place(place)).meets(self.named) =>
            {
                let address = make::address((**place).clone(), self.language);
                names.push(make::runtime_statement("names", [address], at));
                if !is_certain || !ty.is_arithmetic() || has_no_address(self.an, place) {
                    return false;
                }
            }
            Node::Expr(Expr {
                kind: ExprKind::Select(_) | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..),
                ..
            }) => is_certain = false,
            Node::Expr(Expr {
                kind: ExprKind::Call(_) | ExprKind::Opaque(_) | ExprKind::Assign { .. },
                ..
            }) => {
                let mut touches = Touches::default();
                self.an.add_node(node, at, &mut touches);
                self.left_out.add_writes(&touches);
                if self.named.iter().any(|object| touches.reads.contains_key(&object)) {
                    return false;
                }
            }
            _ => {}
        }
        let mut can_name = true;
        node.parts(&mut |part| can_name &= self.name(part, is_certain, at, names));
        can_name
    }
}

pub fn variable(node: Node) -> Option<VarId> {
    if let Node::Place(place) = node { place.as_var() } else { None }
}

/// Whether no value of an `assigned` variable comes from outside an iteration. `set` has those that it has set.
fn sets_before_use(block: &Block, assigned: &Table<VarId, ()>, set: &mut Table<VarId, ()>) -> bool {
    block.stmts.iter().all(|stmt| {
        let is_unset =
            |node| variable(node).is_some_and(|var| assigned.contains_key(&var) && !set.contains_key(&var));
        let mut reads_unset = false;
        match &stmt.kind {
            StmtKind::Assign(Assign { op: None, value, .. }) => {
                reads_unset = Node::Expr(value).any(&mut &is_unset)
            }
            _ => stmt.walk_nodes(&mut |node| reads_unset |= is_unset(node)),
        }
        match &stmt.kind {
            StmtKind::Assign(assign) => set.extend(assign.target.as_var().map(|var| (var, ()))),
            StmtKind::For(counted) => set.extend([(counted.index, ())]),
            _ => {}
        }
        let mut arms = vec![];
        for inner in stmt.blocks() {
            let mut own = set.clone();
            reads_unset |= !sets_before_use(inner, assigned, &mut own);
            arms.push(own);
        }
        if let [then, otherwise] = &arms[..] {
            set.extend(then.keys().filter(|var| otherwise.contains_key(*var)).map(|var| (*var, ())));
        }
        !reads_unset
    })
}

/// Whether a place is a bit-field, or a part of a complex number.
fn has_no_address(an: &Analysis, place: &Place) -> bool {
    let PlaceKind::Member(whole, name) = &place.kind else { return false };
    let record = if let Type::Record(id) = &whole.ty { an.program.records.get(id) } else { None };
    !record.is_some_and(|it| it.fields.iter().any(|field| field.name == *name && field.offset.is_some()))
}
