package core

import (
	"os"
	"runtime/debug"
	"slices"
	"strings"
)

// gcPercent trades memory for time: the Plugin Framework makes megabytes of garbage for each resource.
const gcPercent = 200

// SetUpProcess tunes the process that serves the provider, unless its environment says otherwise.
func SetUpProcess() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	QuietLibraries()
}

// QuietLibraries stops the plugin libraries formatting every trace line, only for the CLI to parse and drop it.
func QuietLibraries() {
	if !slices.ContainsFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "TF_LOG") }) {
		for _, name := range []string{"TF_LOG_SDK", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_SDK_PROTO"} {
			_ = os.Setenv(name, "off") // Failing only leaves the log on.
		}
	}
}
