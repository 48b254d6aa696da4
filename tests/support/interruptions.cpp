#include "support/interruptions.hpp"

#include "oncoloom/core/error.hpp"
#include "oncoloom/run/directory.hpp"

namespace oncoloom::test {
namespace {

struct Interrupter : Recorder {
  void progress(std::string_view /*task*/, double fraction) override {
    if (fraction > 0 && fraction < 1 && ++reports >= 2) throw Interrupted();
  }
  int reports = 0;
};

}  // namespace

void Interruptions::interrupt_again_and_again(const std::function<void(run::Scheduler&)>& study) {
  constexpr int most_attempts = 2000;
  Interrupter interrupter;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    interrupter.reports = 0;
    run::Directory directory(path("run"), {}, {});
    run::Scheduler scheduler({.directory = &directory}, interrupter);
    try {
      study(scheduler);
    } catch (const Interrupted&) {
      continue;
    }
    EXPECT_THAT(interrupter.messages, Contains(HasSubstr("from where it was stopped")));
    EXPECT_EQ(ok("find run -name '*.unfinished'"), "");
    return;
  }
  FAIL() << "it makes no headway";
}

}  // namespace oncoloom::test
