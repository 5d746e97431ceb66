// Functions that count characters. SQLite's own stop at a NUL.

#include "extension.h"

typedef struct {
	const unsigned char *bytes;
	int size;
} text;

static text get_text(value *v) {
	const unsigned char *bytes = sqlite3_value_text(v); // It may convert, and so comes before the size.
	return bytes ? (text){bytes, sqlite3_value_bytes(v)} : (text){(const unsigned char *)"", 0};
}

static int starts_character(unsigned char byte) { return (byte & 0xc0) != 0x80; }

static long long length(text t) {
	long long count = 0;
	for (int i = 0; i < t.size; i++) count += starts_character(t.bytes[i]);
	return count;
}

// offset returns where the character at a position starts, or else the text's start or end.
static int offset(text t, long long position) {
	int i = 0;
	while (i < t.size && !(starts_character(t.bytes[i]) && position-- <= 0)) i++;
	return i;
}

static void put_slice(context *c, text t, long long from, long long to) {
	int start = offset(t, from);
	sqlite3_result_text(c, (const char *)t.bytes + start, offset(t, to) - start, TRANSIENT);
}

static int in_range(context *c, long long number) {
	if (number >= -(1LL << 32) && number < 1LL << 32) return 1;
	sqlite3_result_error(c, "a position in a text is out of range", -1);
	return 0;
}

static void text_length(context *c, value **v) { sqlite3_result_int64(c, length(get_text(v[0]))); }

// start turns an offset that counts from 1, or back from the end, into a position.
static long long start(text t, long long offset) { return offset < 0 ? length(t) + offset : offset - 1; }

static void text_from(context *c, value **v) {
	text t = get_text(v[0]);
	long long offset = sqlite3_value_int64(v[1]);
	if (in_range(c, offset)) put_slice(c, t, start(t, offset), t.size);
}

static void text_substring(context *c, value **v) {
	text t = get_text(v[0]);
	long long offset = sqlite3_value_int64(v[1]), count = sqlite3_value_int64(v[2]);
	if (!in_range(c, offset) || !in_range(c, count)) return;
	long long from = start(t, offset);
	if (count < 0) put_slice(c, t, from + count, from);
	else put_slice(c, t, from, from + count);
}

static void text_left(context *c, value **v) {
	text t = get_text(v[0]);
	long long count = sqlite3_value_int64(v[1]);
	if (count < 0) put_slice(c, t, 0, length(t) + count);
	else if (in_range(c, count)) put_slice(c, t, 0, count);
}

static void text_right(context *c, value **v) {
	text t = get_text(v[0]);
	long long count = sqlite3_value_int64(v[1]);
	put_slice(c, t, count >= 0 ? length(t) - count : count < -t.size ? t.size : -count, t.size);
}

const function scant_texts[] = {
	{"text_length", 1, text_length}, {"text_substring", 2, text_from}, {"text_substring", 3, text_substring},
	{"text_left", 2, text_left}, {"text_right", 2, text_right},
	{0},
};
