//! A parse tree, and cursors into it.

use crate::ffi::{NONE, RawNode};
use crate::*;
use std::ops::{Index, Range};

pub struct Tree<'u> {
    unit: &'u Unit,
    nodes: &'u [RawNode],
    kinds: Vec<Kind>,
    pub cooked: &'u [u8],
    pub tables: Tables,
}

impl<'u> Tree<'u> {
    pub(crate) fn new(unit: &'u Unit, nodes: &'u [RawNode], cooked: &'u [u8], mut tables: Tables) -> Self {
        for name in &mut tables.kinds {
            name.drain(..name.rfind(':').map_or(0, |colon| colon + 1));
        }
        let kinds = tables.kinds.iter().map(|name| name.parse().unwrap_or(Kind::Other)).collect();
        Self { unit, nodes, kinds, cooked, tables }
    }

    /// The program units.
    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }.child(0)
    }

    /// Where a cooked character was written; `None` if Flang inserted it.
    pub fn locate(&self, offset: u32) -> Option<Position> {
        self.unit.locate(offset)
    }

    pub fn symbols(&self) -> impl Iterator<Item = (SymbolId, &Symbol)> {
        (0..).map(SymbolId).zip(&self.tables.symbols)
    }

    pub fn scopes(&self) -> impl Iterator<Item = (ScopeId, &Scope)> {
        (0..).map(ScopeId).zip(&self.tables.scopes)
    }
}

macro_rules! index_by {
    ($($id:ty => $table:ident: $item:ty),*) => {$(
        impl Index<$id> for Tree<'_> {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.tables.$table[id.0 as usize]
            }
        }
    )*};
}

index_by!(SymbolId => symbols: Symbol, ScopeId => scopes: Scope, TypeId => types: Type);

/// An object of one of Flang's parse-tree classes. Its children are the class's members, in order.
#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree<'t>,
    index: u32,
}

fn present(number: u32) -> Option<u32> {
    (number != NONE).then_some(number)
}

impl<'t> Node<'t> {
    fn raw(self) -> &'t RawNode {
        &self.tree.nodes[self.index as usize]
    }

    fn at(self, index: u32) -> Self {
        Self { index, ..self }
    }

    pub fn kind(self) -> Kind {
        self.tree.kinds[self.raw().kind as usize]
    }

    /// The name of its class, or of the enumerator that it is.
    pub fn class_name(self) -> &'t str {
        &self.tree.tables.kinds[self.raw().kind as usize]
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let within = move |index| (index < self.raw().end).then(|| self.at(index));
        std::iter::successors(within(self.index + 1), move |child| within(child.raw().end))
    }

    /// # Panics
    /// If the node's class has no such member.
    pub fn child(self, position: usize) -> Self {
        self.children()
            .nth(position)
            .unwrap_or_else(|| panic!("{} has no member {position}", self.class_name()))
    }

    /// The first `N` members.
    pub fn members<const N: usize>(self) -> [Self; N] {
        std::array::from_fn(|position| self.child(position))
    }

    /// This node, unless it is an absent optional.
    pub fn present(self) -> Option<Self> {
        (self.kind() != Kind::Absent).then_some(self)
    }

    /// This node and all below it, in source order.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> {
        (self.index..self.raw().end).map(move |index| self.at(index))
    }

    /// The nodes that start before this one, nearest first.
    pub fn preceding(self) -> impl Iterator<Item = Self> {
        (0..self.index).rev().map(move |index| self.at(index))
    }

    /// The descendants of one kind.
    pub fn all(self, kind: Kind) -> impl DoubleEndedIterator<Item = Self> {
        self.descendants().filter(move |node| node.kind() == kind)
    }

    /// Its range in the cooked source. Statements (with their labels), expressions and names have one.
    pub fn source(self) -> Option<Range<u32>> {
        Some(present(self.raw().from)?..present(self.raw().to)?)
    }

    pub fn text(self) -> &'t [u8] {
        self.source()
            .map_or(&[], |range| self.tree.cooked[range.start as usize..range.end as usize].trim_ascii())
    }

    /// A statement's label, a number, a truth value, or the value of a constant integer expression.
    pub fn value(self) -> Option<i64> {
        self.raw().has_value.then_some(self.raw().value)
    }

    /// The type of an expression or variable, or of its elements.
    pub fn ty(self) -> Option<TypeId> {
        present(self.raw().ty).map(TypeId)
    }

    pub fn rank(self) -> u8 {
        self.raw().rank
    }

    /// The symbol that a name was resolved to.
    pub fn symbol(self) -> Option<SymbolId> {
        present(self.raw().link).filter(|_| self.kind() == Kind::Name).map(SymbolId)
    }

    /// The reference that a CALL, a defined assignment, or an expression after folding comes to.
    pub fn call(self) -> Option<&'t Call> {
        let index = present(self.raw().link).filter(|_| self.kind() != Kind::Name)?;
        Some(&self.tree.tables.calls[index as usize])
    }
}
