package core

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
)

func TestMemoryLimitFollowsTheLiveHeap(t *testing.T) {
	awaitLimit := func(least, most int64) {
		t.Helper()
		if err := sandbox.Await(t.Context(), "the limit", func(context.Context) error {
			runtime.GC()
			if limit := debug.SetMemoryLimit(-1); limit < least || limit > most {
				return fmt.Errorf("it is %d", limit)
			}
			return nil
		}); err != nil {
			t.Fatal(err)
		}
	}
	followLiveHeap()
	held := make([]byte, smallHeap)
	awaitLimit(2*smallHeap, 3*smallHeap)
	runtime.KeepAlive(held)
	awaitLimit(smallHeap, smallHeap)
}
