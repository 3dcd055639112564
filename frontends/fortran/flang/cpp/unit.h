// One source file in Flang's hands, and the plain data that src/ffi.rs reads from it.
#pragma once

#include "flang/Parser/parsing.h"
#include "flang/Semantics/semantics.h"
#include "flang/Support/default-kinds.h"
#include "llvm/Support/JSON.h"

namespace pcc {

using namespace Fortran;

constexpr uint32_t none = UINT32_MAX;

// Nodes are stored in preorder. `from` and `to` are offsets in the cooked source.
struct Node {
  uint32_t kind, end, from, to, type, link;
  int64_t value;
  uint8_t rank;
  bool hasValue;
};

struct Position {
  uint32_t file, line, column;
  bool inMacro;
};

template <typename T> struct Slice {
  const T *data;
  size_t size;
};

struct Export {
  Slice<Node> nodes;
  Slice<char> cooked, tables;
};

struct Unit {
  parser::AllSources sources;
  parser::AllCookedSources cooked{sources};
  parser::Parsing parsing{cooked};
  parser::Options options;
  common::IntrinsicTypeDefaultKinds kinds;
  common::LangOptions language;
  std::optional<semantics::SemanticsContext> context;
  parser::Program nothing{std::list<parser::ProgramUnit>{}};
  parser::CharBlock text;

  llvm::DenseMap<const parser::SourceFile *, uint32_t> fileIndex;
  llvm::json::Array files, errors;
  std::vector<Node> nodes;
  std::string tables;

  uint32_t offset(const char *at) const {
    return text.begin() <= at && at <= text.end() ? at - text.begin() : none;
  }
};

} // namespace pcc
