package core

import (
	"os"
	"runtime"
	"time"
)

const parentCheckInterval = time.Second

// EndWithParent ends the process once the CLI that started it is gone. A CLI that is
// killed cannot stop its providers, which would keep their administrator's sessions open.
func EndWithParent() {
	parent := os.Getppid()
	go func() {
		// Only Windows can wait for a process that is not a child. Elsewhere an orphan gets a new parent.
		if process, err := os.FindProcess(parent); err == nil && runtime.GOOS == "windows" {
			_, _ = process.Wait()
			os.Exit(1)
		}
		for range time.Tick(parentCheckInterval) {
			if os.Getppid() != parent {
				os.Exit(1)
			}
		}
	}()
}
