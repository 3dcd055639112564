//! The values of integers and pointers along one way through the program, as polynomials.
//!
//! Each write gives its objects a new *version*. A load is an atom for its address and version, unless an
//! assignment has said what it holds. Equal polynomials are then equal values, in whatever procedure they were met.

use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::analysis::points_to::{ObjectId, Objects};
use crate::analysis::symbolic::Poly;
use crate::analysis::touches::{Class, Tag, Touches};
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The latest write of each kind of data in each object.
pub type Versions = Table<(ObjectId, Tag), u32>;

/// Each dimension's lower bound and extent.
type Shape = Vec<[Poly; 2]>;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Variable(VarId),
    Member(Poly, Name),
    Load(Poly, Type, u32),
    /// A bound or extent of the array at an address.
    Inquiry(Poly, Inquiry),
}

pub struct Values<'a, 'p> {
    an: &'a Analysis<'p>,
    known: FxHashMap<Key, Poly>,
    /// The address that each dummy argument stands for in its current call.
    bindings: FxHashMap<VarId, Poly>,
    /// The shape that each variable was given when it last came to life.
    shapes: FxHashMap<VarId, Shape>,
    /// Where an address that was passed to a procedure may lie, which is less than its parameter may point at.
    targets: FxHashMap<Poly, Objects>,
    /// The addresses of allocations that are known to have succeeded.
    allocated: FxHashSet<Poly>,
    /// The size of each allocation.
    sizes: FxHashMap<Poly, Poly>,
    tags: FxHashMap<ObjectId, Vec<Tag>>,
    latest: u32,
    /// Each lower bound that has been asked for, and its value if that was always the same constant.
    pub lower_bounds: FxHashMap<Expr, Option<i64>>,
}

impl<'a, 'p> Values<'a, 'p> {
    pub fn new(an: &'a Analysis<'p>) -> Self {
        let (known, bindings, shapes, targets, allocated, sizes, tags, lower_bounds) = Default::default();
        Self { an, known, bindings, shapes, targets, allocated, sizes, tags, latest: 0, lower_bounds }
    }

    fn unknown(&self) -> Poly {
        self.an.symbols.local(None, None).into()
    }

    fn named(&mut self, key: Key) -> Poly {
        let an = self.an;
        self.known.entry(key).or_insert_with(|| an.symbols.local(None, None).into()).clone()
    }

    pub fn new_version(&mut self) -> u32 {
        self.latest += 1;
        self.latest
    }

    fn write(&mut self, objects: impl Iterator<Item = ObjectId>, tag: Tag, now: &mut Versions) {
        let version = self.new_version();
        for object in objects.filter(|_| tag.class != Class::Floating) {
            let tags = self.tags.entry(object).or_default();
            tags.extend((!tags.contains(&tag)).then_some(tag));
            now.insert((object, tag), version);
        }
    }

    /// Forgets all that some code may write.
    pub fn forget(&mut self, touches: &Touches, now: &mut Versions) {
        for (object, tags) in &touches.writes {
            tags.iter().for_each(|tag| self.write([*object].into_iter(), *tag, now));
        }
    }

    /// Writes a place, with this value if it is known.
    pub fn set(&mut self, place: &Place, value: Option<Poly>, now: &mut Versions) {
        let (address, objects) = (self.address(place, now), self.objects(place, now));
        self.write(self.an.points_to.place(place).iter(), self.an.tag(place), now);
        if let Some(value) = value.filter(|_| is_followed(&place.ty) && !objects.is_empty()) {
            self.known.insert(Key::Load(address, place.ty.clone(), self.latest), value);
        }
    }

    /// Gives an allocatable a new target with these bounds.
    pub fn allocate(&mut self, pointer: &Place, bounds: &NewBounds, is_sure: bool, now: &mut Versions) {
        let shape =
            bounds.iter().map(|(lower, upper)| self.dimension(lower.as_ref(), upper, now)).collect_vec();
        self.set(pointer, None, now);
        let address = self.value(&pointer.clone().load(), now);
        for (dim, [lower, extent]) in (0..).zip(shape.clone()) {
            self.known.insert(Key::Inquiry(address.clone(), Inquiry::Lower(dim)), lower);
            self.known.insert(Key::Inquiry(address.clone(), Inquiry::Extent(dim)), extent);
        }
        let element = self.bytes(pointer.ty.target().map_or(&Type::Void, Type::element));
        self.sizes.insert(address.clone(), shape.iter().fold(element, |bytes, [_, extent]| &bytes * extent));
        // A procedure that is passed an allocatable may free it on entry, which no statement shows.
        let is_passed = self.an.points_to.place(pointer).iter().any(|it| self.an.is_pointed_at(it));
        self.allocated.extend((is_sure && !is_passed).then_some(address));
    }

