//! Attributes, types and locations.

use super::*;
use std::marker::PhantomData;

/// Makes what a context owns.
#[derive(Clone, Copy)]
pub struct Builder<'c> {
    pub(super) context: MlirContext,
    lifetime: PhantomData<&'c ()>,
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Attribute<'c>(pub(super) MlirAttribute, pub(super) PhantomData<&'c ()>);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct IrType<'c>(pub(super) MlirType, pub(super) PhantomData<&'c ()>);

/// An attribute with its name.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Named<'c>(MlirNamedAttribute, PhantomData<&'c ()>);

#[derive(Clone, Copy)]
pub struct Position<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

/// What an attribute is made from, and what it is seen as.
pub enum Shape<'a, 'c> {
    Unit,
    Bool(bool),
    Int(i64),
    Unsigned(u64),
    Float(f64),
    String(&'a [u8]),
    Symbol(&'a str),
    Numbers(Vec<i64>),
    Array(Vec<Attribute<'c>>),
    Dictionary(Vec<(&'a str, Attribute<'c>)>),
    Type(IrType<'c>),
    /// `None` is the unknown location.
    Location(Option<Position<'a>>),
}

impl<'c> Builder<'c> {
    pub fn of(op: Operation<'c>) -> Self {
        Self { context: unsafe { mlirOperationGetContext(op.0) }, lifetime: PhantomData }
    }

    pub fn attribute(self, shape: Shape<'_, 'c>) -> Attribute<'c> {
        let context = self.context;
        let raw = unsafe {
            match shape {
                Shape::Unit => mlirUnitAttrGet(context),
                Shape::Bool(value) => mlirBoolAttrGet(context, value.into()),
                Shape::Int(value) => mlirIntegerAttrGet(mlirIntegerTypeGet(context, 64), value),
                Shape::Unsigned(value) => {
                    mlirIntegerAttrGet(mlirIntegerTypeUnsignedGet(context, 64), value as i64)
                }
                Shape::Float(value) => mlirFloatAttrDoubleGet(context, mlirF64TypeGet(context), value),
                Shape::String(text) => mlirStringAttrGet(context, string_ref(text)),
                Shape::Symbol(name) => mlirFlatSymbolRefAttrGet(context, string_ref(name.as_bytes())),
                Shape::Numbers(items) => mlirDenseI64ArrayGet(context, items.len() as isize, items.as_ptr()),
                Shape::Array(items) => mlirArrayAttrGet(context, items.len() as isize, items.as_ptr().cast()),
                Shape::Dictionary(fields) => {
                    let fields: Vec<_> =
                        fields.into_iter().map(|(name, value)| self.named(name, value)).collect();
                    mlirDictionaryAttrGet(context, fields.len() as isize, fields.as_ptr().cast())
                }
                Shape::Type(ty) => mlirTypeAttrGet(ty.0),
                Shape::Location(None) => mlirLocationGetAttribute(mlirLocationUnknownGet(context)),
                Shape::Location(Some(Position { file, line, column })) => mlirLocationGetAttribute(
                    mlirLocationFileLineColGet(context, string_ref(file.as_bytes()), line, column),
                ),
            }
        };
        Attribute(raw, PhantomData)
    }

    /// The attribute in which ODS keeps the sizes of an operation's groups of operands.
    pub fn segment_sizes(self, sizes: &[i32]) -> Attribute<'c> {
        Attribute(
            unsafe { mlirDenseI32ArrayGet(self.context, sizes.len() as isize, sizes.as_ptr()) },
            PhantomData,
        )
    }

    pub fn named(self, name: &str, attribute: Attribute<'c>) -> Named<'c> {
        let name = unsafe { mlirIdentifierGet(self.context, string_ref(name.as_bytes())) };
        Named(MlirNamedAttribute { name, attribute: attribute.0 }, PhantomData)
    }

    pub fn parse_type(self, text: &str) -> Result<IrType<'c>, SourceError> {
        catch(self.context, || {
            let ty = unsafe { mlirTypeParseGet(self.context, string_ref(text.as_bytes())) };
            (!ty.ptr.is_null()).then_some(IrType(ty, PhantomData))
        })
    }
}

impl<'c> Attribute<'c> {
    /// An attribute of a kind that pcc never makes is seen as an unknown location, which nothing accepts.
    pub fn shape(self) -> Shape<'c, 'c> {
        let raw = self.0;
        let wrap = |raw| Attribute(raw, PhantomData);
        unsafe {
            if mlirAttributeIsAFlatSymbolRef(raw) {
                str::from_utf8(bytes(mlirFlatSymbolRefAttrGetValue(raw)))
                    .map_or(Shape::Location(None), Shape::Symbol)
            } else if mlirAttributeIsAString(raw) {
                Shape::String(bytes(mlirStringAttrGetValue(raw)))
            } else if mlirAttributeIsABool(raw) {
                Shape::Bool(mlirBoolAttrGetValue(raw))
            } else if mlirAttributeIsAInteger(raw) {
                match IrType(mlirAttributeGetType(raw), PhantomData).integer() {
                    Some((..=64, true)) => Shape::Int(mlirIntegerAttrGetValueSInt(raw)),
                    Some((..=64, false)) => Shape::Unsigned(mlirIntegerAttrGetValueUInt(raw)),
                    _ => Shape::Location(None),
                }
            } else if mlirAttributeIsAType(raw) {
                Shape::Type(IrType(mlirTypeAttrGetValue(raw), PhantomData))
            } else if mlirAttributeIsAUnit(raw) {
                Shape::Unit
            } else if mlirAttributeIsAFloat(raw) {
                Shape::Float(mlirFloatAttrGetValueDouble(raw))
            } else if mlirAttributeIsADenseI64Array(raw) {
                let numbers =
                    (0..mlirDenseArrayGetNumElements(raw)).map(|at| mlirDenseI64ArrayGetElement(raw, at));
                Shape::Numbers(numbers.collect())
            } else if mlirAttributeIsADenseI32Array(raw) {
                let numbers =
                    (0..mlirDenseArrayGetNumElements(raw)).map(|at| mlirDenseI32ArrayGetElement(raw, at));
                Shape::Numbers(numbers.map(i64::from).collect())
            } else if mlirAttributeIsAArray(raw) {
                let items = (0..mlirArrayAttrGetNumElements(raw)).map(|at| mlirArrayAttrGetElement(raw, at));
                Shape::Array(items.map(wrap).collect())
            } else if mlirAttributeIsADictionary(raw) {
                let fields = (0..mlirDictionaryAttrGetNumElements(raw))
                    .map(|at| mlirDictionaryAttrGetElement(raw, at));
                Shape::Dictionary(
                    fields.map(|field| (identifier(field.name), wrap(field.attribute))).collect(),
                )
            } else if mlirAttributeIsALocation(raw) {
                Shape::Location(position(mlirLocationFromAttribute(raw)))
            } else {
                Shape::Location(None)
            }
        }
    }

    pub fn text(self) -> String {
        printed(|append, text| unsafe { mlirAttributePrint(self.0, append, text) })
    }
}

impl<'c> IrType<'c> {
    /// The name of its class: `builtin.integer`, `loop.ptr`.
    pub fn name(self) -> &'c [u8] {
        unsafe { bytes(pccTypeName(self.0)) }
    }

    pub fn parameters(self) -> Vec<Shape<'c, 'c>> {
        match Attribute(unsafe { pccTypeParameters(self.0) }, PhantomData).shape() {
            Shape::Array(parameters) => parameters.into_iter().map(Attribute::shape).collect(),
            _ => Vec::new(),
        }
    }

    /// An integer type's width in bits, and whether it is signed.
    pub fn integer(self) -> Option<(u32, bool)> {
        unsafe {
            mlirTypeIsAInteger(self.0)
                .then(|| (mlirIntegerTypeGetWidth(self.0), !mlirIntegerTypeIsUnsigned(self.0)))
        }
    }

    /// Equal types have the same key.
    pub fn key(self) -> usize {
        self.0.ptr.addr()
    }

    pub fn text(self) -> String {
        printed(|append, text| unsafe { mlirTypePrint(self.0, append, text) })
    }
}

pub(super) fn position<'c>(location: MlirLocation) -> Option<Position<'c>> {
    unsafe {
        mlirLocationIsAFileLineColRange(location).then(|| Position {
            file: identifier(mlirLocationFileLineColRangeGetFilename(location)),
            line: mlirLocationFileLineColRangeGetStartLine(location) as u32,
            column: mlirLocationFileLineColRangeGetStartColumn(location) as u32,
        })
    }
}
