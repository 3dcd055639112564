//! Branches and scopes: IF, SELECT, WHERE, BLOCK and ASSOCIATE.

use super::blocks::spanning;
use super::calls::by_reference;
use super::syntax::whole_statements;
use super::*;

use itertools::Itertools;
use std::ops::Range;

/// The statement that opens each arm, the arm's body, and the statement after it.
type Arm<'t> = (Node<'t>, Node<'t>, Node<'t>);

fn arms<'t>(openings_and_bodies: impl Iterator<Item = [Node<'t>; 2]>, end: Node<'t>) -> Vec<Arm<'t>> {
    let all = openings_and_bodies.chain([[end, end]]);
    all.tuple_windows().map(|([opening, body], [next, _])| (opening, body, next)).collect()
}

/// The arms of an `IfConstruct` or a `WhereConstruct`, which have the same form.
fn conditional_arms(node: Node) -> Vec<Arm> {
    let [header, body, middle, last, end] = node.members();
    let later = middle.children().chain(last.present()).map(Node::members);
    arms([[header, body]].into_iter().chain(later), end)
}

/// The arms of any SELECT construct.
fn select_arms(node: Node) -> Vec<Arm> {
    arms(node.child(1).children().map(Node::members), node.child(2))
}

fn condition_of(opening: Node) -> Option<Node> {
    opening.child(0).children().find(|member| member.kind() == Kind::Expr)
}

pub fn construct_name(construct: Node) -> Option<Name> {
    construct.child(0).child(0).child(0).present().map(word)
}

impl<'t> Lowerer<'t> {
    pub(super) fn construct(&mut self, node: Node<'t>) -> Option<StmtKind> {
        let kind = match node.kind() {
            Kind::DoConstruct => return self.do_construct(node),
            Kind::ForallConstruct => return self.forall_construct(node),
            Kind::WhereConstruct => self.where_construct(node),
            Kind::IfConstruct => self.if_chain(&conditional_arms(node))?,
            Kind::CaseConstruct => self.select_case(node),
            Kind::SelectTypeConstruct | Kind::SelectRankConstruct => self.select_type(node)?,
            Kind::BlockConstruct => self.block_construct(node),
            Kind::AssociateConstruct => self.associate(node)?,
            _ => return None,
        };
        Some(self.with_ways_out(kind, node))
    }

    /// Adds what leads to the end of a construct: an EXIT that names it, or a jump to its END statement.
    fn with_ways_out(&self, mut kind: StmtKind, node: Node) -> StmtKind {
        let name = construct_name(node).filter(|name| self.current.exited_constructs.contains(name));
        if name.is_some() && !matches!(kind, StmtKind::Scope(_)) {
            kind =
                StmtKind::Scope(Scope { name, body: Block::of(vec![self.made(kind)]), ..Scope::default() });
        }
        match node.children().last().and_then(|end| self.label_of(end)) {
            Some(label) => StmtKind::Group(Block::of(vec![self.made(kind), Stmt { origin: None, ..label }])),
            None => kind,
        }
    }

    pub(super) fn logical_if(&mut self, statement: Node<'t>) -> StmtKind {
        let [condition, action] = statement.child(0).members();
        let condition = self.expr(condition);
        StmtKind::If { condition, then: self.bare_block(statement, action), otherwise: Block::default() }
    }

    fn if_chain(&mut self, arms: &[Arm<'t>]) -> Option<StmtKind> {
        let (&(opening, body, next), later) = arms.split_first()?;
        let condition = self.expr(condition_of(opening)?);
        let then = self.block(opening, body, next);
        let otherwise = match later.first().zip(later.last()) {
            None => Block::default(),
            Some((&(opening, body, end), _)) if condition_of(opening).is_none() => {
                self.block(opening, body, end)
            }
            Some((&(opening, ..), &(.., end))) => {
                let start = self.labelled_range(opening).start;
                let span = Span {
                    end: self.gap(start..self.labelled_range(end).start).end,
                    ..self.span(start..start + 1)
                };
                let kind = self.if_chain(later)?;
                let nested = Stmt { kind, location: self.sources.location(start), origin: Some(span.into()) };
                Block { bare: true, ..spanning(vec![nested], span) }
            }
        };
        Some(StmtKind::If { condition, then, otherwise })
    }

    pub(super) fn where_statement(&mut self, node: Node<'t>) -> Option<StmtKind> {
        let [mask, assignment] = node.members();
        let mask = self.expr(mask);
        let assignment =
            self.assignment(assignment, Text::default()).filter(|it| matches!(it, StmtKind::Assign(_)))?;
        Some(StmtKind::Where(vec![(Some(mask), Block::of(vec![self.made(assignment)]))]))
    }

    fn where_construct(&mut self, node: Node<'t>) -> StmtKind {
        let arm = |(opening, body, next)| {
            (condition_of(opening).map(|it| self.expr(it)), self.block(opening, body, next))
        };
        StmtKind::Where(conditional_arms(node).into_iter().map(arm).collect())
    }

    fn select_case(&mut self, node: Node<'t>) -> StmtKind {
        let value = self.expr(node.child(0).child(0).child(1));
        let arm = |(opening, body, next): Arm<'t>| {
            let Range { start, end } = self.split_label(opening).1;
            // The construct's name goes, as it does from the other statements.
            let name = opening.child(0).child(1).source();
            (self.sources.text(start..name.map_or(end, |name| name.start)), self.block(opening, body, next))
        };
        let arms = select_arms(node);
        // Only DEFAULT selects without an expression.
        let has_default =
            arms.iter().any(|(opening, ..)| opening.child(0).child(0).all(Kind::Expr).next().is_none());
        StmtKind::Switch(Switch { value, arms: arms.into_iter().map(arm).collect(), has_default })
    }

