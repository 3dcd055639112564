// The `mpi` dialect.

include "Footprint.td"

def Mpi_Dialect : Pcc_Dialect<"mpi"> {
  let summary = "Communication between ranks";
  let description = "It is pcc's own: upstream's dialect of this name has no broadcast, gather or all-to-all.";
}

class Mpi_Op<string mnemonic, string text> : Pcc_Op<Mpi_Dialect, mnemonic, text> {
  let assemblyFormat = "attr-dict";
}
class Mpi_RegionOp<string mnemonic, string text> : Pcc_RegionOp<Mpi_Dialect, mnemonic, text>;

def Mpi_InitOp : Mpi_Op<"init", "Starts the run"> {
  let description = "`alone` gives the reason why rank 0 runs the whole program by itself.";
  let arguments = (ins OptionalAttr<DictionaryAttr>:$alone);
  let assemblyFormat = "(`alone` custom<Data>($alone)^)? attr-dict";
}

def Mpi_ExchangeOp : FootprintOp<Mpi_Dialect, "exchange", "A `dist.access` that implies communication",
    (ins ConfinedAttr<ArrayAttr, [ArrayMinCount<1>]>:$transfers), "custom<Data>($transfers)"> {
  let description = [{
    Each transfer has a `kind` (`halo`, `bcast`, `allgatherv`, `gatherv` or `alltoallv`) and may have a
    `dim`, a `direction` and a `width`. They are what the distribution predicts; the runtime's directory
    decides what really moves.

    ```mlir
    mpi.exchange "u" [ {dim = 1, direction = "left", kind = "halo", width = 1} ] family 0 base { ... }
    ```
  }];
}

def Mpi_AllreduceOp : Mpi_RegionOp<"allreduce", "Combines the ranks' values, in rank order"> {
  let description = [{
    Its region yields a place and, for an array, a count of elements. `with` takes the value of the rank
    that won the `min` or `max` before it, `last` that of the rank that ran the last iteration, and
    `carry` passes a value down a pipeline. `induction` needs no message: each iteration adds the count.
    `forgetful_min` and `forgetful_max` start again at a NaN, which the `restart` flag before them records.
    `merge` keeps every rank's changes to an array whose elements have at most one writer each.
  }];
  let arguments = (ins Keyword<["sum", "product", "min", "max", "and", "or", "eqv", "neqv", "bit_and",
                                "bit_or", "bit_xor", "with", "last", "carry", "induction",
                                "forgetful_min", "forgetful_max", "restart", "merge"]>:$op);
  let regions = (region Computation:$place);
  let assemblyFormat = "custom<Keyword>($op) $place attr-dict";
}

def Mpi_BcastOp : Mpi_RegionOp<"bcast", "Gives every rank rank 0's value of a place"> {
  let regions = (region Computation:$place);
  let assemblyFormat = "$place attr-dict";
}

def Mpi_BcastSeedOp : Mpi_Op<"bcast_seed", "Gives every rank rank 0's state of Fortran's random numbers">;

def Mpi_BarrierOp : Mpi_Op<"barrier", "Waits for every rank">;

def Mpi_BroadcastOp : Mpi_Op<"broadcast", "In a partition's setup, gives every rank all that the loop touches">;

def Mpi_RecallOp : Mpi_Op<"recall", "Gathers all distributed data on rank 0, and drops the other copies">;

def Mpi_OnRootOp : Mpi_RegionOp<"on_root", "Runs on rank 0 only"> {
  let description = "`calls_parallel` says that it calls procedures which would otherwise communicate.";
  let arguments = (ins UnitAttr:$calls_parallel);
  let regions = (region Body:$body);
  let assemblyFormat = "(`calls_parallel` $calls_parallel^)? $body attr-dict";
}

def Mpi_IoItemOp : Mpi_RegionOp<"io_item", "Lists the next part of an `mpi.multi_io`"> {
  let description = [{
    Its region yields a Fortran variable or value, or a C address with a size and a count. `family` is given
    for storage that may be distributed.
  }];
  let arguments = (ins OptionalAttr<I64Attr>:$family);
  let regions = (region Computation:$data);
  let assemblyFormat = "(`family` $family^)? $data attr-dict";
}

def Mpi_EndRecordOp : Mpi_Op<"end_record", "Ends a Fortran record among the parts of an `mpi.multi_io`">;

def Mpi_MultiIoOp : Mpi_RegionOp<"multi_io", "Tries to read or write the listed parts, each rank its own bytes"> {
  let description = [{
    Its region yields a flag, a unit or stream, and the value of any `pos=` or `rec=`. It sets the flag to
    whether it did the transfer; if not, it has had no effect. It may leave `families` distributed.
  }];
  let arguments = (ins UnitAttr:$reads, OptionalAttr<ArrayAttr>:$families);
  let regions = (region Computation:$file);
  let assemblyFormat = "(`reads` $reads^)? (`families` $families^)? $file attr-dict";
}

def Mpi_ResolutionOp : Mpi_Op<"resolution", "Says what still needs the runtime, and why"> {
  let description = "Without `obstacles`, plain MPI calls can do all of the program's communication.";
  let arguments = (ins OptionalAttr<ArrayAttr>:$obstacles);
  let assemblyFormat = "(`obstacles` custom<Data>($obstacles)^)? attr-dict";
}

def Mpi_ResolvedOp : Mpi_RegionOp<"resolved", "Marks a setup whose communication is known at compile time"> {
  let description = [{
    Iteration `i` runs on the owner of cell `i + shift` of the `blocks` with that number, and owner code on the
    owner of `cell`. Blocks 0 are cut anew for each loop.
  }];
  let arguments = (ins I64Attr:$blocks, OptionalAttr<I64Attr>:$shift);
  let regions = (region OptionalComputation:$cell);
  let assemblyFormat = "`blocks` $blocks (`shift` $shift^)? (`cell` $cell^)? attr-dict";
}

def Mpi_DistinctOp : Mpi_RegionOp<"distinct", "Every rank runs the whole loop if two arrays are the same"> {
  let regions = (region Computation:$arrays);
  let assemblyFormat = "$arrays attr-dict";
}

def Mpi_MeasureOp : Mpi_Op<"measure", "The size of what the next statement allocates or registers is needed later">;

def Mpi_PlanesOp : Mpi_RegionOp<"planes", "Moves a box of an array from or to the owners of its planes"> {
  let description = [{
    `array` yields the base, the cell of the first plane and, unless it was measured, the size in bytes. `box`
    yields up to three ranges, of which the first selects planes by their cells. A `halo` moves along the planes,
    and a `transpose` along an inner range, which `restore` sends back. `allgather` and `gather` do not move.
    `claim` precedes the first touch of a box. `change` notes that the family is written, without which an
    operation that is `if_changed` is not repeated.
  }];
  let arguments = (ins Keyword<["halo", "allgather", "gather", "transpose", "restore", "claim", "change"]>:$action,
                       StrAttr:$name, I64Attr:$family, I64Attr:$blocks, UnitAttr:$if_changed);
  let regions = (region Computation:$array, OptionalComputation:$box);
  let assemblyFormat = [{
    custom<Keyword>($action) $name `family` $family `blocks` $blocks (`if_changed` $if_changed^)? `array` $array
    (`box` $box^)? attr-dict
  }];
}
