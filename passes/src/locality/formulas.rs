//! Writes sets of a nest's instances in isl's notation.
//!
//! Statement 2 is `S2[x0, x1]`, with one `x` for each loop around it. The values that the nest leaves alone are
//! `p0`, `p1` and so on, and [`ORIGINS`] name the corners of the tile in hand.

use super::nest::Nest;
use crate::analysis::isl::{Relation, Set};
use crate::analysis::symbolic::{Monomial, Poly};
use itertools::Itertools;

/// The first row and column of a tile, and the first row and term of the part of it that a product is working on.
const ORIGINS: [&str; 4] = ["I", "J", "R", "K"];

/// Some instances of a statement, each with a vector: its time, its tile or its element.
#[derive(Clone, Debug)]
pub struct Piece {
    pub statement: usize,
    /// What picks the instances out of the statement's domain.
    pub condition: String,
    pub vector: Vec<String>,
}

impl Piece {
    pub fn all(statement: usize, vector: Vec<String>) -> Self {
        Self { statement, condition: "true".into(), vector }
    }

    pub fn and(self, condition: &str) -> Self {
        Self { condition: format!("{} and ({condition})", self.condition), ..self }
    }
}

impl<'a> Nest<'a, '_> {
    /// The formula for a polynomial that is affine in the indices.
    pub fn formula(&self, poly: &Poly) -> Option<String> {
        let name = |monomial: &Monomial| match self.indices.iter().position(|index| monomial[..] == [*index])
        {
            Some(depth) => Some(format!("x{depth}")),
            None if !self.an.symbols.is_invariant(&Poly::term(monomial.clone(), 1)) => None,
            None => Some(format!("p{}", self.parameters.borrow_mut().insert_full(monomial.clone()).0)),
        };
        let mut text = format!("({}", poly.constant_term());
        for (monomial, factor) in poly.terms().iter().filter(|(monomial, _)| !monomial.is_empty()) {
            text += &format!(
                " {} {}{}",
                if *factor < 0 { '-' } else { '+' },
                factor.unsigned_abs(),
                name(monomial)?
            );
        }
        Some(text + ")")
    }

    /// The same for a polynomial that is made of affine ones. isl refuses what any other gives.
    pub fn affine(&self, poly: &Poly) -> String {
        self.formula(poly).unwrap_or_else(|| "?".into())
    }

    pub fn vector(&self, polys: &[Poly]) -> Vec<String> {
        polys.iter().map(|it| self.affine(it)).collect()
    }

    /// The formula for none of the polynomials being negative.
    pub fn holding<'x>(&self, polys: impl IntoIterator<Item = &'x Poly>) -> String {
        polys.into_iter().map(|it| format!("{} >= 0", self.affine(it))).chain(["true".into()]).join(" and ")
    }

    /// `x0, x1`.
    pub fn tuple(&self, statement: usize) -> String {
        (0..self.statements[statement].loops.len()).map(|depth| format!("x{depth}")).join(", ")
    }

    /// All that holds of a piece's instances.
    pub fn condition(&self, piece: &Piece) -> String {
        format!("{} and {}", self.holding(&self.statements[piece.statement].domain), piece.condition)
    }

    /// The map from each instance to its vector, in the space of that name.
    pub fn map_to<'x>(&self, pieces: impl IntoIterator<Item = (String, &'x Piece)>) -> Relation<'a> {
        let entry = |(space, piece): (String, &Piece)| {
            let Piece { statement, vector, .. } = piece;
            let (tuple, vector) = (self.tuple(*statement), vector.join(", "));
            format!("S{statement}[{tuple}] -> {space}[{vector}] : {}", self.condition(piece))
        };
        self.relation(&pieces.into_iter().map(entry).join("; "))
    }

    /// The map from each instance to its vector.
    pub fn map(&self, pieces: &[Piece]) -> Relation<'a> {
        self.map_to(pieces.iter().map(|piece| (String::new(), piece)))
    }

    /// The vectors of the pieces' instances.
    pub fn image(&self, pieces: &[Piece]) -> Set<'a> {
        let entry = |piece: &Piece| {
            let names = (0..piece.vector.len()).map(|at| format!("v{at}")).collect_vec();
            let values = names
                .iter()
                .zip(&piece.vector)
                .map(|(name, value)| format!(" and {name} = {value}"))
                .join("");
            let (tuple, condition) = (self.tuple(piece.statement), self.condition(piece));
            format!("[{}] : exists ({tuple} : {condition}{values})", names.join(", "))
        };
        self.points(&pieces.iter().map(entry).join("; "))
    }

    pub fn relation(&self, entries: &str) -> Relation<'a> {
        self.an.isl.relation(&self.with_parameters(entries))
    }

    pub fn points(&self, entries: &str) -> Set<'a> {
        self.an.isl.points(&self.with_parameters(entries))
    }

    fn with_parameters(&self, entries: &str) -> String {
        let names = (0..self.parameters.borrow().len()).map(|number| format!("p{number}"));
        // Each parameter is a column in all of isl's work, and only products need the last two.
        let origins = &ORIGINS[..if entries.contains(['R', 'K']) { 4 } else { 2 }];
        format!("[{}] -> {{ {entries} }}", names.chain(origins.iter().map(|it| it.to_string())).join(", "))
    }
}
