// What `dist.access` and `mpi.exchange` share.

include "Base.td"

defvar InSetup = ParentOneOf<["::pcc::dist::PartitionOp", "::pcc::dist::NeedOp", "::pcc::task::MacroOp"]>;

class FootprintOp<Dialect dialect, string mnemonic, string text, dag extra, string syntax>
    : Pcc_RegionOp<dialect, mnemonic, text, [InSetup]> {
  let arguments = !con((ins StrAttr:$name, I64Attr:$family, UnitAttr:$unproved, UnitAttr:$exact), extra);
  let regions = (region Computation:$base, OptionalComputation:$guard, Body:$sections);
  let assemblyFormat = "$name " # syntax # [{
    `family` $family (`unproved` $unproved^)? (`exact` $exact^)? `base` $base (`guard` $guard^)?
    (`sections` $sections^)? attr-dict
  }];
}
