// Flattens a parse tree into nodes, each named after its class in flang/Parser/parse-tree.h.
//
// A node's children are the members of its class. An absent optional is `Absent`, so that members keep their
// positions, and a list is `List`. Constraints such as `Scalar`, and unions that only choose, leave no node.
#pragma once

#include "tables.h"

#include "flang/Parser/tools.h"
#include "llvm/Support/TypeName.h"

namespace pcc {

struct Absent;
struct List;
struct Number;
struct Statement;
struct LoopBounds;

template <typename T, typename... Any> constexpr bool isOneOf = (std::is_same_v<T, Any> || ...);

// What says nothing about how a program runs, or is switched off.
template <typename T>
constexpr bool isLeaf =
    isOneOf<T, parser::DataStmt, parser::FormatStmt, parser::ImplicitStmt, parser::CompilerDirective,
            parser::OpenMPConstruct, parser::OpenMPDeclarativeConstruct, parser::OpenMPMisplacedEndDirective,
            parser::OpenMPInvalidDirective, parser::OpenACCConstruct, parser::OpenACCDeclarativeConstruct,
            parser::OpenACCRoutineConstruct, parser::AccEndCombinedDirective, parser::CUFKernelDoConstruct>;

template <typename T>
constexpr bool onlyChooses = UnionTrait<T> && !isLeaf<T> && !parser::HasTypedExpr<T>::value &&
                             !isOneOf<T, parser::Designator, parser::InquireStmt, parser::IoUnit,
                                      parser::Format, parser::TypeParamValue>;

// Classes whose first member is an enumerator, which becomes a node of its own name.
template <typename T>
constexpr bool startsWithKeyword =
    isOneOf<T, parser::StopStmt, parser::ConnectSpec::CharExpr, parser::IoControlSpec::CharExpr,
            parser::InquireSpec::CharVar, parser::InquireSpec::IntVar, parser::InquireSpec::LogVar>;

class Exporter {
public:
  explicit Exporter(Unit &unit) : unit(unit), tables(unit) {}

  void run() {
    unit.nodes.clear();
    walk(unit.parsing.parseTree() ? *unit.parsing.parseTree() : unit.nothing);
    tables.finish(std::move(kindNames));
  }

private:
  size_t open(llvm::StringRef kind) {
    auto [entry, isNew] = kinds.try_emplace(kind.data(), kindNames.size());
    if (isNew)
      kindNames.push_back(kind.str());
    uint32_t next = unit.nodes.size() + 1;
    unit.nodes.push_back({entry->second, next, none, none, none, none, 0, 0, false});
    return next - 1;
  }

  template <typename T> size_t open() {
    static const llvm::StringRef name = llvm::getTypeName<T>();
    return open(name);
  }

  void close(size_t node) { unit.nodes[node].end = unit.nodes.size(); }

  void setSource(size_t node, parser::CharBlock source) {
    unit.nodes[node].from = unit.offset(source.begin());
    unit.nodes[node].to = unit.offset(source.end());
  }

  void setValue(size_t node, std::optional<int64_t> value) {
    unit.nodes[node].value = value.value_or(0);
    unit.nodes[node].hasValue = value.has_value();
  }

  void setFacts(size_t node, const evaluate::GenericExprWrapper *typed) {
    if (!typed || !typed->v)
      return;
    unit.nodes[node].type = tables.type(typed->v->GetType());
    unit.nodes[node].rank = std::max(typed->v->Rank(), 0);
    unit.nodes[node].link = tables.call(evaluate::UnwrapProcedureRef(*typed->v));
    setValue(node, evaluate::ToInt64(*typed->v));
  }

  template <typename... T> void walkAll(const T &...each) { (walk(each), ...); }

  template <typename T> void walk(const common::Indirection<T> &x) { walk(x.value()); }

  template <typename... T> void walk(const std::variant<T...> &x) {
    ((std::holds_alternative<T>(x) ? walk(*std::get_if<T>(&x)) : void()), ...);
  }

