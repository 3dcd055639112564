// The `craft` dialect.

include "Base.td"

def Craft_Dialect : Pcc_Dialect<"craft"> {
  let summary = "Data-parallel Fortran";
  let description = "The directives of Cray's CRAFT, which can also be written as HPF's.";
}

def Craft_Notation : Keyword<["craft", "hpf"]>;

class Craft_BodyOp<string mnemonic, string text> : Pcc_RegionOp<Craft_Dialect, mnemonic, text> {
  let regions = (region Body:$body);
  let assemblyFormat = "$body attr-dict";
}

def Craft_SharedOp : Pcc_Op<Craft_Dialect, "shared", "Declares shared variables that are aligned"> {
  let description = [{
    Each layout has an `array` and its `dims`: `"whole"`, `"block"` or `{cyclic = N}`.
  }];
  let arguments = (ins Craft_Notation:$notation, ArrayAttr:$layouts);
  let assemblyFormat = "custom<Keyword>($notation) custom<Data>($layouts) attr-dict";
}

def Craft_DoSharedOp : Pcc_RegionOp<Craft_Dialect, "doshared", "Shares the iterations of the next nest"> {
  let description = "`indices` names the shared levels. An iteration runs where the element `on` lies.";
  let arguments = (ins Craft_Notation:$notation, FlatSymbolRefArrayAttr:$indices,
                       OptionalAttr<FlatSymbolRefArrayAttr>:$privates,
                       OptionalAttr<FlatSymbolRefArrayAttr>:$reductions);
  let regions = (region OptionalComputation:$on);
  let assemblyFormat = [{
    custom<Keyword>($notation) $indices (`private` $privates^)? (`reductions` $reductions^)? (`on` $on^)?
    attr-dict
  }];
}

def Craft_MasterOp : Craft_BodyOp<"master", "Runs on processor 0 only"> {
  let description = "Afterwards the other processors get its values of the `copied` variables.";
  let arguments = (ins OptionalAttr<FlatSymbolRefArrayAttr>:$copied);
  let assemblyFormat = "(`copied` $copied^)? $body attr-dict";
}

def Craft_CriticalOp : Craft_BodyOp<"critical", "Runs on one processor at a time">;

def Craft_BarrierOp : Pcc_Op<Craft_Dialect, "barrier", "Waits for every processor"> {
  let assemblyFormat = "attr-dict";
}

def Craft_ReplacedOp : Craft_BodyOp<"replaced", "Loops that array syntax has replaced, kept for the report">;
