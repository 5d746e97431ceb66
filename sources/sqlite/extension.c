#include "extension.h"

int sqlite3_auto_extension(void (*entry)(void));
int sqlite3_create_function(void *db, const char *name, int arguments, int flags, const void *data,
                            void (*call)(context *, int, value **), void (*step)(context *, int, value **),
                            void (*final)(context *));
void *sqlite3_user_data(context *);

static uint64_t mix(uint64_t x) {
	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	return x ^ x >> 31;
}

// The rowid-th output of SplitMix64, as a number in [0, 1). A row's draw depends on
// nothing else, so it is the same under any plan.
double scant_draw(uint64_t seed, uint64_t rowid) {
	const uint64_t step = 0x9e3779b97f4a7c15;
	return (double)(mix(mix(seed + step) + rowid * step) >> 11) * 0x1p-53;
}

static void draw(context *c, value **v) {
	sqlite3_result_double(c, scant_draw(sqlite3_value_int64(v[0]), sqlite3_value_int64(v[1])));
}

static const function samples[] = {{"draw", 2, draw}, {0}};

static void call(context *c, int count, value **v) {
	for (int i = 0; i < count; i++) {
		if (sqlite3_value_type(v[i]) == NULL_VALUE) return;
	}
	((const function *)sqlite3_user_data(c))->call(c, v);
}

static int add_functions(void *db, char **error, const void *api) {
	const int utf8 = 1, deterministic = 0x800, direct_only = 0x80000; // A file's own views may not call them.
	const function *lists[] = {samples, scant_numbers, scant_texts, scant_dates, 0};
	for (const function **list = lists; *list; list++) {
		for (const function *f = *list; f->name; f++) {
			int code = sqlite3_create_function(db, f->name, f->arguments, utf8 | deterministic | direct_only, f,
			                                   f->final ? 0 : call, f->final ? call : 0, f->final);
			if (code != 0) return code;
		}
	}
	return 0;
}

int scant_register(void) { return sqlite3_auto_extension((void (*)(void))add_functions); }
