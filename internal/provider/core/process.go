package core

import (
	"os"
	"runtime"
	"slices"
	"strings"
)

// heapFloor counts as live and is never touched, so it takes no memory itself. The Plugin Framework
// makes much garbage for each resource, and a small heap would be collected after every few.
var heapFloor []byte

// SetUpProcess tunes the process that serves the provider.
func SetUpProcess() {
	heapFloor = make([]byte, 32<<20)
	runtime.KeepAlive(heapFloor)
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
