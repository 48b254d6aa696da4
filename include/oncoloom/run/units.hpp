#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "oncoloom/core/archive.hpp"
#include "oncoloom/core/monitor.hpp"

namespace oncoloom::run {

/// Finished units, by id.
using UnitResults = std::map<std::string, Archive>;

/// About how many bytes an archive's arrays take.
[[nodiscard]] std::size_t size_of(const Archive& archive);

/// A run's units/ folder, as one process sees it. Files never change, and only arrive by rename.
class UnitStore {
 public:
  explicit UnitStore(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Calls use() with each batch; a unit may be in several. A damaged batch is reported and skipped, so that
  /// its units are done again.
  void load(Monitor& monitor, const std::function<void(UnitResults)>& use);

  void add(const std::string& id, Archive result);
  [[nodiscard]] bool has_waiting() const { return !waiting_.empty(); }
  /// Whether a batch's worth of bytes is held, so that waiting for more would only take memory.
  [[nodiscard]] bool is_full() const;
  /// Writes what was added as a batch. While this process's last batch is small, the new one takes it in and
  /// replaces it, so that units are safe at once and yet make few files.
  void publish();

  /// The state of a unit that was interrupted. It is empty unless this release saved one intact.
  [[nodiscard]] Archive load_unfinished(const std::string& id, Monitor& monitor) const;
  void save_unfinished(const std::string& id, Archive state) const;

 private:
  [[nodiscard]] std::filesystem::path unfinished_path(const std::string& id) const;

  std::filesystem::path folder_;
  std::set<std::filesystem::path> unfinished_;  ///< As load() found them.
  UnitResults waiting_;
  UnitResults last_units_;
  std::size_t bytes_ = 0;  ///< Of both.
  std::filesystem::path last_batch_;
};

}  // namespace oncoloom::run
