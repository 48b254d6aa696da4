#pragma once

/// SIGINT, SIGTERM, SIGHUP and SIGUSR1 (which Slurm can send before a time limit).
namespace oncoloom::cli {

/// Call it before any other thread starts. A thread of its own then takes the signals, so that none
/// interrupts a working thread.
void watch_signals();

/// A signal ends the process at once, unless it is deferred. Then the first is only noted, so that
/// finished work can be saved and partial files removed; a second SIGINT still ends the process.
void defer_signals(bool defer);

/// The number of the signal noted, or 0.
[[nodiscard]] int caught_signal();

}  // namespace oncoloom::cli
