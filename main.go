// Command terraform-provider-datatier serves the provider to Terraform and OpenTofu.
// With the argument export, it writes the objects of running servers as configuration.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/datatier/terraform-provider-datatier/internal/export"
	"github.com/datatier/terraform-provider-datatier/internal/framework/shortcut"
	"github.com/datatier/terraform-provider-datatier/internal/provider"
	"github.com/datatier/terraform-provider-datatier/internal/provider/core"
)

// version is set by the linker in a release. Otherwise it is the module's.
var version string

func main() {
	if len(os.Args) > 1 && os.Args[1] == export.Command {
		os.Exit(export.Main(os.Args[2:], provider.ServicePackages()))
	}
	debugging := flag.Bool("debug", false, "wait for a debugger, and print how the CLI can attach")
	showVersion := flag.Bool("version", false, "print the version")
	flag.Parse()
	if build, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = strings.TrimPrefix(build.Main.Version, "v")
	}
	if *showVersion {
		_, _ = fmt.Fprintln(os.Stdout, version)
		return
	}

	core.SetUpProcess()
	var options []tf6server.ServeOpt
	if *debugging {
		options = append(options, tf6server.WithManagedDebug())
	} else {
		core.EndWithParent()
	}
	if err := provider.New(version).Serve(shortcut.New, options...); err != nil {
		log.Fatal(err)
	}
}
