// Command sandbox keeps servers up until Ctrl-C: those of the services that it is given, or all.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/fleet"
	"github.com/datatier/terraform-provider-datatier/names"
)

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(wanted []string) error {
	services := fleet.Services()
	for _, name := range wanted {
		if !slices.ContainsFunc(services, func(service sandbox.Service) bool { return service.Name == name }) {
			return fmt.Errorf("there is no service %q", name)
		}
	}
	services = slices.DeleteFunc(services, func(service sandbox.Service) bool {
		return len(wanted) > 0 && !slices.Contains(wanted, service.Name)
	})

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	box := &sandbox.Sandbox{}
	defer box.Close()

	log.Print("# Starting...")
	for _, server := range fleet.Start(ctx, box, services) {
		if server.Err != nil {
			return fmt.Errorf("starting %s: %w", server.Display, server.Err)
		}
		fmt.Printf("export %s='%s'\n", server.TestVariable(names.SettingURL), server.URL)
	}
	log.Print("# Paste these lines into another shell. Ctrl-C stops the servers.")
	<-ctx.Done()
	return nil
}
