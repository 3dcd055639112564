//! Questions about what code holds. Each search stops at the first thing that passes its test.

use super::*;

impl<'a> Node<'a> {
    /// Whether this node, or any inside it, passes the test.
    pub fn any(self, test: &mut dyn FnMut(Self) -> bool) -> bool {
        test(self) || self.any_part(&mut |part| part.any(test))
    }

    /// Whether a node directly inside this one passes the test.
    pub fn any_part(self, test: &mut dyn FnMut(Self) -> bool) -> bool {
        let mut found = false;
        self.parts(&mut |part| found = found || test(part));
        found
    }

    /// Whether this node, or any inside it, is the variable. Opaque code does not count.
    pub fn names(self, var: VarId) -> bool {
        self.any(&mut |node| node.as_var() == Some(var))
    }

    pub fn as_var(self) -> Option<VarId> {
        if let Self::Place(place) = self { place.as_var() } else { None }
    }
}

impl Stmt {
    /// Whether this statement, or any inside it, passes the test.
    pub fn any<'a>(&'a self, test: &mut dyn FnMut(&'a Self) -> bool) -> bool {
        test(self) || self.blocks().into_iter().any(|block| block.any(test))
    }

    /// Whether one of this statement's own outermost expressions and places passes the test.
    pub fn any_part<'a>(&'a self, test: &mut dyn FnMut(Node<'a>) -> bool) -> bool {
        let mut found = false;
        self.parts(&mut |part| found = found || test(part));
        found
    }

    /// Whether any expression or place of this statement itself, at any depth, passes the test.
    pub fn any_node<'a>(&'a self, test: &mut dyn FnMut(Node<'a>) -> bool) -> bool {
        self.any_part(&mut |part| part.any(test))
    }
}

impl Block {
    /// Whether a statement at any depth passes the test.
    pub fn any<'a>(&'a self, test: &mut dyn FnMut(&'a Stmt) -> bool) -> bool {
        self.stmts.iter().any(|stmt| stmt.any(test))
    }

    /// How slowly an index moves through storage: the mean position of the Fortran subscripts that it is in.
    pub fn slowness_of(&self, index: VarId) -> usize {
        let mut positions = vec![];
        self.walk(&mut |stmt| {
            stmt.walk_nodes(&mut |node| {
                let Node::Place(Place { kind: PlaceKind::Index(_, subscripts), .. }) = node else { return };
                let moves = |it: &Subscript| matches!(it, Subscript::At(at) if Node::Expr(at).names(index));
                positions.extend(subscripts.iter().position(moves).filter(|_| subscripts.len() > 1));
            });
        });
        100 * positions.iter().sum::<usize>() / positions.len().max(1)
    }
}

impl Program {
    /// Whether a statement of any procedure passes the test.
    pub fn any_stmt<'a>(&'a self, test: &mut dyn FnMut(&'a Stmt) -> bool) -> bool {
        self.procs.values().any(|proc| proc.body.any(test))
    }
}
