// Compiles the code that mlir-tblgen makes of the ODS files, and fills the gaps in MLIR's C interface.

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/TypeSwitch.h"

#include "syntax.h"

// build.rs writes this: every dialect's declarations and definitions, and `pcc::loadDialects`.
#include "Dialects.inc"

bool pcc::isValue(Type type) {
  return isa<IntegerType, FloatType, ComplexType, NoneType>(type) ||
         (isa<loop::LoopDialect>(type.getDialect()) && !isa<loop::PlaceType, loop::PartType>(type));
}

extern "C" {

void pccLoadDialects(MlirContext context) { pcc::loadDialects(*unwrap(context)); }

MlirModule pccParseModule(MlirContext context, MlirStringRef text, MlirStringRef path) {
  mlir::ParserConfig config(unwrap(context));
  return wrap(mlir::parseSourceString<mlir::ModuleOp>(unwrap(text), config, unwrap(path)).release());
}

MlirStringRef pccTypeName(MlirType type) { return wrap(unwrap(type).getAbstractType().getName()); }

// The parameters of a type, as an array of attributes.
MlirAttribute pccTypeParameters(MlirType type) {
  llvm::SmallVector<mlir::Attribute> parameters;
  unwrap(type).walkImmediateSubElements(
      [&](mlir::Attribute attribute) { parameters.push_back(attribute); },
      [&](mlir::Type inner) { parameters.push_back(mlir::TypeAttr::get(inner)); });
  return wrap(mlir::ArrayAttr::get(unwrap(type).getContext(), parameters));
}
}
