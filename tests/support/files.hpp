#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/names.hpp"
#include "oncoloom/io/source.hpp"

namespace oncoloom::test {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// A path in the source tree.
[[nodiscard]] std::string source_path(const std::string& relative);
/// Uncompressed.
[[nodiscard]] std::string read_file(const std::string& path);
[[nodiscard]] Names split(const std::string& text, char separator);
/// The message and hint of the Error that `action` throws; empty if it throws none.
[[nodiscard]] std::string error_of(const std::function<void()>& action);

/// A TSV table, parsed without the library's readers.
struct Tsv {
  using Row = std::map<std::string, std::string>;
  explicit Tsv(const std::string& text);

  /// The first row with these values.
  [[nodiscard]] const Row& find(const Row& key) const;
  [[nodiscard]] double number(const Row& key, const std::string& column) const;
  [[nodiscard]] Names column(const std::string& name) const;

  Names header;
  std::vector<Row> rows;
};
/// NaN for NA.
[[nodiscard]] double to_number(const std::string& text);

/// Keeps what is reported.
struct Recorder : Monitor {
  void log(Level /*level*/, std::string_view message) override { messages.emplace_back(message); }
  void dropped(std::string_view /*what*/, std::span<const std::string> names) override {
    all_dropped.insert(all_dropped.end(), names.begin(), names.end());
  }
  Names messages;
  Names all_dropped;
};

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// A test with a directory of its own.
class InScratch : public testing::Test {
 protected:
  InScratch();
  ~InScratch() override;

  [[nodiscard]] std::string path(const std::string& name) const { return directory_ / name; }
  [[nodiscard]] bool exists(const std::string& name) const {
    return std::filesystem::exists(directory_ / name);
  }
  [[nodiscard]] std::string read(const std::string& name) const { return read_file(path(name)); }
  /// As it is stored, even if that is compressed.
  [[nodiscard]] std::string bytes_of(const std::string& name) const;
  io::Source write(const std::string& name, const std::string& content) const;

  /// Runs a bash script there, with the tools on its PATH, $SOURCE the source tree and $DATA the real data.
  Outcome shell(const std::string& script) const;
  /// The same, for a script that must succeed; returns its output.
  std::string ok(const std::string& script) const;
  /// Expects that a script ends with `status`, prints nothing, and logs `message`.
  void fails(int status, const std::string& script, const std::string& message) const;

  Recorder monitor;

 private:
  std::filesystem::path directory_;
};

/// Skipped without ONCOLOOM_DATA, unless ONCOLOOM_REQUIRE_DATA is set, which makes that a failure.
class OnRealData : public InScratch {
 protected:
  void SetUp() override;
  [[nodiscard]] static std::string data(const std::string& relative);
};

}  // namespace oncoloom::test
