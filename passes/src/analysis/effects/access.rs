//! One read or write, with the loops and conditions around it.

use crate::analysis::points_to::Objects;
use crate::analysis::symbolic::{Atom, Poly, Symbols};
use crate::analysis::touches::Tag;
use pcc_dialects::ir::{Combiner, Location, Name, Place, Type, VarId};
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Access {
    pub writes: bool,
    pub address: Address,
    /// The size of what is touched at the address; `None` for any part of the object.
    pub bytes: Option<u64>,
    pub ty: Type,
    pub tag: Tag,
    pub objects: Objects,
    /// The place itself, where it can be named at the start of the region.
    pub place: Option<Rc<Place>>,
    /// It happens once for each point that the frames allow, outermost first.
    pub context: Rc<[Frame]>,
    /// It is one half of an update such as `s = s + x`.
    pub update: Option<Combiner>,
    /// It belongs to a statement that only does I/O, which rank 0 runs alone.
    pub for_io: bool,
    /// The variable that the source reaches it through.
    pub through: Option<VarId>,
    pub at: Location,
}

/// Frames are equal only if they are the same loop or branch.
pub type Frame = Rc<FrameKind>;

#[derive(Debug)]
pub enum FrameKind {
    /// `index` runs from `first` towards `last`. A step that is not constant is `None`.
    Loop { index: Atom, first: Poly, last: Poly, step: Option<i64> },
    /// Runs exactly when none of these is negative.
    When(Vec<Poly>),
    /// May or may not run.
    Maybe,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Base,
    pub steps: Vec<Step>,
    /// Whether each subscript is known to stay within its dimension, so that elements with different
    /// subscripts or members are different.
    pub regular: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    /// The start of a variable, or of what a pointer points at where the region starts.
    At(Rc<Place>),
    /// Storage that is made inside the region.
    Fresh,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(
    clippy::large_enum_variant,
    reason = "most are of the large kind, which a box would put on the heap"
)]
pub enum Step {
    Index(Subscript),
    /// A member at a byte offset. It has no name if it shares its storage with others.
    Member(Option<Name>, i64),
    /// Loads a pointer, and goes on from its target.
    Follow,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Subscript {
    /// In bytes.
    pub stride: Poly,
    /// Counted from 0.
    pub at: Poly,
    /// The access covers this many consecutive subscripts.
    pub span: i64,
    /// The least and greatest value that a valid program gives it.
    pub limits: Option<[Poly; 2]>,
}

impl Subscript {
    pub fn new(stride: Poly, at: Poly, limits: Option<[Poly; 2]>) -> Self {
        Self { stride, at, span: 1, limits }
    }
}

impl Address {
    pub fn new(base: Base) -> Self {
        Self { base, steps: vec![], regular: true }
    }

    pub fn place(&self) -> Option<&Place> {
        match &self.base {
            Base::At(place) => Some(place),
            _ => None,
        }
    }

    pub fn subscripts(&self) -> impl DoubleEndedIterator<Item = &Subscript> {
        self.steps.iter().filter_map(|step| if let Step::Index(it) = step { Some(it) } else { None })
    }

    pub fn subscripts_mut(&mut self) -> impl Iterator<Item = &mut Subscript> {
        self.steps.iter_mut().filter_map(|step| if let Step::Index(it) = step { Some(it) } else { None })
    }

    pub fn follows(&self) -> bool {
        self.steps.contains(&Step::Follow)
    }

    /// Moves by the subscripts of an array that is laid over the storage from here on, outermost first.
    /// A subscript with the stride of one that is already there adds to it: that is how `p[j]` walks along the
    /// row that `p` points into, and how a section or a dummy argument selects from its array.
    pub fn overlay(&mut self, subscripts: Vec<Subscript>) {
        let start = self.steps.iter().rposition(|step| *step == Step::Follow).map_or(0, |follow| follow + 1);
        let known = self.steps.len();
        let mut is_nested = false;
        for added in subscripts {
            let size = added.limits.as_ref().map(|[_, last]| &added.stride * &(last + 1));
            // An array fills an element or a member exactly when it is that element's or member's own type.
            is_nested |= match self.steps[start..known].last() {
                Some(Step::Index(element)) => {
                    size.as_ref() == Some(&element.stride) && added.stride != element.stride
                }
                Some(_) => size.is_some(),
                None => true,
            } && self.steps.len() == known;
            let same =
                self.steps[start..known].iter_mut().enumerate().rev().find_map(
                    |(position, step)| match step {
                        Step::Index(it) if it.stride == added.stride => Some((position, it)),
                        _ => None,
                    },
                );
            let Some((position, existing)) = same else {
                self.regular &= is_nested;
                self.steps.push(Step::Index(added));
                continue;
            };
            let is_section = existing.limits.is_none() && added.limits.is_some();
            let is_same_dimension = existing.at.is_zero() && existing.limits == added.limits;
            let stays = added.at.is_zero() && added.span == 1;
            self.regular &= position == 0 || is_section || is_same_dimension || stays;
            if !stays {
                existing.limits = added.limits.map(|limits| limits.map(|limit| &limit + &existing.at));
            }
            existing.at = &existing.at + &added.at;
            existing.span += added.span - 1;
        }
    }
}

impl Access {
    /// The indices of the loops around it, outermost first.
    pub fn indices(&self) -> impl Iterator<Item = Atom> + '_ {
        self.context.iter().filter_map(|frame| frame.index())
    }

    /// Whether the loops around it say all that is known of a value's range.
    pub fn bounds(&self, value: &Poly, symbols: &Symbols) -> bool {
        symbols.locals(value).into_iter().all(|atom| {
            self.context.iter().any(|frame| match &**frame {
                FrameKind::Loop { index, first, last, step: Some(_) } if *index == atom => {
                    self.bounds(first, symbols) && self.bounds(last, symbols)
                }
                _ => false,
            })
        })
    }

    /// The whole scalar variable that it touches, if that is what it does.
    pub fn scalar(&self) -> Option<VarId> {
        self.place
            .as_ref()?
            .as_var()
            .filter(|_| self.bytes.is_some() && self.address.subscripts().next().is_none())
    }

    /// Whether it may touch the same bytes as `other`, going by objects and types alone.
    pub fn may_meet(&self, other: &Self) -> bool {
        self.tag.meets(other.tag) && self.objects.meets(&other.objects)
    }
}

impl FrameKind {
    pub fn index(&self) -> Option<Atom> {
        match self {
            Self::Loop { index, .. } => Some(*index),
            _ => None,
        }
    }

    pub fn polys(&self) -> Vec<&Poly> {
        match self {
            Self::Loop { first, last, .. } => vec![first, last],
            Self::When(all) => all.iter().collect(),
            Self::Maybe => vec![],
        }
    }
}

/// How many frames, from the outside, two contexts share.
pub fn shared_depth(left: &[Frame], right: &[Frame]) -> usize {
    left.iter().zip(right).take_while(|(left, right)| Rc::ptr_eq(left, right)).count()
}

/// Whether whatever runs in `inner` runs in `outer`.
pub fn encloses(outer: &[Frame], inner: &[Frame]) -> bool {
    outer.last().is_none_or(|last| inner.get(outer.len() - 1).is_some_and(|same| Rc::ptr_eq(last, same)))
}
