#include <fmt/format.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "oncoloom/core/parallel.hpp"
#include "oncoloom/io/safetensors.hpp"
#include "oncoloom/io/tables.hpp"
#include "oncoloom/io/tsv.hpp"
#include "support/files.hpp"

// What holds for any table, tried on seeded random ones. Numbers are checked against the C library.
namespace oncoloom::test {
namespace {

class AnyTable : public InScratch {
 protected:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  std::string digits(std::size_t count) {
    std::string text;
    while (text.size() < count) text += static_cast<char>('0' + below(10));
    return text;
  }

  std::string number_text() {
    const std::string whole = digits(below(9));
    const std::string fraction =
        below(3) > 0 || whole.empty() ? "." + digits(below(9) + (whole.empty() ? 1 : 0)) : "";
    return std::array{"", "", "-", "+"}[below(4)] + whole + fraction +
           (below(20) == 0 ? "e-" + digits(2) : "");
  }

  /// Short decimals, ties at the tenth digit, neighbours of powers of ten, and any bits at all.
  double number() {
    const double power = std::pow(10.0, static_cast<double>(below(24)) - 8);
    const std::array kinds{
        std::strtod(number_text().c_str(), nullptr),
        std::strtod(fmt::format("1.{}5e{}", digits(9), static_cast<int>(below(14)) - 6).c_str(), nullptr),
        std::nextafter(power, static_cast<double>(below(3)) * power),
        -power * std::uniform_real_distribution()(random_), std::bit_cast<double>(random_())};
    const double value = kinds[below(kinds.size())];
    return std::isfinite(value) ? value : 0;
  }

  Names awkward_names(std::size_t count) {
    Names names = numbered_names("x", count);
    for (std::size_t i = 30; i < count; i += 1 + count / 300) {
      names[i] = std::array{"", "", "\"", "a\tb", "a\nb", "a,b ", "é", "a\"b\"", "#"}[below(9)] + names[i];
    }
    return names;
  }

  static io::Hints in(io::SamplesIn samples_in) { return {.samples_in = samples_in}; }

