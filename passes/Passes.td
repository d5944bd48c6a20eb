include "mlir/Pass/PassBase.td"

// These passes take the options of schema/options.fbs, which lutsmith-opt hands them.
class CompilePass<string argument, string operation> : Pass<argument, operation> {
  let constructor = "nullptr";
}

def RollCallsPass : CompilePass<"roll-calls", "mlir::func::FuncOp"> {
  let summary = "Makes routines of ops that are repeated";
  let description = [{
    Takes the output of `--fhe-prepare`. It changes only a function that would
    be slow to plan, unless `subroutine` is preferred. `--plan` does this itself,
    after the rewrites that calls would hinder.
  }];
}

def PlanPass : CompilePass<"plan", "mlir::ModuleOp"> {
  let summary = "Chooses a strategy for each fhe op, and lowers to tfhe";
  let description = [{
    Takes the output of `--fhe-prepare`. Trial plans are priced by what they
    emit, each under parameters searched for it. The best few are lowered, and
    the fastest under the exact noise analysis is kept. With `public_key`, each
    digit of each argument is first validated by a rotation. If `--pick-by-key`
    would change the program, both forms are planned, and the faster is kept.
  }];
  let dependentDialects = ["lutsmith::tfhe::TfheDialect"];
}

def SchedulePass : CompilePass<"schedule", "mlir::func::FuncOp"> {
  let summary = "Orders tfhe ops into steps that can be batched";
  let description = [{
    Rotations that have equally many before them form one step, but one that is
    not needed yet may wait for a later step that would leave a thread idle. The
    cheap ops between two such steps follow in the order of their dependences.
  }];
}

def SelectParametersPass : CompilePass<"select-parameters", "mlir::ModuleOp"> {
  let summary = "Gives the keys the fastest parameters that the noise allows";
  let description = [{
    Results that are not composable then spend the noise they have to spare:
    `tfhe.compression` has, for each, the bits that its words are rounded to and
    whether it is packed first.
  }];
}

def CheckNoisePass : CompilePass<"check-noise", "mlir::ModuleOp"> {
  let summary = "Refuses a program that is insecure or breaks its noise bound";
  let description = [{
    Recomputes the noise at every bootstrap and every result, from the module
    as it stands. It shares the formulas with the search, and none of its logic.
    In a module marked `tfhe.sanitized`, it also refuses a result that an argument
    reaches other than through a sanitising bootstrap.
  }];
}

def EmitProgramPass : CompilePass<"emit-program", "mlir::ModuleOp"> {
  let summary = "Writes a scheduled tfhe module as a program file";
}