  template <typename... T> void walk(const std::tuple<T...> &x) {
    std::apply([this](const auto &...each) { walkAll(each...); }, x);
  }

  template <typename T> void walk(const std::optional<T> &x) { x ? walk(*x) : void(open<Absent>()); }

  template <typename T> void walk(const std::list<T> &x) {
    size_t node = open<List>();
    for (const T &each : x)
      walk(each);
    close(node);
  }

  void walk(const uint64_t &x) { setValue(open<Number>(), x); }

  template <typename T> void walk(const parser::UnlabeledStatement<T> &x) {
    size_t node = open<Statement>();
    setSource(node, x.source);
    walk(x.statement);
    close(node);
  }

  template <typename T> void walk(const parser::Statement<T> &x) {
    size_t node = unit.nodes.size();
    walk(static_cast<const parser::UnlabeledStatement<T> &>(x));
    if (x.label)
      setValue(node, *x.label);
  }

  template <typename A, typename B> void walk(const parser::LoopBounds<A, B> &x) {
    size_t node = open<LoopBounds>();
    walkAll(x.name, x.lower, x.upper, x.step);
    close(node);
  }

  template <typename T> void walk(const T &x) {
    if constexpr (ConstraintTrait<T>) {
      walk(x.thing);
    } else if constexpr (onlyChooses<T>) {
      walk(x.u);
    } else {
      size_t node = open<T>();
      if constexpr (!isLeaf<T>) {
        annotate(node, x);
        members(x);
      }
      close(node);
    }
  }

  template <typename T> void annotate(size_t node, const T &x) {
    if constexpr (parser::HasSource<T>::value)
      setSource(node, x.source);
    if constexpr (parser::HasTypedExpr<T>::value) {
      setFacts(node, x.typedExpr.get());
    } else if constexpr (std::is_same_v<T, parser::Name>) {
      unit.nodes[node].link = tables.symbol(x.symbol);
    } else if constexpr (std::is_same_v<T, parser::CallStmt>) {
      unit.nodes[node].link = tables.call(x.typedCall.get());
    } else if constexpr (std::is_same_v<T, parser::AssignmentStmt>) {
      if (x.typedAssignment.get() && x.typedAssignment->v)
        unit.nodes[node].link = tables.call(std::get_if<evaluate::ProcedureRef>(&x.typedAssignment->v->u));
    } else if constexpr (std::is_same_v<T, bool>) {
      setValue(node, x);
    }
  }

  template <typename T> void members(const T &x) {
    using namespace parser;
    if constexpr (startsWithKeyword<T>) {
      std::apply(
          [this](auto keyword, const auto &...rest) {
            std::string_view name = T::EnumToString(keyword);
            open(llvm::StringRef(name));
            walkAll(rest...);
          },
          x.t);
    } else if constexpr (TupleTrait<T>) {
      walk(x.t);
    } else if constexpr (UnionTrait<T>) {
      walk(x.u);
    } else if constexpr (WrapperTrait<T>) {
      walk(x.v);
    } else if constexpr (std::is_same_v<T, ArrayElement>) {
      walkAll(x.base, x.subscripts);
    } else if constexpr (std::is_same_v<T, StructureComponent>) {
      walkAll(x.base, x.component);
    } else if constexpr (std::is_same_v<T, CoindexedNamedObject>) {
      walkAll(x.base, x.imageSelector);
    } else if constexpr (isOneOf<T, ReadStmt, WriteStmt>) {
      walkAll(x.iounit, x.format, x.controls, x.items);
    } else if constexpr (std::is_same_v<T, CallStmt>) {
      walk(x.call);
    } else if constexpr (std::is_same_v<T, UseStmt>) {
      walkAll(x.moduleName, x.nature == UseStmt::ModuleNature::Intrinsic);
    }
  }

  Unit &unit;
  Tables tables;
  llvm::DenseMap<const char *, uint32_t> kinds;
  llvm::json::Array kindNames;
};

} // namespace pcc
