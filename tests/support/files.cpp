#include "support/files.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "oncoloom/core/error.hpp"

namespace oncoloom::test {
namespace {

std::string data_root() {
  const char* given = std::getenv("ONCOLOOM_DATA");
  return std::filesystem::absolute(given != nullptr ? given : source_path("../shared/data"));
}

}  // namespace

std::string source_path(const std::string& relative) { return ONCOLOOM_SOURCE "/" + relative; }

std::string read_file(const std::string& path) {
  std::string content;
  io::ByteReader(io::Source(path)).for_each_chunk([&](std::string_view chunk) { content += chunk; });
  return content;
}

Names split(const std::string& text, char separator) {
  Names parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what() + (" / " + error.hint());
  }
  return {};
}

double to_number(const std::string& text) {
  return text == "NA" ? not_available : std::strtod(text.c_str(), nullptr);
}

Tsv::Tsv(const std::string& text) {
  for (const std::string& line : split(text, '\n')) {
    const Names fields = split(line, '\t');
    if (header.empty()) {
      header = fields;
      continue;
    }
    Row& row = rows.emplace_back();
    for (std::size_t i = 0; i < header.size(); ++i) row[header[i]] = i < fields.size() ? fields[i] : "";
  }
}

const Tsv::Row& Tsv::find(const Row& key) const {
  for (const Row& row : rows) {
    if (std::ranges::includes(row, key)) return row;
  }
  throw std::runtime_error("no row has " + testing::PrintToString(key));
}

double Tsv::number(const Row& key, const std::string& column) const {
  return to_number(find(key).at(column));
}

Names Tsv::column(const std::string& name) const {
  Names values;
  for (const Row& row : rows) values.push_back(row.at(name));
  return values;
}

InScratch::InScratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "oncoloom-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  directory_ = pattern;
}

InScratch::~InScratch() {
  std::error_code ignored;
  std::filesystem::remove_all(directory_, ignored);
}

io::Source InScratch::write(const std::string& name, const std::string& content) const {
  std::ofstream(path(name), std::ios::binary) << content;
  return io::Source(path(name));
}

std::string InScratch::bytes_of(const std::string& name) const {
  std::ifstream file(path(name), std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

Outcome InScratch::shell(const std::string& script) const {
  write(".script", "set -e -o pipefail\ncd \"$(dirname \"$0\")\"\nPATH=$BIN:$PATH\n" + script + "\n");
  setenv("BIN", ONCOLOOM_BIN, 1);
  setenv("SOURCE", ONCOLOOM_SOURCE, 1);
  setenv("DATA", data_root().c_str(), 1);
  setenv("SCRATCH", directory_.c_str(), 1);
  const int status = std::system(R"(bash "$SCRATCH/.script" </dev/null >"$SCRATCH/.out" 2>"$SCRATCH/.err")");
  return {WEXITSTATUS(status), read(".out"), read(".err")};
}

std::string InScratch::ok(const std::string& script) const {
  const Outcome outcome = shell(script);
  EXPECT_EQ(outcome.status, 0) << script << "\n" << outcome.err;
  return outcome.out;
}

void InScratch::fails(int status, const std::string& script, const std::string& message) const {
  const Outcome outcome = shell(script);
  EXPECT_EQ(outcome.status, status) << script << "\n" << outcome.err;
  EXPECT_THAT(outcome.out, IsEmpty()) << script;
  EXPECT_THAT(outcome.err, HasSubstr(message)) << script;
}

void OnRealData::SetUp() {
  if (std::filesystem::is_directory(data_root())) return;
  if (std::getenv("ONCOLOOM_REQUIRE_DATA") != nullptr) FAIL() << "no real data in " << data_root();
  GTEST_SKIP() << "no real data in " << data_root() << "; set ONCOLOOM_DATA";
}

std::string OnRealData::data(const std::string& relative) { return data_root() + "/" + relative; }

}  // namespace oncoloom::test