    fn dimension(&mut self, lower: Option<&Expr>, upper: &Expr, now: &Versions) -> [Poly; 2] {
        let lower = lower.map_or(1.into(), |it| self.value(it, now));
        let extent = &(&self.value(upper, now) - &lower) + 1;
        [lower, extent]
    }

    /// Binds a procedure's parameters, or a construct's associate names.
    pub fn bind(&mut self, pairs: &[(VarId, Option<&Operand>)], now: &mut Versions) {
        let mut values = vec![];
        for &(id, actual) in pairs {
            let var = &self.an.program[id];
            let value = match (actual, var.storage) {
                (Some(Operand::Reference(place)), Storage::Reference) => {
                    let (address, objects) = (self.address(place, now), self.objects(place, now));
                    let shape = (0..place.ty.dims().len()).map(|dim| self.shape(place, dim, now)).collect();
                    self.targets.entry(address.clone()).or_insert(objects);
                    self.bindings.insert(id, address);
                    self.shapes.insert(id, shape);
                    continue;
                }
                (Some(Operand::Reference(place)), _) => Some(self.value(&place.clone().load(), now)),
                (Some(Operand::Value(value)), _) => {
                    let (poly, objects) = self.pointer(value, now);
                    if value.ty.is_pointer() && poly.as_constant().is_none() {
                        self.targets.entry(poly.clone()).or_insert(objects);
                    }
                    Some(poly)
                }
                (None, _) => None,
            };
            values.push((var, value));
        }
        for (var, value) in values {
            if var.storage != Storage::Reference {
                self.set(&Place::var(var), value, now);
                continue;
            }
            // A value is passed in a temporary that nothing else can reach.
            let address = self.unknown();
            if let Some(value) = value.filter(|_| is_followed(&var.ty)) {
                self.known.insert(Key::Load(address.clone(), var.ty.clone(), 0), value);
                self.targets.insert(address.clone(), Objects::default());
            }
            self.bindings.insert(var.id, address);
            self.shapes.remove(&var.id);
        }
    }

    /// Evaluates the bounds of a Fortran array that comes to life. An assumed shape keeps its argument's extents.
    pub fn declare(&mut self, var: &Var, now: &Versions) {
        let given = self.shapes.remove(&var.id).filter(|it| it.len() == var.ty.dims().len());
        let given = given.filter(|_| matches!(var.ty, Type::Array { contiguous: false, .. }));
        let mut shape = vec![];
        for (at, dim) in var.ty.dims().iter().enumerate() {
            let Bounds { lower, upper } = var.bounds.get(at).cloned().unwrap_or_default();
            let lower = match (dim.lower, lower) {
                (Some(known), _) => Some(Expr::int(known)),
                (None, written) => written,
            };
            shape.push(match (lower, upper) {
                (Some(lower), Some(upper)) => self.dimension(Some(&lower), &upper, now),
                (lower, _) => {
                    let extent = given.as_ref().map_or_else(|| self.unknown(), |given| given[at][1].clone());
                    [lower.map(|it| self.value(&it, now)).unwrap_or_else(|| self.unknown()), extent]
                }
            });
        }
        self.shapes.insert(var.id, shape);
    }

    /// The address that a base stands for, and the objects that it may lie in.
    pub fn base(&mut self, base: &Operand, now: &Versions) -> (Poly, Objects) {
        match base {
            Operand::Reference(place) => (self.address(place, now), self.objects(place, now)),
            Operand::Value(pointer) => self.pointer(pointer, now),
        }
    }

    /// Whether a base is an array that is declared with the size of its allocation.
    pub fn has_true_size(&mut self, base: &Operand, now: &Versions) -> bool {
        let Operand::Reference(array) = base else { return false };
        let (address, bytes) = (self.address(array, now), self.stride(array, array.ty.dims().len(), now));
        self.sizes.get(&address) == Some(&bytes)
    }

