// The Gregorian calendar, on days and microseconds since 1970. SQLite's own ends with the year 9999.

#include "extension.h"

static long long floor_div(long long a, long long b) { return a / b - (a % b < 0); }
static long long floor_mod(long long a, long long b) { return a % b + (a % b < 0 ? b : 0); }

// month_start returns the first day of a month, which is counted from January of the year 0.
static long long month_start(long long month) {
	// From March on, the leap day comes last.
	long long year = floor_div(month - 2, 12), within = floor_mod(month - 2, 12);
	long long leap_days = floor_div(year, 4) - floor_div(year, 100) + floor_div(year, 400);
	return 365 * year + leap_days + (153 * within + 2) / 5 - 719468;
}

static long long month_of(long long day) {
	long long month = 1970 * 12 + floor_div(day * 4800, 146097); // That many months and days make 400 years.
	while (month_start(month) > day) month--;
	while (month_start(month + 1) <= day) month++;
	return month;
}

// period_start returns the first day of the month, quarter or year that holds a day.
static long long period_start(long long day, int months) { return month_start(floor_div(month_of(day), months) * months); }
static long long monday(long long day) { return day - floor_mod(day + 3, 7); }
static long long day_of_year(long long day) { return day - period_start(day, 12) + 1; }

static long long add_months(long long day, long long count) {
	long long month = month_of(day), moved = month_start(month + count) + day - month_start(month);
	long long last = month_start(month + count + 1) - 1;
	return moved < last ? moved : last;
}

#define OF_INTEGER(name, expression) \
	static void name(context *c, value **v) { \
		long long x = sqlite3_value_int64(v[0]); \
		sqlite3_result_int64(c, expression); \
	}

OF_INTEGER(date_year, floor_div(month_of(x), 12))
OF_INTEGER(date_quarter, floor_mod(month_of(x), 12) / 3 + 1)
OF_INTEGER(date_month, floor_mod(month_of(x), 12) + 1)
OF_INTEGER(date_week, (day_of_year(monday(x) + 3) - 1) / 7 + 1)
OF_INTEGER(date_day, x - period_start(x, 1) + 1)
OF_INTEGER(date_dayofweek, floor_mod(x + 4, 7))
OF_INTEGER(date_isodow, x - monday(x) + 1)
OF_INTEGER(date_dayofyear, day_of_year(x))
OF_INTEGER(year_start, period_start(x, 12))
OF_INTEGER(quarter_start, period_start(x, 3))
OF_INTEGER(month_start_of, period_start(x, 1))
OF_INTEGER(week_start, monday(x))
OF_INTEGER(date_add_months, add_months(x, sqlite3_value_int64(v[1])))

static long long positive(value *v) { return sqlite3_value_int64(v) > 0 ? sqlite3_value_int64(v) : 1; }

OF_INTEGER(int_floor_div, floor_div(x, positive(v[1])))
OF_INTEGER(int_floor_mod, floor_mod(x, positive(v[1])))

// The rest reads the usual forms of a stored date and timestamp, and leaves all others to read_as.

static int number(const unsigned char *text, int digits) {
	int result = 0;
	while (digits-- > 0) result = 10 * result + *text++ - '0';
	return result;
}

// shaped returns a value's text if it has low to high characters, in the form that a timestamp starts with.
static const unsigned char *shaped(value *v, int low, int high) {
	static const char shape[] = "0000-00-00 00:00:00.000000";
	if (sqlite3_value_type(v) != TEXT) return 0;
	const unsigned char *text = sqlite3_value_text(v);
	int size = sqlite3_value_bytes(v);
	if (!text || size < low || size > high || shape[size - 1] != '0') return 0;
	for (int i = 0; i < size; i++) {
		int fits = shape[i] == '0' ? text[i] >= '0' && text[i] <= '9' : text[i] == shape[i] || (i == 10 && text[i] == 'T');
		if (!fits) return 0;
	}
	return text;
}

static int read_day(const unsigned char *text, long long *day) {
	int year = number(text, 4), month = number(text + 5, 2), within = number(text + 8, 2);
	*day = month_start(12 * year + month - 1) + within - 1;
	return year > 0 && month >= 1 && month <= 12 && within >= 1 && *day < month_start(12 * year + month);
}

static void iso_date(context *c, value **v) {
	const unsigned char *text = shaped(v[0], 10, 10);
	long long day;
	if (text && read_day(text, &day)) sqlite3_result_int64(c, day);
}

static void iso_timestamp(context *c, value **v) {
	const unsigned char *text = shaped(v[0], 19, 26);
	long long day;
	if (!text || !read_day(text, &day)) return;
	int hour = number(text + 11, 2), minute = number(text + 14, 2), second = number(text + 17, 2);
	long long time = ((24 * day + hour) * 60 + minute) * 60 + second;
	for (int i = 20, size = sqlite3_value_bytes(v[0]); i < 26; i++) time = 10 * time + (i < size ? text[i] - '0' : 0);
	if (hour < 24 && minute < 60 && second < 60) sqlite3_result_int64(c, time);
}

const function scant_dates[] = {
	{"date_year", 1, date_year}, {"date_quarter", 1, date_quarter}, {"date_month", 1, date_month},
	{"date_week", 1, date_week}, {"date_day", 1, date_day}, {"date_dayofweek", 1, date_dayofweek},
	{"date_isodow", 1, date_isodow}, {"date_dayofyear", 1, date_dayofyear}, {"date_add_months", 2, date_add_months},
	{"year_start", 1, year_start}, {"quarter_start", 1, quarter_start}, {"month_start", 1, month_start_of},
	{"week_start", 1, week_start}, {"floor_div", 2, int_floor_div}, {"floor_mod", 2, int_floor_mod},
	{"iso_date", 1, iso_date}, {"iso_timestamp", 1, iso_timestamp},
	{0},
};
