// Command tool runs one of the project's pinned tools, and installs it first if it must.
package main

import (
	"context"
	"log"
	"os"
	"syscall"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox/tools"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: tool golangci-lint|actionlint|goreleaser|tfplugindocs|terraform [arguments]")
	}
	path, err := tools.Locate(context.Background(), os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(syscall.Exec(path, os.Args[1:], os.Environ()))
}