    /// SELECT TYPE and SELECT RANK: a scope for each guard, whose body may or may not run.
    fn select_type(&mut self, node: Node<'t>) -> Option<StmtKind> {
        let [header, _, end] = node.members();
        let [_, alias, selector] = header.child(0).members();
        let name = word(alias.present().or_else(|| selector.all(Kind::Name).next())?);
        let value = self.expr(selector);
        let mut guards = Vec::new();
        for (opening, body, next) in select_arms(node) {
            // Each guard has a symbol of its own for the name, with its own type.
            let is_alias = |(_, symbol): &(SymbolId, &Symbol)| {
                symbol.class == Class::AssocEntity
                    && name == symbol.name
                    && !self.vars.contains_key(&symbol.ultimate)
            };
            let uses = body.all(Kind::Name).filter_map(|it| self.resolve(it)).filter(is_alias);
            let outermost =
                uses.map(|(id, _)| id).min_by_key(|&id| self.enclosing(self.tree[id].owner).count());
            let bindings =
                outermost.map(|id| (self.variable(id), by_reference(value.clone()))).into_iter().collect();
            let test = calls::spelled_as("a type guard", ".true.".into(), value.clone());
            let condition = Expr::new(ExprKind::Opaque(test.into()), Type::LOGICAL);
            let arm = StmtKind::If {
                condition,
                then: self.block(opening, body, next),
                otherwise: Block::default(),
            };
            let (open, body) = (self.statement_text(opening), Block::of(vec![self.made(arm)]));
            guards.push(self.made(StmtKind::Scope(Scope { open, bindings, body, ..Scope::default() })));
        }
        let (open, close) = (self.statement_text(header), self.statement_text(end));
        Some(StmtKind::Scope(Scope {
            open,
            close,
            name: construct_name(node),
            body: Block::of(guards),
            ..Scope::default()
        }))
    }

    fn block_construct(&mut self, node: Node<'t>) -> StmtKind {
        let [header, specification, body, end] = node.members();
        let mut locals = Vec::new();
        let declared = self.range(specification).unwrap_or_default();
        for name in specification.all(Kind::Name) {
            let is_local = |symbol: &Symbol| {
                self.tree[symbol.owner].kind == ScopeKind::BlockConstruct
                    && symbol.at.is_some_and(|at| declared.contains(&at))
            };
            if self.resolve(name).is_some_and(|(_, symbol)| is_local(symbol)) {
                locals.extend(self.named_variable(name));
            }
        }
        let opening = [header].into_iter().chain(whole_statements(specification)).collect_vec();
        let open = bstr::join("\n", opening.iter().map(|&it| self.statement_text(it))).into();
        let mut body = self.block(opening[opening.len() - 1], body, end);
        self.prepend_specification_effects(specification.child(0), &mut body);
        StmtKind::Scope(Scope {
            open,
            close: self.statement_text(end),
            locals: locals.into_iter().unique().collect(),
            name: construct_name(node),
            body,
            bindings: Vec::new(),
        })
    }

    fn associate(&mut self, node: Node<'t>) -> Option<StmtKind> {
        let [header, body, end] = node.members();
        let binding = |association: Node<'t>| {
            let selector = by_reference(self.expr(association.child(1)));
            Some((self.named_variable(association.child(0))?, selector))
        };
        let bindings = header.child(0).child(1).children().map(binding).collect::<Option<_>>()?;
        let body = self.block(header, body, end);
        Some(StmtKind::Scope(Scope { bindings, body, name: construct_name(node), ..Scope::default() }))
    }
}
