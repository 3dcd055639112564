// The predicates and custom directives that the ODS files name.

#pragma once

#include "mlir/IR/OpImplementation.h"
#include "llvm/ADT/StringExtras.h"

namespace pcc {
using namespace mlir;

bool isValue(Type type);

inline bool isOneOf(Attribute attribute, StringRef words) {
  auto word = dyn_cast<StringAttr>(attribute);
  return word && llvm::is_contained(llvm::split(words, ' '), word.getValue());
}

// Keyword: a string without its quotes.

inline ParseResult parseKeyword(AsmParser &parser, StringAttr &word) {
  StringRef text;
  if (parser.parseKeyword(&text))
    return failure();
  word = parser.getBuilder().getStringAttr(text);
  return success();
}

inline void printKeyword(AsmPrinter &printer, Operation *, StringAttr word) { printer << word.getValue(); }

// Data: any attribute, without `: i64` after its integers.

template <typename Kind> ParseResult parseData(AsmParser &parser, Kind &data) {
  return parser.parseAttribute(data);
}

inline void printData(AsmPrinter &printer, Attribute data) {
  if (auto number = dyn_cast<IntegerAttr>(data); number && number.getType().isSignlessInteger(64)) {
    printer << number.getInt();
  } else if (auto items = dyn_cast<ArrayAttr>(data)) {
    printer << '[';
    llvm::interleaveComma(items, printer, [&](Attribute item) { printData(printer, item); });
    printer << ']';
  } else if (auto fields = dyn_cast<DictionaryAttr>(data)) {
    printer << '{';
    llvm::interleaveComma(fields, printer, [&](NamedAttribute field) {
      printer.printKeywordOrString(field.getName());
      if (!isa<UnitAttr>(field.getValue()))
        printData(printer << " = ", field.getValue());
    });
    printer << '}';
  } else {
    printer << data;
  }
}

inline void printData(AsmPrinter &printer, Operation *, Attribute data) { printData(printer, data); }

// List: attributes in parentheses. An empty list is an absent attribute.

inline ParseResult parseList(AsmParser &parser, ArrayAttr &list) {
  SmallVector<Attribute> items;
  auto item = [&] { return parser.parseAttribute(items.emplace_back()); };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::OptionalParen, item))
    return failure();
  if (!items.empty())
    list = parser.getBuilder().getArrayAttr(items);
  return success();
}

inline void printList(AsmPrinter &printer, Operation *, ArrayAttr list) {
  printer << '(';
  if (list)
    llvm::interleaveComma(list, printer);
  printer << ')';
}

// Bytes: `"text"` or `hex "74657874"`.

inline ParseResult parseBytes(AsmParser &parser, StringAttr &bytes) {
  bool isHex = succeeded(parser.parseOptionalKeyword("hex"));
  SMLoc start = parser.getCurrentLocation();
  std::string text, decoded;
  if (parser.parseString(&text))
    return failure();
  if (isHex && (text.size() % 2 || !llvm::tryGetFromHex(text, decoded)))
    return parser.emitError(start, "expected pairs of hexadecimal digits");
  bytes = parser.getBuilder().getStringAttr(isHex ? decoded : text);
  return success();
}

inline void printBytes(AsmPrinter &printer, Operation *, StringAttr bytes) {
  printer << "hex \"" << llvm::toHex(bytes.getValue()) << '"';
}

// Signature: one type if the result and the operands agree, and otherwise a function type.

template <typename... Types> ParseResult parseSignature(AsmParser &parser, Type &result, Types &...operands) {
  SMLoc start = parser.getCurrentLocation();
  if (parser.parseType(result))
    return failure();
  auto function = dyn_cast<FunctionType>(result);
  if (function && (function.getNumInputs() != sizeof...(operands) || function.getNumResults() != 1))
    return parser.emitError(start, "expected the types of ")
           << sizeof...(operands) << " operands and a result";
  unsigned next = 0;
  ((operands = function ? function.getInput(next++) : result), ...);
  if (function)
    result = function.getResult(0);
  return success();
}

template <typename... Types>
void printSignature(OpAsmPrinter &printer, Operation *op, Type result, Types... operands) {
  if (((operands == result) && ...))
    printer << result;
  else
    printer.printFunctionalType(op);
}

// Dims: `[extent from lower, ...]`, held as extent, lower, extent, lower...

inline ParseResult parseDims(AsmParser &parser, DenseI64ArrayAttr &dims) {
  SmallVector<int64_t> numbers;
  auto number = [&]() -> ParseResult {
    numbers.push_back(ShapedType::kDynamic);
    return succeeded(parser.parseOptionalQuestion()) ? ParseResult(success())
                                                     : parser.parseInteger(numbers.back());
  };
  auto dim = [&]() -> ParseResult {
    if (number())
      return failure();
    if (succeeded(parser.parseOptionalKeyword("from")))
      return number();
    numbers.push_back(0);
    return success();
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, dim))
    return failure();
  dims = parser.getBuilder().getDenseI64ArrayAttr(numbers);
  return success();
}

inline void printDims(AsmPrinter &printer, DenseI64ArrayAttr dims) {
  auto number = [](int64_t value) { return ShapedType::isDynamic(value) ? "?" : std::to_string(value); };
  printer << '[';
  for (int64_t at = 0; at + 1 < dims.size(); at += 2) {
    printer << (at ? ", " : "") << number(dims[at]);
    if (dims[at + 1])
      printer << " from " << number(dims[at + 1]);
  }
  printer << ']';
}

} // namespace pcc
