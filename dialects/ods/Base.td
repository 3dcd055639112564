// What the dialects share: types, constraints and the classes of operations.

#ifndef PCC_BASE
#define PCC_BASE

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Pcc_Dialect<string id> : Dialect {
  let name = id;
  let cppNamespace = "::pcc::" # id;
  // Rust reads and writes attributes by name, which is fastest on a dictionary.
  let usePropertiesForAttributes = 0;
}

def Loop_Dialect : Pcc_Dialect<"loop"> {
  let summary = "A serial program, free of its language";
  let useDefaultTypePrinterParser = 1;
  let description = [{
    A module holds records, variables, procedures and source files, each kind with names of its own.
    `loop.version` on the module gives the format's version.

    A statement is one operation. Its expressions are SSA operations in regions of their own, which
    hand their results to the statement with `loop.yield`. An expression is a tree: every result must
    be used, and one that is used twice is evaluated twice.

    ```mlir
    loop.var @fill.a : !loop.array<f64[100]> in @fill
    loop.var @fill.i : i32 in @fill
    loop.proc @fill() {
      loop.for @fill.i lt range {
        %first = loop.int 0 : i32
        %limit = loop.int 100 : i32
        %step = loop.int 1 : i32
        loop.yield %first, %limit, %step : i32, i32, i32
      } do {
        loop.assign {
          %a = loop.ref @fill.a
          %i = loop.ref @fill.i
          %0 = loop.load %i : i32
          %1 = loop.index %a[%0 : i32] : f64
          %2 = loop.literal "1.0" : f64
          loop.store %2 to %1 : f64
        }
      }
    }
    ```

    Numbers have MLIR's own types (`i32`, `ui8`, `f64`, `complex<f32>`), and `none` is C's `void`.

    These attributes tie a statement, variable or procedure to its source. All may be left out.

    | Attribute | Meaning |
    |---|---|
    | `at = loc("f.c":3:5)` | Its position. Without it, that of the enclosing operation, or else its own in the IR's text. |
    | `origin = array<i64: start, end, lead, fingerprint>` | The bytes of a statement's text, where the comments before it start, and the hash that says whether the text still stands for it. |
    | `NAME_span = array<i64: start, end, tail, bare>` | The bytes of the region `NAME`, where its last comments start, and 1 if it has no delimiters. `start` and `end` may be absent. |

    Bytes count in the file of `at`, unless they are written `[@file, array<...>]`.
  }];
}

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

// Parameters are all types or attributes, so that Rust can read them without knowing the class.
class Loop_Type<string class_name, string id, string text> : TypeDef<Loop_Dialect, class_name> {
  let mnemonic = id;
  let summary = text;
}

class Loop_PointerType<string class_name, string id, string text> : Loop_Type<class_name, id, text> {
  let parameters = (ins "::mlir::Type":$target);
  let assemblyFormat = "`<` $target `>`";
}

class Loop_ArrayType<string class_name, string id, string text> : Loop_Type<class_name, id, text> {
  let description = [{
    Each dimension is its extent, then `from` its lower bound unless that is 0. `?` is known at run
    time only. The first dimension varies fastest: `f64[100 from 1, ? from 1]`.
  }];
  let parameters = (ins "::mlir::Type":$element, "::mlir::DenseI64ArrayAttr":$dims);
  let assemblyFormat = "`<` $element `` custom<Dims>($dims) `>`";
}

def Loop_Logical : Loop_Type<"Logical", "logical", "a truth value, with its size in bytes"> {
  let parameters = (ins "::mlir::IntegerAttr":$bytes);
  let assemblyFormat = "`<` custom<Data>($bytes) `>`";
}
def Loop_Character : Loop_Type<"Character", "char", "a Fortran string, with its size if constant"> {
  let parameters = (ins OptionalParameter<"::mlir::IntegerAttr">:$bytes);
  let assemblyFormat = "(`<` custom<Data>($bytes)^ `>`)?";
}
def Loop_Address : Loop_PointerType<"Address", "ptr", "a C pointer">;
def Loop_Allocatable : Loop_PointerType<"Allocatable", "allocatable", "a Fortran allocatable">;
def Loop_Associated : Loop_PointerType<"Associated", "associated", "a Fortran pointer">;
def Loop_Array : Loop_ArrayType<"Array", "array", "a contiguous array">;
def Loop_Strided : Loop_ArrayType<"Strided", "strided", "an array that may have gaps">;
def Loop_Record : Loop_Type<"Record", "record", "a struct, union or derived type"> {
  let parameters = (ins "::mlir::FlatSymbolRefAttr":$id);
  let assemblyFormat = "`<` $id `>`";
}
def Loop_Procedure : Loop_Type<"Procedure", "procedure", "a procedure">;
def Loop_Unknown : Loop_Type<"Unknown", "unknown", "a type that is not modelled">;
def Loop_Place : Loop_Type<"Place", "place", "a place"> {
  let description = "Storage that an expression names. The operation that makes it gives the type held.";
}
def Loop_Part : Loop_Type<"Part", "part", "a part"> {
  let description = "A piece of a larger operation that is no value: a range, an argument, an axis.";
}

def Loop_Value : Type<CPred<"::pcc::isValue($_self)">, "a value">;
def Loop_Operand : Type<Or<[Loop_Value.predicate, Loop_Place.predicate]>, "a value or a place">;

//===----------------------------------------------------------------------===//
// Attributes and regions
//===----------------------------------------------------------------------===//

// One of a few words, which `custom<Keyword>` prints without quotes.
class Keyword<list<string> words> : StringBasedAttr<
    CPred<"::pcc::isOneOf($_self, \"" # !interleave(words, " ") # "\")">,
    "one of " # !interleave(words, ", ")>;

// A region of statements, or of parts such as fields and cases.
def Body : MaxSizedRegion<1>;
// A region that computes what a statement needs, and one that may be absent.
def Computation : SizedRegion<1>;
def OptionalComputation : MaxSizedRegion<1>;

//===----------------------------------------------------------------------===//
// Operations
//===----------------------------------------------------------------------===//

class Pcc_Op<Dialect dialect, string mnemonic, string text, list<Trait> traits = []>
    : Op<dialect, mnemonic, traits> {
  let summary = text;
  // Only Rust builds operations, and C++ builders would double the time to compile the dialects.
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins), [{}]>];
}

// No value crosses into a region, so `cse` can merge nothing between statements.
class Pcc_RegionOp<Dialect dialect, string mnemonic, string text, list<Trait> traits = []>
    : Pcc_Op<dialect, mnemonic, text, traits # [IsolatedFromAbove, NoRegionArguments, NoTerminator]>;

defvar TopLevel = HasParent<"::mlir::ModuleOp">;

#endif
