#include "oncoloom/report/page.hpp"

#include <fmt/format.h>

#include <cmath>

#include "oncoloom/io/safetensors.hpp"
#include "report/canvas.hpp"

namespace oncoloom::report {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, Helvetica, Arial, sans-serif; color: #222; background: white; max-width: 68rem; margin: 2rem auto; padding: 0 1.2rem }
h1 { font-size: 1.5rem; margin-bottom: .6rem }
h2 { font-size: 1.1rem; margin: 2rem 0 .6rem; border-bottom: 1px solid #ddd }
.finding { font-size: 1.1rem; margin: .3rem 0 }
.warning { border-left: 4px solid #d55e00; background: #fdf2ea; padding: .4rem .8rem }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { padding: .15rem .7rem; text-align: left; white-space: nowrap }
th { border-bottom: 1px solid #222 }
tr:nth-child(even) { background: #f5f5f5 }
.number { text-align: right }
.figures { display: flex; flex-wrap: wrap; gap: 1.5rem 2.5rem; align-items: flex-start }
figure { margin: 0; width: min-content; max-width: 100% }
figure svg { zoom: 1.4; display: block }
figcaption, .small { font-size: .85rem; color: #555 }
pre { background: #f5f5f5; padding: .7rem; white-space: pre-wrap; overflow-wrap: anywhere }
li, details { overflow-wrap: anywhere }
a { color: #0072b2 }
</style>
)";

std::string link(const std::string& file) { return fmt::format("<a href=\"{0}\">{0}</a>", escaped(file)); }

std::string cell_text(const io::Excerpt::Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return escaped(shortened(*text, 44));
  const double value = std::get<double>(cell);
  if (std::isnan(value)) return "NA";
  if (std::isinf(value)) return value > 0 ? "Inf" : "-Inf";
  return std::abs(value) >= 1000 && std::abs(value) < 1e15 ? fmt::format("{:.0f}", value)
                                                           : fmt::format("{:.3g}", value);
}

std::string table_html(const Page::Table& table) {
  const auto& rows = table.excerpt.rows;
  std::string text = fmt::format("<h2>{}</h2>\n<div class=\"scroll\"><table>\n", escaped(table.title));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    text += "<tr>";
    for (std::size_t j = 0; j < rows[i].size(); ++j) {
      const bool numeric = j < rows.back().size() && std::holds_alternative<double>(rows.back()[j]);
      text += fmt::format("<{0}{1}>{2}</{0}>", i == 0 ? "th" : "td", numeric ? " class=\"number\"" : "",
                          cell_text(rows[i][j]));
    }
    text += "</tr>\n";
  }
  const bool whole = rows.size() == table.excerpt.all_rows && rows.front().size() == table.excerpt.all_cols;
  const std::string extent = whole ? "From"
                                   : fmt::format("The start of {} rows and {} columns in",
                                                 table.excerpt.all_rows - 1, table.excerpt.all_cols);
  return text + fmt::format("</table></div>\n<p class=\"small\">{} {}.</p>\n", extent, link(table.file));
}

std::string list_html(const Names& items) {
  std::string text = "<ul>\n";
  for (const auto& item : items) text += fmt::format("<li>{}</li>\n", escaped(item));
  return text + "</ul>\n";
}

}  // namespace

std::string shell_command(const Names& words) {
  constexpr std::string_view harmless =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:@";
  std::string command;
  for (const auto& word : words) {
    if (!command.empty()) command += ' ';
    if (!word.empty() && word.find_first_not_of(harmless) == std::string::npos) {
      command += word;
      continue;
    }
    command += '\'';
    for (const char c : word) command += c == '\'' ? std::string("'\\''") : std::string(1, c);
    command += '\'';
  }
  return command;
}

std::string html(const Page& page) {
  std::string text = fmt::format("{0}<title>{1}</title>\n<h1>{1}</h1>\n", head, escaped(page.title));
  for (const auto& finding : page.findings) {
    text += fmt::format("<p class=\"finding\">{}</p>\n", escaped(finding));
  }
  for (const auto& warning : page.warnings) {
    text += fmt::format("<p class=\"warning\">{}</p>\n", escaped(warning));
  }
  for (const auto& table : page.tables) text += table_html(table);
  if (!page.figures.empty()) {
    text += "<h2>Figures</h2>\n<div class=\"figures\">\n";
    for (const auto& figure : page.figures) {
      text += fmt::format("<figure>\n{}<figcaption>{} {}</figcaption>\n</figure>\n", figure.svg,
                          escaped(figure.caption), link(figure.file));
    }
    text += "</div>\n";
  }
  Names dropped;
  for (const auto& [what, names] : page.dropped) {
    dropped.push_back(fmt::format("{} {}: {}", names.size(), what, preview(names, 10)));
  }
  text += "<h2>What was dropped</h2>\n";
  text += dropped.empty() ? "<p>Nothing.</p>\n"
                          : list_html(dropped) +
                                fmt::format("<p class=\"small\">{} names them all.</p>\n", link("run.json"));

  Names options;
  for (const auto& [flag, value] : page.options) {
    if (!value.empty()) options.push_back(flag + " " + value);
  }
  return text + fmt::format(
                    "<h2>The command</h2>\n<pre>{}</pre>\n<details><summary>Options in "
                    "force</summary>\n{}</details>\n"
                    "<details><summary>How the inputs were read and matched</summary>\n{}</details>\n"
                    "<p class=\"small\">oncoloom {}</p>\n</html>\n",
                    escaped(shell_command(page.arguments)), list_html(options), list_html(page.log),
                    io::version());
}

}  // namespace oncoloom::report
