#include "cli/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>

namespace oncoloom::cli {
namespace {

std::atomic<int> caught = 0;

extern "C" void note_signal(int number) {
  if (caught.exchange(number) == SIGINT && number == SIGINT) _exit(128 + number);
}

}  // namespace

void defer_signals() {
  static std::once_flag once;
  std::call_once(once, [] {
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGUSR1}) {
      struct sigaction action{};
      sigaction(number, nullptr, &action);
      if (action.sa_handler == SIG_IGN) continue;  // as under nohup
      action.sa_handler = note_signal;             // no SA_RESTART, so a blocked write ends too
      sigaction(number, &action, nullptr);
    }
  });
}

int caught_signal() { return caught; }

}  // namespace oncoloom::cli