    /// The size of an assumed-shape base that may be only the first part of its array. Its transfers end there.
    pub fn bytes_of_part(&mut self, base: &Operand, now: &Versions) -> Option<Poly> {
        let Operand::Reference(array) = base else { return None };
        let is_assumed =
            array.as_var().is_some() && matches!(array.ty, Type::Array { contiguous: false, .. });
        (is_assumed && !self.has_true_size(base, now)).then(|| self.stride(array, array.ty.dims().len(), now))
    }

    fn pointer(&mut self, pointer: &Expr, now: &Versions) -> (Poly, Objects) {
        let address = self.value(pointer, now);
        let objects =
            self.targets.get(&address).cloned().unwrap_or_else(|| self.an.points_to.targets(pointer));
        (address, objects)
    }

    fn objects(&mut self, place: &Place, now: &Versions) -> Objects {
        let narrowed = match &place.kind {
            PlaceKind::Var(var) => self.bindings.get(var).and_then(|it| self.targets.get(it)).cloned(),
            PlaceKind::Index(whole, _) | PlaceKind::Member(whole, _) => Some(self.objects(whole, now)),
            PlaceKind::Deref(pointer, _) => Some(self.pointer(pointer, now).1).filter(|it| !it.is_empty()),
            PlaceKind::Substring(..) | PlaceKind::Temporary(_) => None,
        };
        narrowed.unwrap_or_else(|| self.an.points_to.place(place))
    }

    fn bytes(&self, ty: &Type) -> Poly {
        self.an.program.bytes_of(ty).map_or_else(|| self.unknown(), |bytes| (bytes as i64).into())
    }

    fn address(&mut self, place: &Place, now: &Versions) -> Poly {
        match &place.kind {
            PlaceKind::Var(var) if self.an.program[*var].storage == Storage::Reference => {
                self.bindings.get(var).cloned().unwrap_or_else(|| self.unknown())
            }
            PlaceKind::Var(var) => self.named(Key::Variable(self.an.overlays.twin(*var))),
            PlaceKind::Member(record, name) if !record.ty.is_array() => {
                let record = self.address(record, now);
                self.named(Key::Member(record, *name))
            }
            PlaceKind::Index(array, subscripts)
                if !place.ty.is_array() || place.ty == *array.ty.element() =>
            {
                let mut address = self.address(array, now);
                for (dim, subscript) in subscripts.iter().enumerate() {
                    let Subscript::At(index) = subscript else { return self.unknown() };
                    let steps = &self.value(index, now) - &self.shape(array, dim, now)[0];
                    address = &address + &(&steps * &self.stride(array, dim, now));
                }
                address
            }
            PlaceKind::Deref(pointer, None) => self.value(pointer, now),
            PlaceKind::Deref(pointer, Some(index)) => {
                let offset = &self.value(index, now) * &self.bytes(&place.ty);
                &self.value(pointer, now) + &offset
            }
            _ => self.unknown(),
        }
    }

    fn shape(&mut self, array: &Place, dim: usize, now: &Versions) -> [Poly; 2] {
        let [lower, extent] = match &array.kind {
            PlaceKind::Deref(..) if array.ty.dims().get(dim).is_some_and(|it| it.lower.is_none()) => {
                let address = self.address(array, now);
                [Inquiry::Lower(dim as u8), Inquiry::Extent(dim as u8)]
                    .map(|it| self.named(Key::Inquiry(address.clone(), it)))
            }
            _ => {
                let declared = array.as_var().and_then(|var| self.shapes.get(&var)?.get(dim).cloned());
                declared.unwrap_or_else(|| [self.unknown(), self.unknown()])
            }
        };
        let known = array.ty.dims().get(dim).copied().unwrap_or(Dim { lower: None, extent: None });
        [known.lower.map_or(lower, Poly::from), known.extent.map_or(extent, |it| (it as i64).into())]
    }

    /// The bytes in one step of a dimension, if the array has no gaps. Those that have are never distributed here.
    fn stride(&mut self, array: &Place, dim: usize, now: &Versions) -> Poly {
        (0..dim)
            .fold(self.bytes(array.ty.element()), |bytes, inner| &bytes * &self.shape(array, inner, now)[1])
    }

