// Precompiled for the parts of the compiler that do not include MLIR.
#include "dialects/fhe/Integers.h"
#include "dialects/fhe/Operator.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <span>
#include <unordered_map>
#include <variant>
#include <vector>
