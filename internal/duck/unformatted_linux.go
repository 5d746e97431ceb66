package duck

// The linker keeps the first of two definitions, and those in unformatted_linux.cc come before DuckDB's.

// #cgo LDFLAGS: -Wl,--allow-multiple-definition
import "C"
