#include "cli/signals.hpp"

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace oncoloom::cli {
namespace {

std::atomic<bool> deferred = false;
std::atomic<int> caught = 0;

void wait_for(sigset_t watched) {
  for (int number = 0; sigwait(&watched, &number) == 0;) {
    const bool insists = caught.exchange(number) == SIGINT && number == SIGINT;
    if (deferred && !insists) continue;
    pthread_sigmask(SIG_UNBLOCK, &watched, nullptr);
    std::raise(number);
  }
}

}  // namespace

void watch_signals() {
  sigset_t watched;
  sigemptyset(&watched);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGUSR1}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&watched, number);  // nohup's choice stands
  }
  pthread_sigmask(SIG_BLOCK, &watched, nullptr);
  std::thread(wait_for, watched).detach();
}

void defer_signals(bool defer) { deferred = defer; }

int caught_signal() { return caught; }

}  // namespace oncoloom::cli
