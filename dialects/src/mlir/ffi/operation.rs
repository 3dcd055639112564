//! Operations, their values and their blocks.

use super::*;
use std::iter::successors;
use std::marker::PhantomData;
use std::ptr;

#[derive(Clone, Copy)]
pub struct Operation<'c>(pub(super) MlirOperation, PhantomData<&'c ()>);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Value<'c>(MlirValue, PhantomData<&'c ()>);

/// A block that operations are being added to.
pub struct IrBlock<'c>(MlirBlock, PhantomData<&'c ()>);

/// Everything that an operation is made from.
#[derive(Default)]
pub struct Parts<'c> {
    pub name: &'static str,
    pub attributes: Vec<Named<'c>>,
    pub operands: Vec<Value<'c>>,
    /// A block without operations stands for an empty region.
    pub regions: Vec<IrBlock<'c>>,
    pub result: Option<IrType<'c>>,
}

/// Destroys all that `module` holds, and yields its body.
pub fn clear<'c>(module: &mut Module<'c>) -> IrBlock<'c> {
    let body = unsafe { mlirModuleGetBody(module.to_raw()) };
    let held: Vec<_> = operations(body).collect();
    // Users come after what they use, and must go first.
    held.into_iter().rev().for_each(|op| unsafe { mlirOperationDestroy(op.0) });
    IrBlock(body, PhantomData)
}

impl<'c> IrBlock<'c> {
    pub fn new() -> Self {
        Self(unsafe { mlirBlockCreate(0, ptr::null(), ptr::null()) }, PhantomData)
    }

    /// Adds an operation, and yields its result if it has one. `location` must be a [`Shape::Location`].
    pub fn append(&mut self, parts: Parts<'c>, location: Attribute<'c>) -> Option<Value<'c>> {
        unsafe {
            assert!(mlirAttributeIsALocation(location.0));
            let location = mlirLocationFromAttribute(location.0);
            let state = &mut mlirOperationStateGet(string_ref(parts.name.as_bytes()), location);
            if !parts.attributes.is_empty() {
                mlirOperationStateAddAttributes(
                    state,
                    parts.attributes.len() as isize,
                    parts.attributes.as_ptr().cast(),
                );
            }
            if !parts.operands.is_empty() {
                mlirOperationStateAddOperands(
                    state,
                    parts.operands.len() as isize,
                    parts.operands.as_ptr().cast(),
                );
            }
            for block in parts.regions {
                mlirOperationStateAddOwnedRegions(state, 1, &block.into_region());
            }
            if let Some(ty) = parts.result {
                mlirOperationStateAddResults(state, 1, &ty.0);
            }
            let op = mlirOperationCreate(state);
            mlirBlockAppendOwnedOperation(self.0, op);
            parts.result.map(|_| Value(mlirOperationGetResult(op, 0), PhantomData))
        }
    }

    fn into_region(self) -> MlirRegion {
        unsafe {
            let region = mlirRegionCreate();
            if operations(self.0).next().is_some() {
                mlirRegionAppendOwnedBlock(region, self.0);
            } else {
                mlirBlockDestroy(self.0);
            }
            region
        }
    }
}

impl<'c> Operation<'c> {
    /// The handle must not be used after the module is dropped or cleared.
    pub fn of(module: &Module<'c>) -> Self {
        Self(unsafe { mlirModuleGetOperation(module.to_raw()) }, PhantomData)
    }

    pub fn name(self) -> &'c str {
        unsafe { identifier(mlirOperationGetName(self.0)) }
    }

    pub fn position(self) -> Option<Position<'c>> {
        position(unsafe { mlirOperationGetLocation(self.0) })
    }

    pub fn error(self, message: impl std::fmt::Display) -> SourceError {
        error_at(unsafe { mlirOperationGetLocation(self.0) }, format!("'{}' op {message}", self.name()))
    }

    pub fn attributes(self) -> impl Iterator<Item = (&'c str, Attribute<'c>)> {
        (0..unsafe { mlirOperationGetNumAttributes(self.0) }).map(move |at| unsafe {
            let named = mlirOperationGetAttribute(self.0, at);
            (identifier(named.name), Attribute(named.attribute, PhantomData))
        })
    }

    pub fn attribute(self, name: &str) -> Option<Attribute<'c>> {
        let raw = unsafe { mlirOperationGetAttributeByName(self.0, string_ref(name.as_bytes())) };
        (!raw.ptr.is_null()).then_some(Attribute(raw, PhantomData))
    }

    pub fn set_attribute(self, name: &str, value: Attribute<'c>) {
        unsafe { mlirOperationSetAttributeByName(self.0, string_ref(name.as_bytes()), value.0) }
    }

    /// The operations that define the operands. A block's argument, which no region of pcc has, is left out.
    pub fn operands(self) -> impl Iterator<Item = Self> {
        (0..unsafe { mlirOperationGetNumOperands(self.0) }).filter_map(move |at| unsafe {
            let value = mlirOperationGetOperand(self.0, at);
            mlirValueIsAOpResult(value).then(|| Self(mlirOpResultGetOwner(value), PhantomData))
        })
    }

    /// The operations in a region's first block.
    pub fn region(self, index: usize) -> impl Iterator<Item = Self> {
        let exists = (index as isize) < unsafe { mlirOperationGetNumRegions(self.0) };
        let block = exists
            .then(|| unsafe { mlirRegionGetFirstBlock(mlirOperationGetRegion(self.0, index as isize)) });
        block.filter(|block| !block.ptr.is_null()).into_iter().flat_map(operations)
    }

    pub fn result(self) -> Option<Value<'c>> {
        unsafe {
            (mlirOperationGetNumResults(self.0) > 0)
                .then(|| Value(mlirOperationGetResult(self.0, 0), PhantomData))
        }
    }

    /// The number of operations that it holds, at any depth, and itself.
    pub fn size(self) -> usize {
        unsafe extern "C" fn count(_: MlirOperation, size: *mut c_void) -> MlirWalkResult {
            unsafe { *size.cast::<usize>() += 1 };
            MlirWalkResult_MlirWalkResultAdvance
        }

        let mut size = 0usize;
        unsafe {
            mlirOperationWalk(self.0, Some(count), (&raw mut size).cast(), MlirWalkOrder_MlirWalkPostOrder)
        };
        size
    }

    pub fn verify(self) -> Result<(), SourceError> {
        catch(Builder::of(self).context, || unsafe { mlirOperationVerify(self.0) }.then_some(()))
    }

    pub fn print(self) -> String {
        let flags = printing_flags();
        printed(|append, text| unsafe { mlirOperationPrintWithFlags(self.0, flags.to_raw(), append, text) })
            + "\n"
    }
}

impl<'c> Value<'c> {
    pub fn ty(self) -> IrType<'c> {
        IrType(unsafe { mlirValueGetType(self.0) }, PhantomData)
    }

    pub fn is_used(self) -> bool {
        !unsafe { mlirValueGetFirstUse(self.0) }.ptr.is_null()
    }
}

fn operations<'c>(block: MlirBlock) -> impl Iterator<Item = Operation<'c>> {
    let wrap = |op: MlirOperation| (!op.ptr.is_null()).then_some(Operation(op, PhantomData));
    successors(wrap(unsafe { mlirBlockGetFirstOperation(block) }), move |op| {
        wrap(unsafe { mlirOperationGetNextInBlock(op.0) })
    })
}
