#include "oncoloom/run/units.hpp"

#include <fmt/format.h>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/random.hpp"
#include "oncoloom/io/safetensors.hpp"

namespace oncoloom::run {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view batch_kind = "oncoloom batch of units";
constexpr std::string_view state_kind = "oncoloom unfinished unit";
constexpr std::string_view state_extension = ".unfinished";

/// Entries of a batch are named "<unit's position>/<name>".
template <class Entries>
void pack(const Entries& entries, std::size_t position, Entries& batch) {
  for (const auto& [name, value] : entries) batch.emplace(fmt::format("{}/{}", position, name), value);
}

template <class Entries>
void unpack(Entries& batch, std::size_t position, Entries& entries) {
  const std::string prefix = fmt::format("{}/", position);
  for (auto entry = batch.lower_bound(prefix); entry != batch.end() && entry->first.starts_with(prefix);
       ++entry) {
    entries.insert_or_assign(entry->first.substr(prefix.size()), std::move(entry->second));
  }
}

UnitResults read_batch(const fs::path& path) {
  UnitResults units;
  Archive batch = io::read_archive(io::Source(path), batch_kind);
  const Names ids = batch.list("units");
  for (std::size_t i = 0; i < ids.size(); ++i) {
    Archive& unit = units[ids[i]];
    unit.source = batch.source;
    unpack(batch.arrays, i, unit.arrays);
    unpack(batch.texts, i, unit.texts);
    unpack(batch.lists, i, unit.lists);
  }
  return units;
}

}  // namespace

std::size_t size_of(const Archive& archive) {
  std::size_t bytes = 0;
  for (const auto& [name, array] : archive.arrays) {
    bytes += std::visit([](const auto& values) { return values.flat().size_bytes(); }, array);
  }
  return bytes;
}

void UnitStore::load(Monitor& monitor, const std::function<void(UnitResults)>& use) {
  std::set<fs::path> seen;
  // A shard at work may replace a batch after it is listed.
  for (bool look = fs::exists(folder_); std::exchange(look, false);) {
    for (const auto& entry : fs::directory_iterator(folder_)) {
      const fs::path& path = entry.path();
      if (path.extension() == state_extension) unfinished_.insert(path);
      if (path.extension() != ".safetensors" || !seen.insert(path).second) continue;
      UnitResults units;
      try {
        units = read_batch(path);
      } catch (const InputError& error) {
        if (fs::exists(path)) monitor.warn(fmt::format("{}; ignoring it", error.what()));
        look = true;
      }
      if (!units.empty()) use(std::move(units));
    }
  }
}

void UnitStore::add(const std::string& id, Archive result) {
  bytes_ += size_of(result);
  waiting_.emplace(id, std::move(result));
}

bool UnitStore::is_full() const {
  constexpr std::size_t full_bytes = 4 << 20;
  return bytes_ >= full_bytes;
}

void UnitStore::publish() {
  constexpr std::size_t full_units = 2000;
  std::map<std::string, const Archive*> units;
  for (const UnitResults* some : {&last_units_, &waiting_}) {
    for (const auto& [id, unit] : *some) units.emplace(id, &unit);
  }
  Archive batch;
  Names& ids = batch.lists["units"];
  Random name(0);  // batches of the same units get the same name, and other batches another
  for (const auto& [id, unit] : units) {
    pack(unit->arrays, ids.size(), batch.arrays);
    pack(unit->texts, ids.size(), batch.texts);
    pack(unit->lists, ids.size(), batch.lists);
    ids.push_back(id);
    name = name.derive(id);
  }
  fs::create_directories(folder_);
  const fs::path path = folder_ / fmt::format("{:016x}.safetensors", name.next());
  io::write_archive(path, batch_kind, batch);

  std::error_code harmless;
  if (!last_units_.empty()) fs::remove(last_batch_, harmless);
  for (const auto& [id, unit] : waiting_) {
    if (unfinished_.contains(unfinished_path(id))) fs::remove(unfinished_path(id), harmless);
  }
  last_units_.merge(std::exchange(waiting_, {}));
  if (units.size() >= full_units || is_full()) {
    last_units_.clear();
    bytes_ = 0;
  }
  last_batch_ = path;
}

fs::path UnitStore::unfinished_path(const std::string& id) const {
  return folder_ / fmt::format("{:016x}{}", Random(0).derive(id).next(), state_extension);
}

Archive UnitStore::load_unfinished(const std::string& id, Monitor& monitor) const {
  if (!unfinished_.contains(unfinished_path(id))) return {};
  try {
    Archive state = io::read_archive(io::Source(unfinished_path(id)), state_kind);
    if (state.text("unit") != id || state.text("oncoloom_version") != io::version()) return {};
    monitor.note(fmt::format("going on with \"{}\" from where it was stopped", id));
    return state;
  } catch (const InputError& error) {
    monitor.warn(fmt::format("{}; ignoring it", error.what()));
    return {};
  }
}

void UnitStore::save_unfinished(const std::string& id, Archive state) const {
  state.texts["unit"] = id;
  fs::create_directories(folder_);
  io::write_archive(unfinished_path(id), state_kind, state);
}

}  // namespace oncoloom::run
