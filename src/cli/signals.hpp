#pragma once

/// SIGINT, SIGTERM, SIGHUP and SIGUSR1 (which Slurm can send before a time limit).
namespace oncoloom::cli {

/// Until this is called they end the process at once. Afterwards the first is only noted, so that
/// finished work can be saved and partial files removed; a second SIGINT still ends the process.
void defer_signals();

/// The number of the signal noted, or 0.
[[nodiscard]] int caught_signal();

}  // namespace oncoloom::cli
