// Package export writes the objects of running servers as a configuration to keep. It only reads.
// It is built on the list resources, so it knows no service and no type.
package export

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Command is the argument that hands the process over to Main.
const Command = "export"

const usage = `Usage: terraform-provider-datatier export -out DIR [options]

Writes the objects of running servers as configuration, with import blocks. It only reads.
It finds servers through the provider's variables, such as DATATIER_POSTGRESQL_URL.

`

// Options say what to export, and where to.
type Options struct {
	Out string
	// Service, Server and Prefix each leave nothing out if they are empty.
	Service, Server, Prefix string
	AccessPolicies          bool
}

// Main runs the command, and returns its exit status.
func Main(arguments []string, services []*framework.ServicePackage) int {
	options, err := parse(arguments, os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := Run(ctx, options, conns.ParseEnvironment(os.Environ()), services, os.Stderr, os.Stdout); err != nil {
		fmt.Fprintf(os.Stderr, "Error: %s\n\nNothing was written.\n", report.Detail("", err))
		return 1
	}
	return 0
}

// parse writes the cause of its error to messages.
func parse(arguments []string, messages io.Writer) (options Options, err error) {
	flags := flag.NewFlagSet(Command, flag.ContinueOnError)
	flags.SetOutput(messages)
	flags.Usage = func() {
		fmt.Fprintf(messages, "%s", usage)
		flags.PrintDefaults()
	}
	flags.StringVar(&options.Out, "out", "", "write into `DIR`, which must have no .tf files")
	flags.StringVar(&options.Service, "service", "", "export only the service `NAME`, such as postgresql")
	flags.StringVar(&options.Server, "server", "", "export only the server `NAME`")
	flags.StringVar(&options.Prefix, "prefix", "", "export only objects with a part of their import ID that starts with `TEXT`")
	flags.BoolVar(&options.AccessPolicies, "access-policies", false, "write access policies and member lists in place of grants")
	switch err = flags.Parse(arguments); {
	case err != nil:
		return options, err
	case flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case options.Out == "":
		err = errors.New("-out is required")
	default:
		return options, nil
	}
	fmt.Fprintln(messages, err)
	flags.Usage()
	return options, err
}

// Run exports. If it fails, it has written nothing.
func Run(
	ctx context.Context, options Options, environment conns.Environment, services []*framework.ServicePackage,
	progress, summary io.Writer,
) error {
	if err := checkDirectory(options.Out); err != nil {
		return err
	}
	services, err := choose(services, options.Service)
	if err != nil {
		return err
	}
	var surveys []*survey
	for _, service := range services {
		found, err := surveyService(ctx, service, environment, options, progress)
		if err != nil {
			return err
		}
		surveys = append(surveys, found...)
	}
	if len(surveys) == 0 {
		return noServerError(services, options.Server)
	}

	assignLabels(surveys)
	for _, s := range surveys {
		if err := link(ctx, s.resources); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := writeFiles(options.Out, render(surveys)); err != nil {
		return err
	}
	summarize(summary, options, surveys)
	return nil
}

func choose(services []*framework.ServicePackage, name string) ([]*framework.ServicePackage, error) {
	if name == "" {
		return services, nil
	}
	var known []string
	for _, service := range services {
		if strings.EqualFold(name, service.Name) || strings.EqualFold(name, service.Compatible) {
			return []*framework.ServicePackage{service}, nil
		}
		known = append(known, service.Name)
	}
	return nil, client.Errorf(nil, "there is no service %q", name).WithRemedy("Choose one of %s.", strings.Join(known, ", "))
}

func noServerError(services []*framework.ServicePackage, server string) error {
	var variables []string
	for _, service := range services {
		variables = append(variables, service.Variable(cmp.Or(server, names.DefaultServer), names.SettingURL))
	}
	slices.Sort(variables)
	return client.Errorf(nil, "the environment describes no such server").WithRemedy("Set one of:\n%s", report.Lines(variables))
}