 private:
  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat
};

TEST_F(AnyTable, NumbersAreReadAsStrtodReadsThem) {
  std::string text = "sample\ta\tb\tc\td\te\n";
  std::vector<std::uint64_t> expected;
  for (std::size_t i = 0; i < 20000; ++i) {
    text += std::to_string(i);
    for (std::size_t j = 0; j < 5; ++j) {
      const std::string field = number_text();
      text += "\t" + field;
      expected.push_back(std::bit_cast<std::uint64_t>(std::strtod(field.c_str(), nullptr)));
    }
    text += "\n";
  }
  const auto table = io::read_table<double>(write("points.tsv", text), {}, monitor);
  EXPECT_TRUE(std::ranges::equal(table.values.flat(), expected, {}, std::bit_cast<std::uint64_t, double>));
  std::ranges::replace(text, '\t', ';');
  std::ranges::replace(text, '.', ',');
  EXPECT_TRUE(io::read_table<double>(write("commas.csv", text), {}, monitor).values == table.values);
  for (const std::string field : {"1.2.3", "-", "-.", "1-2", "--1", "1:2", "1/2", "12\xc2\xb0", "0x10"}) {
    const io::Source source = write("bad.tsv", "sample\ta\tb\ns\t" + field + "\t1234567890\n");
    EXPECT_THAT(error_of([&] { std::ignore = io::read_table<float>(source, {}, monitor); }),
                HasSubstr("expected a number, found \"" + field));
  }
}

TEST_F(AnyTable, NumbersAreWrittenAsTheCLibraryWritesThem) {
  std::vector<double> values{0.0, -0.0, 0.001, 0.0001, 99999999.999999, 9999999.9999999, 100000, 1e15};
  while (values.size() < 50000) values.push_back(number());
  io::write_tsv(path("numbers.tsv"), [&](io::TsvWriter& out) {
    for (const double value : values) out.row(value);
    out.write_exactly();
    for (const double value : values) out.row(value);
  });
  const Names lines = split(read("numbers.tsv"), '\n');
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::array<char, 40> text{};
    std::snprintf(text.data(), text.size(), "%.10g", values[i]);
    ASSERT_EQ(lines[i], text.data());
    const bool is_count = values[i] == std::floor(values[i]) && std::abs(values[i]) < 1e15;
    const std::string shortest(text.data(),
                               std::to_chars(text.data(), text.data() + text.size(), values[i]).ptr);
    ASSERT_EQ(lines[values.size() + i], is_count ? std::to_string(std::llround(values[i])) : shortest);
  }
}

TEST_F(AnyTable, ReadsBackEitherWayRoundOnAnyThreads) {
  for (const auto& [rows, cols] : {std::pair{1, 1}, {3, 20000}, {20000, 3}, {257, 331}}) {
    Table<double> table{{"", awkward_names(rows), awkward_names(cols)}, Matrix<double>(rows, cols)};
    for (double& value : table.values.flat()) value = number();
    for (const int count : {1, 3}) {
      const Threads threads(count);
      const std::string file = path(fmt::format("{}.tsv.gz", count));
      const io::Excerpt excerpt = io::write_tsv(file, [&](io::TsvWriter& out) {
        out.write_exactly();
        out.table(table);
      });
      EXPECT_EQ(excerpt.all_rows, rows + 1U);
      const auto same = io::read_table<double>(io::Source(file), in(io::SamplesIn::rows), monitor);
      EXPECT_TRUE(same.samples == table.samples && same.features == table.features &&
                  same.values == table.values);
      const auto turned = io::read_table<double>(io::Source(file), in(io::SamplesIn::columns), monitor);
      EXPECT_TRUE(turned.features == table.samples && turned.values == table.values.transposed());
    }
    ok("gzip -t 1.tsv.gz; cmp 1.tsv.gz 3.tsv.gz");
  }
}

TEST_F(AnyTable, OfZerosAndOnesReadsBackEitherWayRound) {
  const Threads threads(3);
  for (const auto& [rows, cols] : {std::pair{1, 1}, {64, 14}, {65, 15}, {5000, 129}}) {
    BinaryTable table{{"", awkward_names(rows), awkward_names(cols)}, BitMatrix(rows, cols)};
    BitMatrix transposed(cols, rows);
    for (int ones = 0; ones < rows * cols / 3; ++ones) {
      const std::size_t i = below(rows);
      const std::size_t j = below(cols);
      table.values.set(i, j);
      transposed.set(j, i);
    }
    io::write_tsv(path("bits.tsv"), [&](io::TsvWriter& out) { out.table(table); });
    const io::Source source(path("bits.tsv"));
    EXPECT_TRUE(io::read_binary_table(source, in(io::SamplesIn::rows), monitor).values == table.values);
    EXPECT_TRUE(io::read_binary_table(source, in(io::SamplesIn::columns), monitor).values == transposed);
  }
}

TEST_F(AnyTable, ReportsItsFirstFaultOnAnyThreads) {
  ok(R"(awk 'BEGIN { print "sample,a"; for (i = 2; i < 200000; ++i) print "s" i "," (i % 30000 == 0 && i > 50000 ? "x" : i) }' > big.csv)");
  for (const int count : {1, 2, 8}) {
    const Threads threads(count);
    EXPECT_THAT(
        error_of([&] { std::ignore = io::read_table<float>(io::Source(path("big.csv")), {}, monitor); }),
        HasSubstr("big.csv:60000: column 2"));
  }
}

TEST_F(AnyTable, OfNamesSortsAsStringsDo) {
  Names names;
  while (names.size() < 3000)
    names.push_back("TCGA-" + digits(below(3)) + (below(2) == 0 ? "-01A-éé-" : "") + digits(below(3)));
  Indices expected = all_indices(names.size());
  std::ranges::stable_sort(expected, {}, [&](Index i) { return names[i]; });
  EXPECT_EQ(order_by_name(names), expected);
  const NameIndex index(names);
  for (const std::string& name : names)
    ASSERT_EQ(index.find(name), std::ranges::find(names, name) - names.begin());
  EXPECT_EQ(index.find("TCGA"), absent);
}

TEST_F(AnyTable, OfAModelReadsBack) {
  Archive model{.texts = {{"note", "a \"b\"\n"}}, .lists = {{"genes", awkward_names(60)}, {"none", {}}}};
  Matrix<double> values(7, 13);
  for (double& value : values.flat()) value = number();
  model.arrays = {{"doubles", values}, {"floats", Matrix<float>(0, 3)}, {"indices", as_row(all_indices(5))}};
  io::write_archive(path("model"), "test", model);
  const Archive back = io::read_archive(io::Source(path("model")), "test");
  EXPECT_TRUE(back.arrays == model.arrays && back.lists == model.lists);
  EXPECT_EQ(back.text("note"), model.text("note"));
}

using AnyGzip = InScratch;

TEST_F(AnyGzip, GivesItsContentHoweverItIsCutIntoMembers) {
  ok("seq 200000 > plain; split -b 70001 --filter gzip plain > members.gz; gzip -k plain;"
     "(gzip < /dev/null; cat plain.gz; head -c 300000 /dev/zero) > padded.gz");
  const std::string crc = ok("tail -c 8 plain.gz | od -An -tx4 -N4 | tr -d ' \\n'");
  for (const char* name : {"plain", "plain.gz", "members.gz", "padded.gz"}) {
    EXPECT_EQ(read(name), read("plain"));
    EXPECT_EQ(io::Source(path(name)).fingerprint(), "1288895 bytes, crc32 " + crc);
  }
}

TEST_F(AnyGzip, IsRefusedWhereverItIsCutOrChanged) {
  ok("seq 100 | gzip -n > whole.gz");
  const std::string whole = bytes_of("whole.gz");
  const auto error_for = [&](const std::string& bytes) {
    write("x.gz", bytes);
    return error_of([&] { std::ignore = read("x.gz"); });
  };
  for (std::size_t size = 2; size < whole.size(); ++size) {
    ASSERT_THAT(error_for(whole.substr(0, size)), HasSubstr("truncated")) << size;
    ASSERT_THAT(error_for(whole + whole.substr(0, size)), HasSubstr("truncated")) << size;
  }
  for (std::size_t at = 10; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] = static_cast<char>(~changed[at]);
    ASSERT_THAT(error_for(changed), HasSubstr("the gzip data are")) << at;
  }
  EXPECT_THAT(error_for(whole + "a row added by hand\n"), HasSubstr("damaged"));
}

}  // namespace
}  // namespace oncoloom::test
