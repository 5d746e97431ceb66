// EXPLAIN (SQL) lays its text out for people, with no way to ask it not to. That takes
// time cubic in an expression's depth: most of a minute for a sum of 900 terms. Only
// DuckDB's parser reads the text here, so these definitions take the place of the
// library's. If a later DuckDB renames them, exports are just slow again.

#include <stdexcept>
#include <string>

namespace duckdb {

struct FormatterConfig;

class SQLFormatter {
public:
	std::string Format(const std::string &sql);
};

std::string SQLFormatter::Format(const std::string &sql) {
	return sql;
}

// The formatter's other user would otherwise give a wrong answer.
std::string FormatSQL(const std::string &, const FormatterConfig &) {
	throw std::runtime_error("Scant is built without duckdb_format_sql: use DuckDB's own shell to format SQL");
}

} // namespace duckdb
