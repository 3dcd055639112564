// The `loop` dialect.

include "Base.td"

class Loop_Op<string mnemonic, string text, list<Trait> traits = []>
    : Pcc_Op<Loop_Dialect, mnemonic, text, traits>;
class Loop_RegionOp<string mnemonic, string text, list<Trait> traits = []>
    : Pcc_RegionOp<Loop_Dialect, mnemonic, text, traits>;

include "LoopDeclarations.td"
include "LoopExpressions.td"
include "LoopStatements.td"
