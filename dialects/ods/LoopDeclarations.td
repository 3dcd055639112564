// What a module holds.

def Loop_Language : Keyword<["c", "fixed_fortran", "free_fortran"]>;

def Loop_FileOp : Loop_Op<"file", "A source file, with its bytes", [TopLevel]> {
  let description = [{
    A unit, or a file that one includes at the span `included_at`. `build` holds what is needed to
    compile a unit again, and `directives` the directive `lines` and the `layouts` that they fix.
    The bytes are read as `"text"` or `hex "74657874"`, and printed in hex, so
    that a test never matches its own source.
  }];
  let arguments = (ins SymbolNameAttr:$id, StrAttr:$path, OptionalAttr<Loop_Language>:$language,
                       OptionalAttr<ArrayAttr>:$included_at, OptionalAttr<DictionaryAttr>:$build,
                       OptionalAttr<DictionaryAttr>:$directives, StrAttr:$bytes);
  let assemblyFormat = [{
    $id $path (`language` custom<Keyword>($language)^)? (`included_at` $included_at^)?
    (`build` custom<Data>($build)^)? (`directives` custom<Data>($directives)^)?
    `bytes` custom<Bytes>($bytes) attr-dict
  }];
}

def Loop_RecordOp : Loop_RegionOp<"record", "A struct, union or derived type", [TopLevel]> {
  let description = [{
    Its size is given only where the back end's layout is certain. With `has_bindings`, it or a part of it is a
    Fortran type with bound procedures, finalizers or parameters.
  }];
  let arguments = (ins SymbolNameAttr:$id, UnitAttr:$is_union, UnitAttr:$has_bindings,
                       OptionalAttr<I64Attr>:$bytes);
  let regions = (region Body:$fields);
  let assemblyFormat = "$id (`union` $is_union^)? (`bytes` $bytes^)? $fields attr-dict";
}

def Loop_FieldOp : Loop_Op<"field", "A member of a record", [HasParent<"RecordOp">]> {
  let description = "A bit-field has no offset. `private_to` is the Fortran module that alone may name it.";
  let arguments = (ins StrAttr:$name, TypeAttr:$type, OptionalAttr<I64Attr>:$offset,
                       OptionalAttr<StrAttr>:$private_to);
  let assemblyFormat = "$name `:` $type (`offset` $offset^)? attr-dict";
}

def Loop_VarOp : Loop_RegionOp<"var", "A variable", [TopLevel]> {
  let description = [{
    Every variable is declared in the module, a local one `in` its procedure. Its name in the source
    is the last part of its symbol, unless `as` gives another. `storage` is `"automatic"` (the
    default), `"static"`, `"reference"` or `{overlay = {block, offset, automatic}}`. `bounds` yields a
    `loop.range` for each dimension if any bound is an expression.

    ```mlir
    loop.var @step.n : i32 in @step storage "reference" flags {optional}
    ```
  }];
  let arguments = (ins SymbolNameAttr:$id, OptionalAttr<StrAttr>:$name, TypeAttr:$type,
                       OptionalAttr<FlatSymbolRefAttr>:$owner, OptionalAttr<AnyAttr>:$storage,
                       OptionalAttr<DictionaryAttr>:$flags, OptionalAttr<StrAttr>:$declaration);
  let regions = (region OptionalComputation:$bounds, OptionalComputation:$initial);
  let assemblyFormat = [{
    $id (`as` $name^)? `:` $type (`in` $owner^)? (`storage` custom<Data>($storage)^)?
    (`flags` $flags^)? (`declared` $declaration^)? (`bounds` $bounds^)? (`initial` $initial^)? attr-dict
  }];
}

def Loop_ProcOp : Loop_RegionOp<"proc", "A procedure that has a body", [TopLevel, Symbol]> {
  let description = [{
    `imports` lists the variables of other scopes that can be named here, as `@var` or
    `[@var, "local name"]`. `imports_at` and `declarations_at` are the offsets in its file where the
    printer may add a USE or `#include`, and declarations. `constants` lists the real constants
    that can be named here, as `"scope.name"`.

    ```mlir
    loop.proc @norm_(@norm.x, @norm.n) -> @norm.norm language free_fortran { ... }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, OptionalAttr<StrAttr>:$name,
                       OptionalAttr<FlatSymbolRefArrayAttr>:$params,
                       OptionalAttr<FlatSymbolRefAttr>:$returns, OptionalAttr<Loop_Language>:$language,
                       OptionalAttr<FlatSymbolRefAttr>:$host, OptionalAttr<DictionaryAttr>:$flags,
                       OptionalAttr<ArrayAttr>:$entries, OptionalAttr<ArrayAttr>:$imports,
                       OptionalAttr<ArrayAttr>:$constants,
                       OptionalAttr<I64Attr>:$imports_at, OptionalAttr<I64Attr>:$declarations_at);
  let regions = (region Body:$body);
  let assemblyFormat = [{
    $sym_name `` custom<List>($params) (`->` $returns^)? (`as` $name^)?
    (`language` custom<Keyword>($language)^)? (`in` $host^)? (`flags` $flags^)?
    (`entries` $entries^)? (`imports` $imports^)? $body attr-dict
  }];
}
