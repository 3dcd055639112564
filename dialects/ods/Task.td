// The `task` dialect.

include "Base.td"

def Task_Dialect : Pcc_Dialect<"task"> {
  let summary = "Macro tasks, the edges between them, and their schedule";
  let description = [{
    A graph stands for consecutive statements. Run as written, its tasks are the serial program. A task's
    statement may hold further graphs, as may the procedures that it calls.
  }];
}

def Task_GraphOp : Pcc_RegionOp<Task_Dialect, "graph", "Tasks that may run in any order that their edges allow"> {
  let description = "`schedule` is the prediction for one rank count; the runtime schedules for the real one.";
  let arguments = (ins OptionalAttr<DictionaryAttr>:$schedule);
  let regions = (region Body:$tasks);
  let assemblyFormat = "(`schedule` custom<Data>($schedule)^)? `of` $tasks attr-dict";
}

def Task_MacroOp : Pcc_RegionOp<Task_Dialect, "macro", "One statement, or several that were merged",
                                [ParentOneOf<["GraphOp", "MacroOp"]>]> {
  let description = [{
    `facts` has its `number`, `kind`, `edges`, `time` and `slot`. It takes `time` nanoseconds when `work`
    yields `operations`. `private` lists its scratch scalars, and `setup` says what it touches. `work` and
    `setup` are evaluated where the graph starts.
  }];
  let arguments = (ins DictionaryAttr:$facts, OptionalAttr<ArrayAttr>:$scratch);
  let regions = (region Computation:$work, Body:$setup, Body:$body);
  let assemblyFormat = [{
    custom<Data>($facts) (`private` $scratch^)? `work` $work (`setup` $setup^)? `do` $body attr-dict
  }];
}

def Task_ValueOp : Pcc_RegionOp<Task_Dialect, "value", "A scalar that travels between tasks by value",
                                [HasParent<"MacroOp">]> {
  let description = "The task reads the place that the region yields, and with `sets` may also change it.";
  let arguments = (ins UnitAttr:$sets);
  let regions = (region Computation:$place);
  let assemblyFormat = "(`sets` $sets^)? $place attr-dict";
}

def Task_RefusalOp : Pcc_Op<Task_Dialect, "refusal", "Why long statements do not run as tasks", [TopLevel]> {
  let arguments = (ins DictionaryAttr:$reason);
  let assemblyFormat = "custom<Data>($reason) attr-dict";
}
