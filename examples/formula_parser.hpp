#pragma once

// Formulas such as `2.5 * price + sqrt(count)`, for formula.cpp.

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

struct term {
  /// As device code, in which column `k` is `ck[i]` and number `k` is `numbers[k]`.
  std::string code;
  /// On the host, from one row's values.
  std::function<double(const std::vector<double>&)> value;
};

/// The name that `text` starts with, or nothing.
inline std::string leading_name(std::string_view text) {
  if (text.empty() || std::isdigit(static_cast<unsigned char>(text[0])) != 0) return "";
  return {text.begin(), std::ranges::find_if(text, [](unsigned char c) {
            return std::isalnum(c) == 0 && c != '_';
          })};
}

/// Only what it has understood becomes code. Throws `std::invalid_argument` for anything else.
class formula_parser {
 public:
  formula_parser(std::string_view text, std::vector<std::string> columns)
      : rest_(text), columns_(std::move(columns)) {
    if (text.size() > 2000) throw std::invalid_argument("a formula has at most 2000 characters");
    whole = joined("+-");
    if (peek() != '\0') expected("an operator");
  }

  std::vector<double> numbers;
  term whole;

 private:
  [[noreturn]] void expected(const std::string& what) const {
    throw std::invalid_argument("expected " + what + " at \"" + std::string(rest_) + '"');
  }

  char peek() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_.empty() ? '\0' : rest_[0];
  }

  bool take(char wanted) {
    if (peek() != wanted) return false;
    rest_.remove_prefix(1);
    return true;
  }

  /// A sum of products, or a product of factors.
  term joined(std::string_view operators) {
    const auto operand = [&] { return operators == "+-" ? joined("*/") : factor(); };
    term left = operand();
    for (char op = 0; op = peek(), operators.find(op) != std::string_view::npos && take(op);) {
      const term right = operand();
      left = {'(' + left.code + ' ' + op + ' ' + right.code + ')',
              [op, first = left.value, second = right.value](const auto& row) {
                const double a = first(row);
                const double b = second(row);
                return op == '+' ? a + b : op == '-' ? a - b : op == '*' ? a * b : a / b;
              }};
    }
    return left;
  }

  term bracketed() {
    if (!take('(')) expected("(");
    term inside = joined("+-");
    if (!take(')')) expected(")");
    return inside;
  }

  term factor() {
    if (take('-')) {
      const term inside = factor();
      return {"(-" + inside.code + ')',
              [value = inside.value](const auto& row) { return -value(row); }};
    }
    if (peek() == '(') return bracketed();
    if (!leading_name(rest_).empty()) return named();
    double number = 0;
    const auto [end, problem] = std::from_chars(rest_.begin(), rest_.end(), number);
    if (problem != std::errc()) expected("a number, a column or a function");
    rest_ = {end, rest_.end()};
    numbers.push_back(number);
    return {"numbers[" + std::to_string(numbers.size() - 1) + ']',
            [number](const auto&) { return number; }};
  }

  term named() {
    const std::map<std::string, double (*)(double)> functions{{"abs", [](double x) { return std::abs(x); }},
                                                              {"cos", [](double x) { return std::cos(x); }},
                                                              {"exp", [](double x) { return std::exp(x); }},
                                                              {"log", [](double x) { return std::log(x); }},
                                                              {"sin", [](double x) { return std::sin(x); }},
                                                              {"sqrt", [](double x) { return std::sqrt(x); }}};
    const std::string name = leading_name(rest_);
    const auto column =
        static_cast<std::size_t>(std::ranges::find(columns_, name) - columns_.begin());
    if (column == columns_.size() && !functions.contains(name))
      expected("a column, or one of abs cos exp log sin sqrt,");
    rest_.remove_prefix(name.size());
    if (column < columns_.size())
      return {"double(c" + std::to_string(column) + "[i])",
              [column](const auto& row) { return row[column]; }};
    const term inside = bracketed();
    return {"std::" + name + '(' + inside.code + ')',
            [function = functions.at(name), value = inside.value](const auto& row) {
              return function(value(row));
            }};
  }

  std::string_view rest_;
  std::vector<std::string> columns_;
};