    pub fn value(&mut self, expr: &Expr, now: &Versions) -> Poly {
        if let Some(known) = constant(expr) {
            return known.into();
        }
        let value = match &expr.bare().kind {
            _ if !is_followed(&expr.ty) && !expr.ty.is_pointer() => None,
            ExprKind::Convert { value, .. } if value.ty.is_pointer() == expr.ty.is_pointer() => {
                Some(self.value(value, now))
            }
            ExprKind::Unary(UnaryOp::Neg, value) => Some(-&self.value(value, now)),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, now),
            ExprKind::AddressOf(place) => Some(self.address(place, now)),
            ExprKind::Load(place) => self.load(place, now),
            ExprKind::Inquiry(inquiry, place) => self.inquiry(expr, *inquiry, place, now),
            _ => None,
        };
        value.filter(|it| !self.an.symbols.is_unwieldy(it)).unwrap_or_else(|| self.unknown())
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, now: &Versions) -> Option<Poly> {
        use BinaryOp::*;
        let [one, other] = [left, right].map(|it| self.value(it, now));
        let symbols = &self.an.symbols;
        match (op, left.ty.target(), right.ty.target()) {
            (Sub, Some(element), Some(_)) => Some(symbols.op(Div, &one - &other, self.bytes(element))),
            (Add | Sub, Some(element), None) => Some(symbols.op(op, one, &other * &self.bytes(element))),
            (Add | Sub | Mul | Div | Rem | Min | Max | Shl | Pow, None, None) => {
                Some(symbols.op(op, one, other))
            }
            _ => None,
        }
    }

    fn load(&mut self, place: &Place, now: &Versions) -> Option<Poly> {
        if place.variable().is_some_and(|var| self.an.program[var].flags.volatile) {
            return None;
        }
        let (address, objects, tag) =
            (self.address(place, now), self.objects(place, now), self.an.tag(place));
        let written = objects.iter().flat_map(|object| {
            let tags = self.tags.get(&object).into_iter().flatten();
            tags.filter(|it| it.meets(tag)).filter_map(move |it| now.get(&(object, *it)).copied())
        });
        let version = written.max().unwrap_or(0);
        Some(self.named(Key::Load(address, place.ty.clone(), version)))
    }

    fn inquiry(&mut self, whole: &Expr, inquiry: Inquiry, array: &Place, now: &Versions) -> Option<Poly> {
        Some(match inquiry {
            Inquiry::Lower(dim) => {
                let [lower, _] = self.shape(array, dim.into(), now);
                let known = self.lower_bounds.entry(whole.clone()).or_insert(lower.as_constant());
                *known = known.filter(|it| lower.as_constant() == Some(*it));
                lower
            }
            Inquiry::Upper(dim) => {
                let [lower, extent] = self.shape(array, dim.into(), now);
                &(&lower + &extent) + -1
            }
            Inquiry::Extent(dim) => self.shape(array, dim.into(), now)[1].clone(),
            Inquiry::Stride(dim) => self.stride(array, dim.into(), now),
            Inquiry::Bytes | Inquiry::Exists => return None,
        })
    }

    /// Whether a condition only asks if arrays are allocated and have one shape, and is known to hold.
    pub fn holds(&mut self, condition: &Expr, now: &Versions) -> bool {
        match &condition.bare().kind {
            ExprKind::Binary(BinaryOp::And, left, right) => self.holds(left, now) && self.holds(right, now),
            ExprKind::Binary(BinaryOp::Eq, left, right) if left.ty.is_integer() => {
                let mut asks =
                    |node: Node| matches!(node, Node::Expr(Expr { kind: ExprKind::Inquiry(..), .. }));
                Node::Expr(left).any(&mut asks) && self.value(left, now) == self.value(right, now)
            }
            ExprKind::Inquiry(Inquiry::Exists, place) => {
                let pointer = if let PlaceKind::Deref(it, _) = &place.kind {
                    (**it).clone()
                } else {
                    place.clone().load()
                };
                let address = self.value(&pointer, now);
                matches!(pointer.ty, Type::Pointer { kind: PointerKind::Allocatable, .. })
                    && self.allocated.contains(&address)
            }
            _ => false,
        }
    }
}

/// Whether an assignment's value is remembered. A Fortran pointer has bounds of its own, so its value is not.
fn is_followed(ty: &Type) -> bool {
    matches!(ty, Type::Int { bytes: 4..=8, .. } | Type::Pointer { kind: PointerKind::Address, .. })
}
