// The `omp` dialect.

include "Base.td"

def Omp_Dialect : Pcc_Dialect<"omp"> {
  let summary = "Teams of threads, and the work that they share";
  let description = [{
    It is pcc's own: upstream's dialect of this name works on values and not on named variables. A construct
    has a region of clauses and a region of statements. Unless said otherwise, each means what it does in OpenMP.

    ```mlir
    omp.parallel do {
      omp.share with {
        omp.data private [@step.j]
      } do {
        loop.for @step.i lt range { ... } do { ... }
      }
      omp.barrier
    }
    ```
  }];
}

class Omp_ConstructOp<string mnemonic, string text> : Pcc_RegionOp<Omp_Dialect, mnemonic, text> {
  let regions = (region Body:$clauses, Body:$body);
  let assemblyFormat = "(`with` $clauses^)? (`do` $body^)? attr-dict";
}
class Omp_ClauseOp<string mnemonic, string text> : Pcc_Op<Omp_Dialect, mnemonic, text> {
  let assemblyFormat = "attr-dict";
}
class Omp_ValueClauseOp<string mnemonic, string text> : Omp_ClauseOp<mnemonic, text> {
  let arguments = (ins Loop_Value:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def Omp_ParallelOp : Omp_ConstructOp<"parallel", "Runs its body on each thread of a new team">;
def Omp_ShareOp : Omp_ConstructOp<"share", "Divides any counted loop among the team"> {
  let description = [{
    No barrier follows it. `lower-omp` turns it into `omp.for` and the code that its clauses need. A pass that
    has proved a loop parallel may put this around it, and `share-loops` then gives it a team.
  }];
}
def Omp_ForOp : Omp_ConstructOp<"for", "Divides a loop in OpenMP's canonical form among the team">;
def Omp_ParallelForOp : Omp_ConstructOp<"parallel_for", "A team that only divides one loop">;
def Omp_SimdOp : Omp_ConstructOp<"simd", "A loop whose iterations may run in the lanes of a vector">;
def Omp_SingleOp : Omp_ConstructOp<"single", "Runs on any one thread">;
def Omp_MasterOp : Omp_ConstructOp<"master", "Runs on the first thread, with no barrier after it">;
def Omp_OrderedOp : Omp_ConstructOp<"ordered", "Runs in the order of the enclosing loop's iterations">;
def Omp_TaskOp : Omp_ConstructOp<"task", "Runs on any thread, once the tasks that it depends on have">;
def Omp_TaskwaitOp : Omp_ConstructOp<"taskwait", "Waits for the tasks that this one has made">;
def Omp_BarrierOp : Omp_ConstructOp<"barrier", "Waits for every thread of the team">;

def Omp_DefaultNoneOp : Omp_ClauseOp<"default_none", "Every variable is named in a clause"> {
  let description = "`lower-omp` lists as shared each variable that has no other clause.";
}
def Omp_DataOp : Omp_ClauseOp<"data", "How threads see some variables"> {
  let arguments = (ins Keyword<["shared", "private", "firstprivate", "lastprivate", "copyin"]>:$sharing,
                       FlatSymbolRefArrayAttr:$vars);
  let assemblyFormat = "custom<Keyword>($sharing) $vars attr-dict";
}
def Omp_ReductionOp : Omp_ClauseOp<"reduction", "Combines the threads' values in any order"> {
  let arguments = (ins StrAttr:$op, FlatSymbolRefArrayAttr:$vars);
  let assemblyFormat = "custom<Keyword>($op) $vars attr-dict";
}
def Omp_IfOp : Omp_ValueClauseOp<"if", "The team has one thread unless a condition holds">;
def Omp_WorthOp : Omp_ValueClauseOp<"worth", "As `omp.if`, but only speed depends on the condition">;
def Omp_NumThreadsOp : Omp_ValueClauseOp<"num_threads", "The most threads in the team">;
def Omp_PriorityOp : Omp_ValueClauseOp<"priority", "Tasks with a greater value should start first">;
def Omp_ScheduleOp : Omp_ClauseOp<"schedule", "Which thread runs which iterations"> {
  let description = [{
    `static` gives each thread one block, and `reversed` gives the first thread the last block. `cyclic`
    deals iterations out in turn, `striped` does so in runs of 16, and `dynamic` to whichever thread is free.
  }];
  let arguments = (ins Keyword<["static", "cyclic", "striped", "dynamic", "reversed"]>:$schedule);
  let assemblyFormat = "custom<Keyword>($schedule) attr-dict";
}
def Omp_CollapseOp : Omp_ClauseOp<"collapse", "Divides several nested loops as one"> {
  let arguments = (ins ConfinedAttr<I64Attr, [IntPositive]>:$loops);
  let assemblyFormat = "$loops attr-dict";
}
def Omp_NowaitOp : Omp_ClauseOp<"nowait", "No barrier follows the construct">;
def Omp_HasOrderedOp : Omp_ClauseOp<"has_ordered", "The loop holds an `omp.ordered`">;
def Omp_DependOp : Omp_ClauseOp<"depend", "Orders the tasks that name the same place"> {
  let arguments = (ins Keyword<["in", "out", "inout"]>:$flow, Loop_Place:$place);
  let assemblyFormat = "custom<Keyword>($flow) $place attr-dict";
}
def Omp_CombineOp : Omp_ClauseOp<"combine", "Combines the threads' values of a scalar, in thread order"> {
  let description = "`op` is as for `mpi.allreduce`. For `induction`, each iteration adds `step`.";
  let arguments = (ins StrAttr:$op, Loop_Place:$place, Optional<Loop_Value>:$step);
  let assemblyFormat = "custom<Keyword>($op) $place (`by` $step^ `:` type($step))? attr-dict";
}
def Omp_BufferOp : Omp_ClauseOp<"buffer", "Gives each thread a copy of an array on the heap"> {
  let description = [{
    It holds the first `elements`, or else the whole array. `combiner` says how the copies go back into the
    array, in thread order; `last` keeps that of the last iteration.
  }];
  let arguments = (ins FlatSymbolRefAttr:$var, UnitAttr:$copies_in, OptionalAttr<StrAttr>:$combiner,
                       Optional<Loop_Value>:$elements);
  let assemblyFormat = [{
    $var (`copies_in` $copies_in^)? (`then` $combiner^)? (`elements` $elements^ `:` type($elements))? attr-dict
  }];
}
def Omp_PipelineOp : Omp_ClauseOp<"pipeline", "Threads follow one another through tiles of the inner loop"> {
  let description = "Each iteration's tiles lie `skew` inner iterations behind those of the one before.";
  let arguments = (ins I64Attr:$skew);
  let assemblyFormat = "`skew` $skew attr-dict";
}
