// The `dist` dialect.

include "Footprint.td"

def Dist_Dialect : Pcc_Dialect<"dist"> {
  let summary = "Where data lives, and which rank runs which iterations";
  let description = [{
    Arrays are aligned to templates, and loops take their blocks from templates. Each partitioned loop,
    and each piece of replicated code that reads distributed data, states the sections that it touches.
  }];
}

class Dist_Op<string mnemonic, string text, list<Trait> traits = []>
    : Pcc_Op<Dist_Dialect, mnemonic, text, traits>;
class Dist_RegionOp<string mnemonic, string text, list<Trait> traits = []>
    : Pcc_RegionOp<Dist_Dialect, mnemonic, text, traits>;
class Dist_AxisOp<string mnemonic, string text> : Dist_Op<mnemonic, text> {
  let results = (outs Loop_Part:$result);
}

def Dist_TemplateOp : Dist_RegionOp<"template", "An index space that is cut into one block a rank", [TopLevel]> {
  let description = [{
    `cutting` is advice: blocks dealt in turn (`cyclic`), the bytes that stencils read across a cut (`halo`), and
    whether a process grid must cut it (`forced`).
  }];
  let arguments = (ins SymbolNameAttr:$id, OptionalAttr<DictionaryAttr>:$cutting);
  let regions = (region Body:$arrays);
  let assemblyFormat = "$id $arrays attr-dict";
}

def Dist_AlignOp : Dist_Op<"align", "Lays one dimension of an array along a template",
                           [HasParent<"TemplateOp">]> {
  let description = "Subscript `s` in dimension `dim`, counted from 1, lies at cell `s + offset`.";
  let arguments = (ins FlatSymbolRefAttr:$array, ConfinedAttr<I64Attr, [IntPositive]>:$dim, I64Attr:$offset);
  let assemblyFormat = "$array `dim` $dim `offset` $offset attr-dict";
}

def Dist_PartitionOp : Dist_RegionOp<"partition", "Divides a loop among the ranks"> {
  let description = [{
    With `on [@template, offset]`, iteration `i` runs on the rank that holds cell `i + offset`. Ranks run
    their blocks at once (`concurrent`) or in turn (`pipelined`); `owner` code is any statements, all run
    by the rank that holds their data. `work` yields the estimated operations in the first and the last
    iteration. `setup` says what the body touches, and `results` combines values afterwards. With `tiling`,
    a rank may run several boxes of iterations, and the `inner` loops that it lists may be divided too.
    `bounds` names two variables that get the first and the last index of the rank's block.
  }];
  let arguments = (ins Keyword<["concurrent", "pipelined", "owner"]>:$order, OptionalAttr<ArrayAttr>:$on,
                       UnitAttr:$keeps_index, OptionalAttr<DictionaryAttr>:$tiling,
                       OptionalAttr<ArrayAttr>:$bounds);
  let regions = (region OptionalComputation:$work, Body:$setup, Body:$body, Body:$combined);
  let assemblyFormat = [{
    custom<Keyword>($order) (`on` $on^)? (`keeps_index` $keeps_index^)? (`work` $work^)?
    (`setup` $setup^)? `do` $body (`results` $combined^)? attr-dict
  }];
}

def Dist_NeedOp : Dist_RegionOp<"need", "Makes data valid before code that is not partitioned reads it"> {
  let description = "With `on_root`, rank 0 alone reads the data.";
  let arguments = (ins UnitAttr:$on_root);
  let regions = (region Body:$setup);
  let assemblyFormat = "(`on_root` $on_root^)? $setup attr-dict";
}

def Dist_AccessOp : FootprintOp<Dist_Dialect, "access", "The sections of one array that are touched", (ins), ""> {
  let description = [{
    Offsets count from `base`, a pointer or a place. If `guard` is false, nothing is touched. `family` is
    the set of storage that the array is in. `unproved` leaves it to the run time to show that one rank's
    writes miss the others' reads. `exact` forbids widening the sections.
  }];
}

def Dist_FamilyOp : Dist_Op<"family", "Any data of a family may be read", [InSetup]> {
  let arguments = (ins I64Attr:$family);
  let assemblyFormat = "$family attr-dict";
}

def Dist_RequireOp : Dist_RegionOp<"require", "The loop is divided only if a condition holds", [InSetup]> {
  let regions = (region Computation:$condition);
  let assemblyFormat = "$condition attr-dict";
}

def Dist_SectionOp : Dist_Op<"section", "A strided set of elements, and what is done to it",
    [AttrSizedOperandSegments, ParentOneOf<["AccessOp", "::pcc::mpi::ExchangeOp"]>]> {
  let description = [{
    The axes go from the outermost to the innermost. Without the `bytes` of an element, it is the whole
    object. `write` may write, `overwrite` writes every byte, and `leave` is overwritten by every iteration.
  }];
  let arguments = (ins Keyword<["read", "write", "overwrite", "leave"]>:$effect,
                       Optional<Loop_Value>:$bytes, Variadic<Loop_Part>:$axes);
  let assemblyFormat = "custom<Keyword>($effect) (`[` $axes^ `]`)? (`bytes` $bytes^ `:` type($bytes))? attr-dict";
}

def Dist_OffsetOp : Dist_AxisOp<"offset", "An axis that is a fixed number of bytes"> {
  let arguments = (ins Loop_Value:$bytes);
  let assemblyFormat = "$bytes attr-dict `:` type($bytes)";
}

def Dist_RangeOp : Dist_AxisOp<"range", "An axis of evenly spaced offsets"> {
  let description = [{
    The offsets are `s * stride` bytes. In iteration `i`, `s` runs between two edges, each `slope * i +
    offset`. It is then left `plain`, or is divided `by` a constant, or wraps `at` a modulus, or is clipped at
    0 and `at` a count. With `track`, the edges close in when a tile takes only a part of an inner loop.

    ```mlir
    %3 = dist.range plain stride %0 from 1 * i + %1 to 1 * i + %2 : i64, i64, i64
    ```
  }];
  let arguments = (ins Keyword<["plain", "divide", "wrap", "clip"]>:$kind, Loop_Value:$stride, I64Attr:$lower_slope,
                       Loop_Value:$lower, I64Attr:$upper_slope, Loop_Value:$upper,
                       OptionalAttr<I64Attr>:$divisor, Optional<Loop_Value>:$modulus,
                       OptionalAttr<DictionaryAttr>:$track);
  let assemblyFormat = [{
    custom<Keyword>($kind) (`by` $divisor^)? (`at` $modulus^)? `stride` $stride
    `from` $lower_slope `*` `i` `+` $lower `to` $upper_slope `*` `i` `+` $upper attr-dict `:` type(operands)
  }];
}

def Dist_FollowOp : Dist_AxisOp<"follow", "The axes that follow count from the target of a pointer"> {
  let assemblyFormat = "attr-dict";
}

def Dist_RegisterOp : Dist_RegionOp<"register", "Tells the runtime the extent of storage off the heap"> {
  let description = "Its region yields the base and the size. `scoped` storage ends with the enclosing block.";
  let arguments = (ins OptionalAttr<I64Attr>:$offset, UnitAttr:$scoped);
  let regions = (region Computation:$extent);
  let assemblyFormat = "(`offset` $offset^)? (`scoped` $scoped^)? $extent attr-dict";
}
