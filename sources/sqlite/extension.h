// SQL functions that mean what DuckDB's do. The sqlite3_ ones are linked in by the
// driver, whose header is out of reach.

#include <stdint.h>

typedef struct sqlite3_context context;
typedef struct sqlite3_value value;

enum { INTEGER = 1, TEXT = 3, BLOB = 4, NULL_VALUE = 5 };
#define TRANSIENT ((void (*)(void *))-1)

int sqlite3_value_type(value *);
int sqlite3_value_bytes(value *);
long long sqlite3_value_int64(value *);
double sqlite3_value_double(value *);
const void *sqlite3_value_blob(value *);
const unsigned char *sqlite3_value_text(value *);
void *sqlite3_aggregate_context(context *, int bytes);
void sqlite3_result_int64(context *, long long);
void sqlite3_result_double(context *, double);
void sqlite3_result_text(context *, const char *, int bytes, void (*)(void *));
void sqlite3_result_blob(context *, const void *, int bytes, void (*)(void *));
void sqlite3_result_error(context *, const char *, int bytes);
void sqlite3_result_error_nomem(context *);

// A function is not called for a NULL argument. It is an aggregate if it has a final.
// A list of them ends with one that has no name.
typedef struct {
	const char *name;
	int arguments;
	void (*call)(context *, value **);
	void (*final)(context *);
} function;

extern const function scant_numbers[], scant_texts[], scant_dates[];

int scant_register(void);
double scant_draw(uint64_t seed, uint64_t rowid);
