#include "oncoloom/core/resources.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <new>
#include <vector>

#include "core/huge_pages.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/matrix.hpp"

namespace oncoloom {
namespace {

namespace fs = std::filesystem;

constexpr double unlimited = std::numeric_limits<double>::infinity();
constexpr double megabyte = 1 << 20;
/// Smaller requests are granted unasked, since asking reads a file.
constexpr double worth_asking = 4 * megabyte;

thread_local double releasing = 0;

/// This process's control group for `controller`, and those above it, in either version of cgroups.
std::vector<fs::path> control_groups(const std::string& controller) {
  std::vector<fs::path> groups;
  std::ifstream lines("/proc/self/cgroup");
  for (std::string line; std::getline(lines, line);) {  // id:controllers:/path
    const std::size_t start = line.find(':') + 1;
    const std::size_t end = line.find(':', start);
    const std::string controllers = line.substr(start, end - start);
    const bool listed = ("," + controllers + ",").find("," + controller + ",") != std::string::npos;
    if (!controllers.empty() && !listed) continue;
    for (fs::path group = line.substr(end + 2);; group = group.parent_path()) {
      groups.push_back(fs::path("/sys/fs/cgroup") / controllers / group);
      if (group.empty()) break;
    }
  }
  return groups;
}

/// The next number of a limit's file. "max", -1 and an absent file all mean none.
double limit_in(std::istream&& file) {
  double value = 0;
  return file >> value && value > 0 ? value : unlimited;
}

double limit_from(const char* variable) {
  const char* text = std::getenv(variable);
  const double value = text != nullptr ? std::strtod(text, nullptr) : 0;
  return value > 0 ? value : unlimited;
}

double limit_of(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return limit.rlim_cur == RLIM_INFINITY ? unlimited : static_cast<double>(limit.rlim_cur);
}

int permitted_cpus() {
  cpu_set_t sets[8];  // one holds only 1,024
  return sched_getaffinity(0, sizeof sets, sets) == 0 ? CPU_COUNT_S(sizeof sets, sets) : 1;
}

double page_bytes() { return static_cast<double>(sysconf(_SC_PAGESIZE)); }

/// The most that may be resident.
double granted_memory() {
  double bytes = std::min({static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page_bytes(),
                           megabyte * limit_from("SLURM_MEM_PER_NODE"),
                           megabyte * limit_from("SLURM_MEM_PER_CPU") * limit_from("SLURM_CPUS_ON_NODE")});
  for (const fs::path& group : control_groups("memory")) {
    bytes = std::min({bytes, limit_in(std::ifstream(group / "memory.max")),
                      limit_in(std::ifstream(group / "memory.limit_in_bytes"))});
  }
  return bytes;
}

struct Usage {
  Usage() {
    double ignored = 0;
    std::ifstream("/proc/self/statm") >> mapped >> resident >> of_files >> ignored >> ignored >> data;
    for (double* pages : {&mapped, &resident, &of_files, &data}) *pages *= page_bytes();
  }

  double mapped = 0;
  double resident = 0;
  double of_files = 0;  ///< Resident, but given up under pressure.
  double data = 0;
};

}  // namespace

int available_threads() {
  double threads = std::min<double>(permitted_cpus(), limit_from("SLURM_CPUS_PER_TASK"));
  const auto within = [&](double quota, double period) {
    if (period != unlimited) threads = std::min(threads, std::ceil(quota / period));
  };
  for (const fs::path& group : control_groups("cpu")) {
    double quota = 0;
    double period = 0;
    if (std::ifstream(group / "cpu.max") >> quota >> period) within(quota, period);
    within(limit_in(std::ifstream(group / "cpu.cfs_quota_us")),
           limit_in(std::ifstream(group / "cpu.cfs_period_us")));
  }
  return std::max(1, static_cast<int>(threads));
}

double available_memory() {
  static const double granted = granted_memory();
  const Usage usage;
  return std::max(0.0, std::min({granted + releasing - (usage.resident - usage.of_files),
                                 limit_of(RLIMIT_AS) - usage.mapped, limit_of(RLIMIT_DATA) - usage.data}));
}

double resident_memory() { return Usage().resident; }

std::size_t fit_in_memory(double bytes, std::string_view what, const std::string& hint) {
  if (bytes < worth_asking) return SIZE_MAX;
  const double left = available_memory();
  if (bytes <= left) return static_cast<std::size_t>(left / bytes);
  throw Error(
      fmt::format("{} needs about {} of memory, but this job has only {} left", what, spell_bytes(bytes),
                  spell_bytes(left)),
      hint.empty() ? "ask for more memory, or use a smaller input" : hint + ", or ask for more memory");
}

void require_memory(double bytes, std::string_view what, const std::string& hint) {
  static_cast<void>(fit_in_memory(bytes, what, hint));
}

Releasing::Releasing(double bytes) : bytes_(bytes) { releasing += bytes_; }

Releasing::~Releasing() { releasing -= bytes_; }

std::string spell_bytes(double bytes) {
  if (bytes < 1000 * megabyte) return fmt::format("{:.0f} MB", bytes / megabyte);
  const double gigabytes = bytes / megabyte / 1024;
  return gigabytes < 1000 ? fmt::format("{:.3g} GB", gigabytes) : fmt::format("{:.4g} TB", gigabytes / 1024);
}

void* allocate_matrix(std::size_t rows, std::size_t cols, std::size_t item_bytes) {
  const double bytes =
      static_cast<double>(rows) * static_cast<double>(cols) * static_cast<double>(item_bytes);
  if (bytes >= worth_asking) require_memory(bytes, fmt::format("a matrix of {} x {}", rows, cols));
  void* address = std::calloc(rows * cols + 1, item_bytes);
  if (address == nullptr) throw std::bad_alloc();
  advise_huge_pages(address, rows * cols * item_bytes, true);
  return address;
}

}  // namespace oncoloom
