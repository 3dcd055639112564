//! A new order for a nest's instances, and the proof that it keeps every dependence.
//!
//! Each instance gets a *row* and a *column*, which put it into a rectangular *tile*. Tiles run row by row, or at
//! once where nothing ties them together. Inside a tile, *phases* run one after another, each in its own order.
//! The strategies only propose such orders; whatever they propose is checked here.

use super::dependences::Dependences;
use super::formulas::Piece;
use super::nest::Nest;
use super::products::Product;
use super::temporaries::Temporary;
use crate::analysis::isl::Relation;
use crate::analysis::symbolic::Poly;
use itertools::Itertools;

/// What a strategy proposes for a nest.
pub struct Plan<'p> {
    /// For the report.
    pub summary: &'static str,
    /// They run in turn, each on a later stretch of the outermost loop.
    pub tilings: Vec<Tiling<'p>>,
    /// The gain needs a statement's loops to have so many trips, from the outermost on.
    pub least_trips: (usize, Vec<i64>),
}

#[derive(Clone)]
pub struct Tiling<'p> {
    /// The condition on the outermost index that picks this tiling's instances.
    pub stretch: String,
    /// Each statement's row and column.
    pub coordinates: Vec<[Poly; 2]>,
    /// The rows in a tile, and the columns, unless it has them all.
    pub sizes: [Option<i64>; 2],
    pub phases: Vec<Phase<'p>>,
    /// Whether the statements of an innermost loop's body stay together, so that scalars can pass between them.
    pub keeps_bodies: bool,
    /// Whether tiles take very different times.
    pub is_uneven: bool,
    /// A dimension of time that counts from 0 and whose loop is to be unrolled, with its usual number of trips.
    pub unrolled: Option<(usize, i64)>,
    /// A dimension of time whose iterations must be independent but for updates that commute, or nothing is gained.
    pub independent: Option<usize>,
}

#[derive(Clone)]
pub enum Phase<'p> {
    /// Runs instances in the order of their vectors.
    Scan(Vec<Piece>),
    /// Runs a product's terms that all elements of the tile have.
    Multiply(Product<'p>),
}

/// What the dependences allow of a tiling that keeps them.
pub struct Proof<'a> {
    /// Whether the rows of tiles must run in order, and whether the columns must.
    pub is_ordered: [bool; 2],
    /// The pairs of instances that must not run at the same time within a tile.
    pub conflicts: Relation<'a>,
}

impl<'p> Tiling<'p> {
    /// One phase, on all instances, in tiles of whole rows.
    pub fn of_rows(rows: Vec<Poly>, size: i64, pieces: Vec<Piece>) -> Self {
        Self {
            stretch: "true".into(),
            coordinates: rows.into_iter().map(|row| [row, Poly::default()]).collect(),
            sizes: [Some(size), None],
            phases: vec![Phase::Scan(pieces)],
            keeps_bodies: true,
            is_uneven: false,
            unrolled: None,
            independent: None,
        }
    }

    /// Each instance, with its row and column.
    pub fn places(&self, nest: &Nest) -> Vec<Piece> {
        let place =
            |(number, at): (usize, &[Poly; 2])| Piece::all(number, nest.vector(at)).and(&self.stretch);
        self.coordinates.iter().enumerate().map(place).collect()
    }

    /// The part of a piece that lies in the tile at `I`, `J`.
    pub fn in_tile(&self, nest: &Nest, piece: Piece) -> Piece {
        let sides = self.coordinates[piece.statement].iter().zip(self.sizes).zip(["I", "J"]);
        let bound = |((at, size), origin)| {
            Some(format!("{origin} <= {} < {origin} + {}", nest.affine(at), Option::<i64>::as_ref(&size)?))
        };
        piece.and(&self.stretch).and(&sides.filter_map(bound).join(" and "))
    }

    /// Whether a temporary becomes an array, with an element for each place in the tile.
    pub fn expands(&self, nest: &Nest, temporary: &Temporary) -> bool {
        !(self.keeps_bodies && nest.is_fleeting(temporary))
    }

    /// Whether the tiles can run row by row, and if so, whether the rows and the columns must be in order.
    pub fn order<'a>(&self, nest: &Nest<'a, '_>, dependences: &Dependences<'a>) -> Option<[bool; 2]> {
        let pairs = nest.pairs(&dependences.all, &self.places(nest));
        (0..2).all(|dim| pairs.never_fall_in(dim)).then(|| [0, 1].map(|dim| !pairs.agree_in([dim])))
    }

    pub fn prove<'a>(&self, nest: &Nest<'a, 'p>, dependences: &Dependences<'a>) -> Option<Proof<'a>> {
        let copies = self.copies(nest, dependences)?;
        let mut schedule = vec![];
        for (number, phase) in self.phases.iter().enumerate() {
            let pieces = match phase {
                Phase::Scan(pieces) => pieces.clone(),
                Phase::Multiply(product) => vec![product.shared_terms(nest, self)],
            };
            let numbered = |mut piece: Piece| {
                piece.vector.insert(0, number.to_string());
                self.in_tile(nest, piece).and(&self.alignment())
            };
            schedule.extend(pieces.into_iter().map(numbered));
        }
        let length = schedule.iter().map(|it| it.vector.len()).max()?;
        schedule.iter_mut().for_each(|it| it.vector.resize(length, "0".into()));
        let conflicts = dependences.all.or(&copies);
        let binding = dependences.binding.as_ref().map(|it| it.or(&copies));
        let in_time = nest.pairs(binding.as_ref().unwrap_or(&conflicts), &schedule);
        in_time.keep_order().then_some(())?;
        self.independent.is_none_or(|dim| in_time.spare(1 + dim)).then_some(())?;

        let can_pack = |phase: &Phase<'p>| match phase {
            Phase::Scan(_) => true,
            Phase::Multiply(product) => product.can_be_packed(nest, self, &conflicts),
        };
        self.phases.iter().all(can_pack).then_some(())?;
        Some(Proof { is_ordered: self.order(nest, dependences)?, conflicts })
    }

    /// What is known of the corner of every tile.
    pub fn alignment(&self) -> String {
        let sides = self.sizes.iter().zip(["I", "J"]);
        sides.filter_map(|(size, origin)| Some(format!("{origin} mod {} = 0", (*size)?))).join(" and ")
    }

    /// The pairs that use one element of an expanded temporary. It fails if a value would have to move to another.
    fn copies<'a>(&self, nest: &Nest<'a, 'p>, dependences: &Dependences<'a>) -> Option<Relation<'a>> {
        let places = self.places(nest);
        let (mut lives, mut elements) = (vec![], vec![]);
        for (number, temporary) in nest.temporaries.iter().enumerate() {
            for &(user, home) in &temporary.users {
                let iteration = (0..=nest.loops[home].depth).map(|depth| format!("x{depth}")).collect();
                lives.push((format!("T{number}_{home}"), Piece::all(user, iteration)));
                elements.extend(
                    self.expands(nest, temporary).then(|| (format!("T{number}"), places[user].clone())),
                );
            }
        }
        let sharing = |all: &[(String, Piece)]| {
            dependences.sharing(&nest.map_to(all.iter().map(|(space, it)| (space.clone(), it))))
        };
        nest.pairs(&sharing(&lives), &places).agree_in(0..2).then(|| sharing(&elements))
    }
}
