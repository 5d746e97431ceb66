package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is set by `make dist`. Any other build has the version that Go takes from git.
var release string

func version() string {
	number := release
	if build, ok := debug.ReadBuildInfo(); ok {
		number = cmp.Or(number, build.Main.Version)
	}
	return fmt.Sprintf("%s (%s, %s/%s)", cmp.Or(number, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
