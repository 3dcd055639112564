// Enters passes that are written in Rust in MLIR's registry, which its C interface cannot do.

#include "mlir/CAPI/Pass.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Transforms/Passes.h"

// ffi.rs has the same layout, and says what each field means.
struct PccPass {
  const void *pass;
  MlirStringRef name, summary;
  bool (*checkOptions)(const void *pass, MlirStringRef options, MlirStringCallback complain, void *complaint);
  bool (*run)(const void *pass, MlirStringRef options);
};

namespace {
using namespace mlir;

llvm::DenseSet<TypeID> rustPasses;

class RustPass : public OperationPass<ModuleOp> {
public:
  explicit RustPass(PccPass entry) : OperationPass(TypeID::getFromOpaquePointer(entry.pass)), entry(entry) {}

  StringRef getName() const override { return unwrap(entry.name); }
  StringRef getArgument() const override { return unwrap(entry.name); }
  StringRef getDescription() const override { return unwrap(entry.summary); }
  std::unique_ptr<Pass> clonePass() const override { return std::make_unique<RustPass>(*this); }

  LogicalResult initializeOptions(StringRef text, function_ref<LogicalResult(const Twine &)> fail) override {
    options = text.str();
    std::string complaint;
    auto complain = [](MlirStringRef piece, void *to) { *static_cast<std::string *>(to) += unwrap(piece); };
    return entry.checkOptions(entry.pass, wrap(text), complain, &complaint) ? success() : fail(complaint);
  }

  void runOnOperation() override {
    if (!entry.run(entry.pass, wrap(StringRef(options))))
      signalPassFailure();
  }

private:
  PccPass entry;
  std::string options;
};

// Calls back before any other pass starts on the module, or on what it holds.
class UpstreamWatcher : public PassInstrumentation {
public:
  explicit UpstreamWatcher(void (*before)()) : before(before) {}

  void runBeforePass(Pass *pass, Operation *op) override {
    if (!op->getParentOp() && !rustPasses.contains(pass->getTypeID()))
      before();
  }

private:
  void (*before)();
};

} // namespace

extern "C" {

void pccRegisterPass(PccPass entry) {
  rustPasses.insert(TypeID::getFromOpaquePointer(entry.pass));
  registerPass([entry] { return std::make_unique<RustPass>(entry); });
}

void pccRegisterUpstreamPasses() {
  registerCanonicalizerPass();
  registerCSEPass();
  registerSymbolDCEPass();
}

void pccWatchUpstreamPasses(MlirPassManager manager, void (*before)()) {
  unwrap(manager)->addInstrumentation(std::make_unique<UpstreamWatcher>(before));
}
}
