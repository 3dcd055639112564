//! Symbolic integers: polynomials over atoms, and what each atom stands for.

mod poly;
mod render;

pub use poly::{Monomial, Poly};

use itertools::Itertools;
use pcc_dialects::ir::{BinaryOp, Expr, ExprKind};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

/// The most atoms in a value that is followed, with those inside its operations.
const MOST_ATOMS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Atom(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    /// The value that a load or an inquiry has where the analysed region starts.
    Input(Expr),
    /// A loop's index, or any value that is not followed. It is fixed for one iteration of the loop whose
    /// index is `within`, or for the whole region. It is one of `choices`, if those are known.
    Local { within: Option<Atom>, choices: Option<[Poly; 2]> },
    /// An operation that polynomials lack: division, remainder, minimum and the like.
    Op(BinaryOp, Poly, Poly),
}

/// An atom's meaning, and the local atoms that it depends on.
type Definition = (Rc<Meaning>, Rc<[Atom]>);

#[derive(Default)]
pub struct Symbols {
    atoms: RefCell<Vec<Definition>>,
    interned: RefCell<FxHashMap<Rc<Meaning>, Atom>>,
    rendered: RefCell<FxHashMap<Expr, Poly>>,
    ranges: RefCell<FxHashMap<Atom, [Poly; 2]>>,
}

impl Symbols {
    pub fn meaning(&self, atom: Atom) -> Rc<Meaning> {
        self.atoms.borrow()[atom.0 as usize].0.clone()
    }

    pub fn locals_of(&self, atom: Atom) -> Rc<[Atom]> {
        self.atoms.borrow()[atom.0 as usize].1.clone()
    }

    pub fn locals(&self, poly: &Poly) -> Vec<Atom> {
        poly.atoms().flat_map(|atom| self.locals_of(atom).to_vec()).sorted().dedup().collect()
    }

    /// Whether its value is known where the region starts.
    pub fn is_invariant(&self, poly: &Poly) -> bool {
        poly.atoms().all(|atom| self.locals_of(atom).is_empty())
    }

    /// Whether it is a bound or a size that the running program is asked for.
    pub fn is_inquiry(&self, poly: &Poly) -> bool {
        let is_asked =
            |atom| matches!(*self.meaning(atom), Meaning::Input(Expr { kind: ExprKind::Inquiry(..), .. }));
        poly.as_atom().is_some_and(is_asked)
    }

    /// Whether a value is too big to be worth following. Operations share their operands, so a few lines of
    /// source can make one that takes exponential time to go through.
    pub fn is_unwieldy(&self, poly: &Poly) -> bool {
        let mut pending = poly.atoms().collect_vec();
        for _ in 0..MOST_ATOMS {
            let Some(atom) = pending.pop() else { return poly.is_unwieldy() };
            if let Meaning::Op(_, left, right) = &*self.meaning(atom) {
                pending.extend(left.atoms().chain(right.atoms()));
            }
        }
        true
    }

    pub fn local(&self, within: Option<Atom>, choices: Option<[Poly; 2]>) -> Atom {
        let mut atoms = self.atoms.borrow_mut();
        let atom = Atom(atoms.len() as u32);
        atoms.push((Rc::new(Meaning::Local { within, choices }), Rc::new([atom])));
        atom
    }

    /// A value that is not followed, but lies between these two.
    pub fn between(&self, within: Option<Atom>, range: [Poly; 2]) -> Atom {
        let atom = self.local(within, None);
        self.ranges.borrow_mut().insert(atom, range);
        atom
    }

    pub fn range_of(&self, atom: Atom) -> Option<[Poly; 2]> {
        self.ranges.borrow().get(&atom).cloned()
    }

    pub fn input(&self, expr: Expr) -> Poly {
        self.intern(Meaning::Input(expr), vec![])
    }

    /// `left op right`, folded where the operands allow.
    pub fn op(&self, op: BinaryOp, left: Poly, right: Poly) -> Poly {
        let gap = (&left - &right).as_constant();
        let folded = match (op, left.as_constant(), right.as_constant()) {
            (BinaryOp::Add, ..) => Some(&left + &right),
            (BinaryOp::Sub, ..) => Some(&left - &right),
            (BinaryOp::Mul, ..) => Some(&left * &right),
            (BinaryOp::Min, ..) => gap.map(|gap| if gap < 0 { left.clone() } else { right.clone() }),
            (BinaryOp::Max, ..) => gap.map(|gap| if gap > 0 { left.clone() } else { right.clone() }),
            (BinaryOp::Div, Some(a), Some(b)) => a.checked_div(b).map(Poly::from),
            (BinaryOp::Div, _, Some(b)) if b != 0 => {
                Some(left.quotient(&[], b)).filter(|exact| exact * b == left)
            }
            (BinaryOp::Rem, Some(a), Some(b)) => a.checked_rem(b).map(Poly::from),
            (BinaryOp::Shl, _, Some(bits @ 0..=40)) => Some(&left * (1 << bits)),
            (BinaryOp::Pow, Some(a), Some(power @ 0..=62)) => a.checked_pow(power as u32).map(Poly::from),
            (BinaryOp::Pow, _, Some(power @ 0..=3)) => Some((0..power).fold(1.into(), |all, _| &all * &left)),
            _ => None,
        };
        folded.unwrap_or_else(|| {
            let locals =
                [&left, &right].into_iter().flat_map(|side| self.locals(side)).sorted().dedup().collect();
            self.intern(Meaning::Op(op, left, right), locals)
        })
    }

    /// Replaces `atom` by `value`, inside other atoms too.
    pub fn replace(&self, poly: &Poly, atom: Atom, value: &Poly) -> Poly {
        poly.substitute(|other| match &*self.meaning(other) {
            _ if other == atom => value.clone(),
            Meaning::Op(op, left, right) => {
                self.op(*op, self.replace(left, atom, value), self.replace(right, atom, value))
            }
            _ => other.into(),
        })
    }

    fn intern(&self, meaning: Meaning, locals: Vec<Atom>) -> Poly {
        let meaning = Rc::new(meaning);
        let mut atoms = self.atoms.borrow_mut();
        let atom = *self.interned.borrow_mut().entry(meaning.clone()).or_insert_with(|| {
            atoms.push((meaning, locals.into()));
            Atom(atoms.len() as u32 - 1)
        });
        atom.into()
    }
}
