#pragma once

#include <functional>

#include "oncoloom/run/scheduler.hpp"
#include "support/files.hpp"

namespace oncoloom::test {

class Interruptions : public InScratch {
 protected:
  /// Runs `study` in a run directory, and interrupts it whenever its units have reported progress twice
  /// since it started, until it ends. Expects that it went on from a saved state and not from the start.
  void interrupt_again_and_again(const std::function<void(run::Scheduler&)>& study);
};

}  // namespace oncoloom::test
