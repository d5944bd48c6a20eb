#include "passes/calls/RollCalls.h"
#include "passes/optimise/Passes.h"
#include "tests/fhe/FormulaCheck.h"
#include "tests/fhe/RandomProgram.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Support/DebugStringHelper.h"

#include <gtest/gtest.h>

using namespace mlir;

namespace lutsmith::test {
namespace {

bool isInRange(Value value, const Interpreter &run) {
  return llvm::all_of(run[value], [&](const Integer &x) {
    return fhe::rangeOf(value).contains(x);
  });
}

/// Where Python goes, nothing raises and every proven range holds.
void checkProof(const RandomProgram &program, func::FuncOp proven,
                const Interpreter &run) {
  for (Operation &op : proven.front().without_terminator()) {
    if (!program.isReached(&op, run))
      continue;
    ASSERT_FALSE(run.raisedAt(&op)) << debugString(op);
    ASSERT_TRUE(isInRange(op.getResult(0), run)) << debugString(op);
  }
}

/// Every range holds, whichever branches are taken, and no guard is left.
void checkPrepared(func::FuncOp prepared, const Interpreter &run) {
  for (Operation &op : prepared.front().without_terminator()) {
    ASSERT_TRUE(isInRange(op.getResult(0), run)) << debugString(op);
    ASSERT_FALSE((isa<fhe::NarrowOp, fhe::NonzeroOp, fhe::SettleOp>(op)));
    if (isa<fhe::SelectOp>(op)) {
      ASSERT_TRUE((Range{0, 1}.contains(fhe::rangeOf(op.getOperand(0)))));
    }
  }
}

void checkRuns(RandomProgram &program, func::FuncOp prepared) {
  FormulaCheck formulas(prepared->getParentOfType<ModuleOp>());
  unsigned digitBits = 1 + formulas.formulas.size() % 3;
  for (int trial = 0; trial < 24 && !testing::Test::HasFailure(); ++trial) {
    std::vector<Tensor> arguments = program.drawArguments();
    int error = trial < 16 ? 0 : trial % 2 * 2 - 1;
    Interpreter python(program.function, arguments, error);
    Interpreter compiled(prepared, arguments, error);
    checkProof(program, program.function, python);
    checkPrepared(prepared, compiled);
    if (error == 0) {
      EXPECT_EQ(compiled.results, python.results);
      formulas.check(compiled, digitBits);
    }
  }
}

/// Returns whether there were any calls to roll.
bool checkRolled(RandomProgram &program, func::FuncOp prepared) {
  if (!rollCalls(prepared, /*threads=*/1, /*insists=*/true))
    return false;
  EXPECT_TRUE(succeeded(verify(prepared)) && succeeded(simplify(prepared)) &&
              succeeded(verify(prepared)));
  for (int trial = 0; trial < 16 && !testing::Test::HasFailure(); ++trial) {
    std::vector<Tensor> arguments = program.drawArguments();
    Interpreter rolled(prepared, arguments, 0);
    EXPECT_EQ(rolled.results,
              Interpreter(program.function, arguments, 0).results);
    EXPECT_FALSE(rolled.outOfRange) << debugString(*rolled.outOfRange);
  }
  return true;
}

/// Each program runs as written, rewritten, as formulas, and with its calls
/// rolled. Another seed, as in --gtest_random_seed=7, gives other programs.
TEST(Prepare, AgreesWithDirectEvaluationOnRandomPrograms) {
  constexpr int programs = 4000;
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<fhe::FheDialect, func::FuncDialect>();
  std::string refusal;
  ScopedDiagnosticHandler handler(
      &context, [&](Diagnostic &diagnostic) { refusal = diagnostic.str(); });
  PassManager prove(&context), prepare(&context);
  prove.addNestedPass<func::FuncOp>(createProveRanges());
  buildPreparePipeline(prepare);

  int accepted = 0, rolled = 0;
  uint64_t first = uint64_t(GTEST_FLAG_GET(random_seed)) * programs;
  for (uint64_t seed = first; seed < first + programs; ++seed) {
    RandomProgram program(&context, seed);
    ASSERT_TRUE(succeeded(verify(*program.module))) << refusal;
    if (failed(prove.run(*program.module)))
      continue;
    ++accepted;
    OwningOpRef<ModuleOp> prepared = program.module->clone();
    EXPECT_TRUE(succeeded(prepare.run(*prepared))) << refusal;
    auto function = cast<func::FuncOp>(prepared->getBody()->front());
    if (!HasFailure())
      checkRuns(program, function);
    rolled += !HasFailure() && checkRolled(program, function);
    ASSERT_FALSE(HasFailure()) << "seed " << seed << "\n"
                               << debugString(*program.module) << "\n"
                               << debugString(*prepared);
  }
  // Both outcomes must be common, or the test says little.
  EXPECT_GT(accepted, programs / 2);
  EXPECT_LT(accepted, programs * 9 / 10);
  EXPECT_GT(rolled, programs / 25);
}

} // namespace
} // namespace lutsmith::test
