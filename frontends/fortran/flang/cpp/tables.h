// Describes symbols, scopes, types and calls as the JSON that src/tables.rs reads.
#pragma once

#include "unit.h"

#include "flang/Evaluate/characteristics.h"
#include "flang/Evaluate/fold.h"
#include "flang/Evaluate/tools.h"

namespace pcc {

inline std::string utf8(const std::string &text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

// Numbers things in the order in which they are first mentioned.
template <typename T> struct Numbering {
  llvm::DenseMap<const T *, uint32_t> numbers;
  std::vector<const T *> all;

  uint32_t operator()(const T *thing) {
    if (!thing)
      return none;
    auto [entry, isNew] = numbers.try_emplace(thing, all.size());
    if (isNew)
      all.push_back(thing);
    return entry->second;
  }
};

// A JSON array that is kept as text, because each of LLVM's JSON objects takes kilobytes.
struct Rows {
  std::string text;
  uint32_t count = 0;

  uint32_t add(llvm::json::Value row) {
    llvm::raw_string_ostream(text) << (count ? "," : "") << row;
    return count++;
  }
};

class Tables {
  using Array = llvm::json::Array;
  using Object = llvm::json::Object;
  using Value = llvm::json::Value;
  using Symbol = semantics::Symbol;

public:
  explicit Tables(Unit &unit) : unit(unit) {}

  Numbering<Symbol> symbol;

  uint32_t type(const std::optional<evaluate::DynamicType> &type) {
    if (!type || type->IsTypelessIntrinsicArgument())
      return none;
    bool isDerived = type->category() == common::TypeCategory::Derived;
    bool isNamed = isDerived && !type->IsUnlimitedPolymorphic();
    uint32_t derived = symbol(isNamed ? &type->GetDerivedTypeSpec().typeSymbol() : nullptr);
    int kind = isDerived ? 0 : type->kind();
    auto key = std::tuple(type->category(), kind, type->knownLength(), derived, type->IsPolymorphic());
    auto [entry, isNew] = typeNumbers.try_emplace(key, types.count);
    if (isNew)
      types.add(Object{{"category", std::string(common::EnumToString(type->category()))},
                       {"kind", kind},
                       {"length", type->knownLength()},
                       {"derived", optional(derived)},
                       {"polymorphic", type->IsPolymorphic()}});
    return entry->second;
  }

  uint32_t call(const evaluate::ProcedureRef *call) {
    if (!call)
      return none;
    Array keywords;
    if (const auto *intrinsic = call->proc().GetSpecificIntrinsic())
      for (const auto &dummy : intrinsic->characteristics.value().dummyArguments)
        keywords.push_back(dummy.name);
    return calls.add(
        Object{{"procedure", optional(symbol(call->proc().GetSymbol()))}, {"keywords", std::move(keywords)}});
  }

  // Writes the unit's own scopes, and all that they and the parse tree mention.
  void finish(Array kinds) {
    if (unit.context)
      mentionScopes(unit.context->globalScope());
    Rows symbols, scopes;
    while (symbols.count < symbol.all.size() || scopes.count < scope.all.size()) {
      while (symbols.count < symbol.all.size())
        symbols.add(describe(*symbol.all[symbols.count]));
      while (scopes.count < scope.all.size())
        scopes.add(describe(*scope.all[scopes.count]));
    }
    unit.tables.clear();
    llvm::raw_string_ostream stream(unit.tables);
    llvm::json::OStream out(stream);
    auto write = [&](const char *name, const Rows &rows) {
      out.attributeBegin(name);
      out.rawValue("[" + rows.text + "]");
      out.attributeEnd();
    };
    out.object([&] {
      out.attribute("kinds", std::move(kinds));
      out.attribute("files", Array(unit.files));
      out.attribute("errors", Array(unit.errors));
      write("symbols", symbols);
      write("scopes", scopes);
      write("types", types);
      write("calls", calls);
    });
  }

private:
  static Value optional(uint32_t number) { return number == none ? Value(nullptr) : Value(number); }

  // A submodule's scope lies in its parent's, which may come from a module file though it does not.
  static bool isInModuleFile(const semantics::Scope &scope) {
    if (scope.IsTopLevel() || scope.kind() == semantics::Scope::Kind::Module)
      return scope.IsModuleFile();
    return isInModuleFile(scope.parent());
  }

  template <typename Symbols> Array list(const Symbols &all) {
    Array numbers;
    for (const Symbol &each : all)
      numbers.push_back(symbol(&each));
    return numbers;
  }

  void mentionScopes(const semantics::Scope &parent) {
    for (const semantics::Scope &child : parent.children()) {
      if (!isInModuleFile(child) && !child.IsIntrinsicModules())
        scope(&child);
      mentionScopes(child);
    }
  }

  Value describe(const semantics::Scope &it) {
    Array symbols, equivalences;
    if (!it.IsTopLevel() && !it.parent().IsIntrinsicModules())
      for (const auto &[name, member] : it)
        symbols.push_back(symbol(&*member));
    for (const semantics::EquivalenceSet &set : it.equivalenceSets()) {
      Array members;
      for (const semantics::EquivalenceObject &object : set)
        members.push_back(symbol(&object.symbol));
      equivalences.push_back(std::move(members));
    }
    return Object{{"kind", std::string(semantics::Scope::EnumToString(it.kind()))},
                  {"parent", optional(scope(it.IsGlobal() ? nullptr : &it.parent()))},
                  {"symbol", optional(symbol(it.symbol()))},
                  {"from_module_file", it.IsModuleFile()},
                  {"symbols", std::move(symbols)},
                  {"equivalences", std::move(equivalences)}};
  }

  Value describe(const Symbol &it) {
    Object out{{"name", utf8(it.name().ToString())},
               {"class", semantics::DetailsToString(it.details())},
               {"owner", scope(&it.owner())},
               {"at", optional(unit.offset(it.name().begin()))},
               {"ultimate", symbol(&it.GetUltimate())}};
    if (&it.GetUltimate() != &it)
      out["attributes"] = attributes(it);
    else
      describeUltimate(it, out);
    return out;
  }

  Array attributes(const Symbol &it) {
    Array all;
    it.attrs().IterateOverMembers(
        [&](semantics::Attr attr) { all.push_back(std::string(EnumToString(attr))); });
    it.flags().IterateOverMembers(
        [&](Symbol::Flag flag) { all.push_back(std::string(Symbol::EnumToString(flag))); });
    return all;
  }

  void describeUltimate(const Symbol &it, Object &out) {
    using namespace semantics;
    Array all = attributes(it);
    auto note = [&](bool holds, const char *name) { holds ? all.push_back(name) : void(); };
    note(IsDummy(it), "Dummy");
    note(it.has<ObjectEntityDetails>() && IsSaved(it), "Saved");
    note(it.has<SubprogramDetails>() && IsPureProcedure(it), "Pure");
    note(it.has<SubprogramDetails>() && it.get<SubprogramDetails>().isInterface(), "Interface");
    note(it.has<ObjectEntityDetails>() && it.get<ObjectEntityDetails>().IsAssumedRank(), "AssumedRank");
    out["attributes"] = std::move(all);
    out["ty"] = optional(type(evaluate::DynamicType::From(it)));
    out["rank"] = it.Rank();
    out["offset"] = uint64_t(it.offset());
    // The scopes of other files' procedures and modules would bring in all their symbols.
    if (it.has<DerivedTypeDetails>() || (!isInModuleFile(it.owner()) && !it.test(Symbol::Flag::ModFile)))
      out["scope"] = optional(scope(it.scope()));
    if (const std::string *name = it.GetBindName())
      out["bind_name"] = utf8(*name);
    if (it.attrs().test(Attr::INTRINSIC)) {
      const auto &table = unit.context->intrinsics();
      std::string generic = table.GetGenericIntrinsicName(it.name().ToString());
      out["intrinsic"] = std::string(EnumToString(table.GetIntrinsicClass(generic)));
    }
    describeDetails(it, out);
  }

  void describeDetails(const Symbol &it, Object &out) {
    using namespace semantics;
    auto passes = [&](const WithPassArg &details) {
      if (details.passName())
        out["pass_name"] = details.passName()->ToString();
    };
    if (const auto *object = it.detailsIf<ObjectEntityDetails>()) {
      Array shape;
      for (const ShapeSpec &dim : object->shape())
        shape.push_back(Object{{"lower", evaluate::ToInt64(dim.lbound().GetExplicit())},
                               {"upper", evaluate::ToInt64(dim.ubound().GetExplicit())},
                               {"colon", dim.ubound().isColon()}});
      out["shape"] = std::move(shape);
      out["common"] = optional(symbol(object->commonBlock()));
      if (const auto &init = object->init()) {
        out["value"] = evaluate::ToInt64(*init);
        out["targets"] = list(evaluate::CollectSymbols(*init));
      }
    } else if (const auto *subprogram = it.detailsIf<SubprogramDetails>()) {
      Array dummies;
      for (const Symbol *dummy : subprogram->dummyArgs())
        dummies.push_back(optional(symbol(dummy)));
      out["dummies"] = std::move(dummies);
      out["result"] = optional(symbol(subprogram->isFunction() ? &subprogram->result() : nullptr));
      out["interface"] = optional(symbol(subprogram->moduleInterface()));
    } else if (const auto *entity = it.detailsIf<ProcEntityDetails>()) {
      out["interface"] = optional(symbol(entity->procInterface()));
      if (entity->init() && *entity->init())
        out["targets"] = Array{symbol(*entity->init())};
      passes(*entity);
    } else if (const auto *binding = it.detailsIf<ProcBindingDetails>()) {
      out["interface"] = symbol(&binding->symbol());
      passes(*binding);
    } else if (const auto *generic = it.detailsIf<GenericDetails>()) {
      out["members"] = list(generic->specificProcs());
    } else if (const auto *namelist = it.detailsIf<NamelistDetails>()) {
      out["members"] = list(namelist->objects());
    } else if (const auto *derived = it.detailsIf<DerivedTypeDetails>(); derived && it.scope()) {
      Array components, finalizers;
      for (const SourceName &name : derived->componentNames())
        if (auto found = it.scope()->find(name); found != it.scope()->end())
          components.push_back(symbol(&*found->second));
      for (const auto &[name, finalizer] : derived->finals())
        finalizers.push_back(symbol(&*finalizer));
      out["members"] = std::move(components);
      out["targets"] = std::move(finalizers);
    }
  }

  Unit &unit;
  Numbering<semantics::Scope> scope;
  std::map<std::tuple<common::TypeCategory, int, std::optional<int64_t>, uint32_t, bool>, uint32_t>
      typeNumbers;
  Rows types, calls;
};

} // namespace pcc
