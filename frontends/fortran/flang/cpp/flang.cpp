// Runs Flang's parser and semantics on one file. It is one translation unit with the exporter, because
// Flang's headers take most of the time to compile.

#include "exporter.h"

namespace pcc {
namespace {

using llvm::json::Object;
using llvm::json::Value;

// Follows macro expansions back to the name of the outermost macro.
Position locate(const Unit &unit, parser::Provenance at) {
  bool inMacro = false;
  while (unit.sources.IsValid(at)) {
    parser::Provenance use = unit.sources.GetReplacedProvenance(at);
    if (use != at) {
      at = use, inMacro = true;
      continue;
    }
    size_t offset;
    const parser::SourceFile *file = unit.sources.GetSourceFile(at, &offset);
    auto known = unit.fileIndex.find(file);
    if (known == unit.fileIndex.end() || offset >= file->bytes())
      break;
    parser::SourcePosition position = file->GetSourcePosition(offset);
    return {known->second, uint32_t(position.trueLineNumber), uint32_t(position.column), inMacro};
  }
  return {none, 0, 0, false};
}

Value position(const Unit &unit, std::optional<parser::ProvenanceRange> range) {
  Position at = range ? locate(unit, range->start()) : Position{none};
  if (at.file == none)
    return nullptr;
  return Object{{"file", at.file}, {"line", at.line}, {"column", at.column}, {"in_macro", at.inMacro}};
}

// Flang does not list the files that it read, so they are found by crossing the range of provenances.
void listFiles(Unit &unit) {
  for (size_t at = 1; at <= unit.sources.size(); ++at) {
    size_t offset;
    const parser::SourceFile *file = unit.sources.GetSourceFile(at, &offset);
    if (!file || !unit.fileIndex.try_emplace(file, unit.files.size()).second)
      continue;
    auto site = unit.sources.GetInclusionInfo(parser::ProvenanceRange{at, 1});
    unit.files.push_back(Object{{"path", utf8(file->path())}, {"included_at", position(unit, site)}});
    at += std::max<size_t>(file->bytes() - offset, 1) - 1;
  }
}

void takeErrors(Unit &unit, parser::Messages &messages) {
  for (const parser::Message &message : messages.messages())
    if (message.IsFatal())
      unit.errors.push_back(Object{{"text", utf8(message.ToString())},
                                   {"at", position(unit, message.GetProvenanceRange(unit.cooked))}});
  messages.clear();
}

void configure(Unit &unit, const Object &settings) {
  auto text = [](const Value &value) { return value.getAsString()->str(); };
  auto number = [&](const char *key) { return int(*settings.getInteger(key)); };
  unit.sources.set_encoding(unit.options.encoding = parser::Encoding::LATIN_1);
  unit.options.isFixedForm = *settings.getBoolean("fixed_form");
  unit.options.fixedFormColumns = number("fixed_columns");
  for (const Value &directory : *settings.getArray("include_directories"))
    unit.options.searchDirectories.push_back(text(directory));
  for (const Value &macro : *settings.getArray("macros"))
    unit.options.predefinitions.emplace_back(text((*macro.getAsArray())[0]), text((*macro.getAsArray())[1]));
  for (size_t index = 0; index < common::LanguageFeature_enumSize; ++index) {
    auto feature = common::LanguageFeature(index);
    if (auto enabled = settings.getObject("features")->getBoolean(common::EnumToString(feature)))
      unit.options.features.Enable(feature, *enabled);
  }
  unit.options.features.DisableAllWarnings();
  unit.kinds.set_defaultIntegerKind(number("integer_kind"))
      .set_sizeIntegerKind(number("integer_kind"))
      .set_defaultLogicalKind(number("integer_kind"))
      .set_defaultRealKind(number("real_kind"))
      .set_doublePrecisionKind(number("double_kind"));
}

} // namespace

extern "C" {

Unit *pcc_flang_parse(const char *settingsJson) {
  Value settings = llvm::cantFail(llvm::json::parse(settingsJson));
  auto *unit = new Unit;
  configure(*unit, *settings.getAsObject());
  parser::Parsing &parsing = unit->parsing;
  bool opened = parsing.Prescan(settings.getAsObject()->getString("path")->str(), unit->options);
  listFiles(*unit);
  if (opened && !parsing.messages().AnyFatalError()) {
    unit->text = parsing.cooked().AsCharBlock();
    parsing.Parse(llvm::nulls());
    if (!parsing.messages().AnyFatalError() && !parsing.consumedWholeFile()) {
      using namespace parser::literals;
      parsing.messages().Say(parser::CharBlock{parsing.finalRestingPlace()}, "syntax error"_err_en_US);
    }
  }
  takeErrors(*unit, parsing.messages());
  if (!unit->errors.empty())
    parsing.parseTree().reset();
  return unit;
}

void pcc_flang_analyze(Unit *unit, const char *modules, const char *intrinsicModules, const char *ending) {
  if (!unit->parsing.parseTree() || unit->context)
    return;
  auto &context = unit->context.emplace(unit->kinds, unit->options.features, unit->language, unit->cooked);
  context.set_moduleDirectory(modules).set_searchDirectories({modules});
  context.set_intrinsicModuleDirectories({intrinsicModules}).set_moduleFileSuffix(ending);
  // gfortran has no 16-bit reals, which `selected_real_kind` would otherwise choose.
  for (auto category : {common::TypeCategory::Real, common::TypeCategory::Complex})
    for (int kind : {2, 3})
      context.targetCharacteristics().DisableType(category, kind);
  semantics::Semantics{context, *unit->parsing.parseTree()}.Perform();
  takeErrors(*unit, context.messages());
}

// Module files are written only by a run without errors: one on an empty program writes those of the last.
void pcc_flang_write_modules(Unit *unit) {
  if (unit->context)
    semantics::Semantics{*unit->context, unit->nothing}.Perform();
}

Export pcc_flang_export(Unit *unit) {
  Exporter{*unit}.run();
  return {{unit->nodes.data(), unit->nodes.size()},
          {unit->text.begin(), unit->text.size()},
          {unit->tables.data(), unit->tables.size()}};
}

Position pcc_flang_locate(const Unit *unit, uint32_t offset) {
  if (offset < unit->text.size())
    if (auto range = unit->parsing.cooked().GetProvenanceRange({unit->text.begin() + offset, 1}))
      return locate(*unit, range->start());
  return {none, 0, 0, false};
}

void pcc_flang_free(Unit *unit) { delete unit; }

} // extern "C"
} // namespace pcc
