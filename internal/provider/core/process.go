package core

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
)

// The Plugin Framework makes megabytes of garbage for each resource. At the usual 100
// percent, collecting it is a third of the provider's time, so the heap may grow to smallHeap first.
const (
	gcPercent = 600
	smallHeap = 180 << 20
)

// SetUpProcess tunes the process that serves the provider, unless its environment says otherwise.
func SetUpProcess() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(gcPercent)
		followLiveHeap()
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

// followLiveHeap sets the memory limit now and after each collection. The Plugin Framework keeps
// every request's context, so a large plan would outgrow a fixed limit and then collect without pause.
func followLiveHeap() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(smallHeap, 2*int64(live[0].Value.Uint64())))
	runtime.AddCleanup(new(*byte), func(struct{}) { followLiveHeap() }, struct{}{})
}
