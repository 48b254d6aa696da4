#include <algorithm>
#include <set>

#include "oncoloom/core/random.hpp"
#include "support/files.hpp"

// What must hold for each line of commands.txt, on the files of small_inputs.sh.
namespace oncoloom::test {
namespace {

using Grid = std::vector<Names>;

Names command_lines() { return split(read_file(source_path("tests/cli/commands.txt")), '\n'); }

std::string joined(const Names& words, char separator) {
  std::string text;
  for (const std::string& word : words) text += word + separator;
  if (!text.empty()) text.pop_back();
  return text;
}

std::string text_of(const Grid& rows) {
  std::string text;
  for (const Names& row : rows) text += joined(row, '\t') + '\n';
  return text;
}

Grid transposed(const Grid& rows) {
  Grid turned(rows.front().size());
  for (const Names& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j) turned[j].push_back(row[j]);
  }
  return turned;
}

class EveryCommand : public InScratch, public testing::WithParamInterface<std::string> {
 protected:
  EveryCommand() {
    ok("$SOURCE/tests/cli/small_inputs.sh " + words_.front());
    std::ranges::copy_if(words_, std::back_inserter(inputs), [&](const auto& word) { return exists(word); });
  }

  static bool has_header(const std::string& input) {
    return input.ends_with(".matrix") || input.ends_with(".table");
  }
  static bool is_text(const std::string& input) { return has_header(input) || input.ends_with(".lines"); }

  [[nodiscard]] Grid grid(const std::string& input) const {
    Grid rows;
    for (const std::string& line : split(read(input), '\n')) rows.push_back(split(line, '\t'));
    return rows;
  }

  Grid shuffled(const Grid& rows, bool keep_first) {
    Indices order = all_indices(rows.size());
    random_.shuffle(std::span(order).subspan(keep_first ? 1 : 0));
    return pick(rows, order);
  }

  /// With `content` for one input, the command must fail, say so of that file, and write nothing.
  void refuses(const std::string& input, const std::string& content, const std::string& message) const {
    SCOPED_TRACE(input + ": " + message);
    const std::string intact = read(input);
    write(input, content);
    const Outcome outcome = shell("echo old > out.tsv; " + command + " --quiet -o out.tsv --dir run");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr(input), HasSubstr(message)));
    EXPECT_EQ(read("out.tsv"), "old\n");
    EXPECT_FALSE(exists("run"));
    std::filesystem::remove_all(path("run"));
    write(input, intact);
  }

  const std::string command = "oncoloom-" + GetParam();
  Names inputs;

 private:
  Names words_ = split(GetParam(), ' ');
  Random random_{1};
};

TEST_P(EveryCommand, GivesOneTableHoweverItIsRunAndItsInputsAreLaidOut) {
  const std::string table = ok(command + " --threads 1");
  EXPECT_THAT(Tsv(table).rows, Not(IsEmpty()));
  if (ok(command + " --help").find("--dry-run") != std::string::npos) {
    ok("for i in 3 1; do " + command + " --dir run --shard $i/3; done");
  }
  EXPECT_EQ(ok(command + " --threads 3 --dir run"), table);

  Names piped = split(command, ' ');
  for (std::string& word : piped) {
    if (is_text(word) || word.ends_with(".model")) word = "<(gzip < " + word + ")";
  }
  EXPECT_EQ(ok(joined(piped, ' ')), table);

  // These two keep their input's order, so they are held only to the same cells.
  const bool follows_input = GetParam().starts_with("prep matrix") || GetParam().starts_with("prep join");
  const auto expect_same = [&](const char* change) {
    const std::string again = ok(command);
    const auto rows = [](const std::string& text) {
      const Tsv parsed(text);
      return std::multiset(parsed.rows.begin(), parsed.rows.end());
    };
    EXPECT_TRUE(follows_input ? rows(again) == rows(table) : again == table) << change << "\n"
                                                                             << again << table;
  };
  for (const std::string& input : inputs) {
    if (is_text(input)) write(input, text_of(shuffled(grid(input), has_header(input))));
  }
  expect_same("rows shuffled");
  for (const std::string& input : inputs) {
    if (!input.ends_with(".matrix")) continue;
    Grid turned = shuffled(transposed(grid(input)), true);
    turned[0][0] = "gene";
    write(input, text_of(turned));
  }
  expect_same("columns shuffled, and transposed");
}

TEST_P(EveryCommand, RefusesDamagedInputsAndWritesNothing) {
  for (const std::string& input : inputs) {
    const std::string intact = read(input);
    ok("gzip < " + input + " > whole.gz");
    const std::string gzipped = bytes_of("whole.gz");
    refuses(input, gzipped.substr(0, gzipped.size() - 9), "truncated");
    refuses(input, "", "");
    if (!is_text(input)) refuses(input, intact.substr(0, intact.size() - 5), "");
    if (input.ends_with(".model")) {
      refuses(input, intact.substr(0, intact.size() - 1) + static_cast<char>(~intact.back()), "checksum");
      const std::string key = R"("format_version":")";
      refuses(input, std::string(intact).replace(intact.find(key) + key.size(), 1, "9"), "newer");
    }
    if (!has_header(input)) continue;
    Grid rows = grid(input);
    refuses(input, text_of({rows.front()}), "");
    if (input.ends_with(".matrix")) {
      rows[2].back() = "Inf";
      refuses(input, text_of(rows), input + ":3: column");
    }
    rows[2].pop_back();
    refuses(input, text_of(rows), input + ":3: column");
  }
}

TEST_P(EveryCommand, ReportsWhatItCannotWriteAndOverwritesNoInput) {
  const std::string before = ok("cksum *");
  for (const std::string& input : inputs) fails(2, command + " -o ./" + input, "and an output");
  fails(1, command + " > /dev/full", "stdout: cannot write: No space left");
  // Each input is emptied, so that these could not be the message if they came after the reading.
  std::string unread = command;
  for (const std::string& input : inputs) unread.replace(unread.find(input), input.size(), "/dev/null");
  fails(1, unread + " -o nowhere/out.tsv", "nowhere/out.tsv: cannot write");
  fails(1, unread + " --dir /proc/run", "/proc/run: cannot make the directory");
  fails(1, unread + " --dir /proc/self", "cannot write");
  const Outcome closed = shell("exec 3> >(:); wait $!; " + command + " --quiet >&3");
  EXPECT_EQ(closed.status, 128 + SIGPIPE);
  EXPECT_THAT(closed.err, Not(HasSubstr("error")));
  EXPECT_EQ(ok("cksum *"), before);
}

INSTANTIATE_TEST_SUITE_P(, EveryCommand, testing::ValuesIn(command_lines()), [](const auto& line) {
  const Names words = split(line.param, ' ');
  return words[0] + "_" + keyword(words[1]);
});

using Commands = InScratch;

TEST_F(Commands, AreAllListed) {
  EXPECT_EQ(
      ok("for tool in $BIN/oncoloom-*; do $tool --help | sed -n \"s/^  \\([a-z-]*\\) .*/${tool##*-} \\1/p\"; "
         "done | grep -v simulate | sort"),
      ok("cut -d ' ' -f 1,2 $SOURCE/tests/cli/commands.txt | sort"));
}

}  // namespace
}  // namespace oncoloom::test
