package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
	"github.com/datatier/terraform-provider-datatier/names"
)

// tour checks each thing that it shows, so it doubles as a test.
func tour(ctx context.Context, workspace *cli.Workspace) error {
	connection, err := nats.Connect(workspace.Env[names.NATS.Variable(names.DefaultServer, names.SettingURL)])
	if err != nil {
		return err
	}
	defer connection.Close()
	streams, err := jetstream.New(connection)
	if err != nil {
		return err
	}

	guide := guide{workspace: workspace, streams: streams}
	for _, stop := range []func(context.Context) error{
		guide.apply, guide.settle, guide.repair, guide.refuseLimit, guide.refuseDestroy, guide.cleanUp,
	} {
		if err := stop(ctx); err != nil {
			return err
		}
	}
	return nil
}

type guide struct {
	workspace *cli.Workspace
	streams   jetstream.JetStream
}

func (g guide) apply(ctx context.Context) error {
	heading("Applying a shop's data tier from " + exampleDir)
	if err := g.show(ctx, `(?m)^.*(Creation|Apply) complete.*$`, "apply", "-auto-approve"); err != nil {
		return err
	}
	state, err := os.ReadFile(filepath.Join(g.workspace.Dir, "terraform.tfstate"))
	if err != nil {
		return err
	}
	if strings.Contains(string(state), g.workspace.Env["TF_VAR_password"]) {
		return fmt.Errorf("the application's password is in the state")
	}
	fmt.Println("  The application's password is nowhere in the state.")
	return nil
}

func (g guide) settle(ctx context.Context) error {
	heading("The next plan is empty")
	return g.show(ctx, `(?m)^No changes.*$`, "plan", "-detailed-exitcode")
}

func (g guide) repair(ctx context.Context) error {
	heading("Someone sets the stream ORDERS to keep messages for an hour. Apply finds that and repairs it")
	orders, err := g.orders(ctx)
	if err != nil {
		return err
	}
	declared := orders.Config.MaxAge
	orders.Config.MaxAge = time.Hour
	if _, err := g.streams.UpdateStream(ctx, orders.Config); err != nil {
		return err
	}
	const repaired = `(?m)^(.* will be updated.*|\s+~ max_age.*|Apply complete.*)$`
	if err := g.show(ctx, repaired, "apply", "-auto-approve"); err != nil {
		return err
	}
	if orders, err = g.orders(ctx); err == nil && orders.Config.MaxAge != declared {
		return fmt.Errorf("the stream's max_age is %s, not %s", orders.Config.MaxAge, declared)
	}
	return err
}

func (g guide) refuseLimit(ctx context.Context) error {
	const orders = 20
	heading("Twenty orders arrive, and someone limits the stream to five messages. That is refused at plan")
	for order := range orders {
		if _, err := g.streams.Publish(ctx, "orders.created", fmt.Appendf(nil, `{"order": %d}`, order)); err != nil {
			return err
		}
	}
	if err := g.showRefusal(ctx, `(?s)Error: .*would\s+discard.*`, "apply", "-var=max_orders=5"); err != nil {
		return err
	}
	stream, err := g.orders(ctx)
	if err != nil {
		return err
	}
	if stream.State.Msgs != orders {
		return fmt.Errorf("the stream holds %d messages, not %d", stream.State.Msgs, orders)
	}
	fmt.Printf("  The stream still holds %d messages.\n", stream.State.Msgs)
	return nil
}

func (g guide) refuseDestroy(ctx context.Context) error {
	heading("Destroy is refused at plan too, so nothing is touched")
	if err := g.showRefusal(ctx, `(?s)Error: Unable to Delete NATS Stream.*`, "destroy"); err != nil {
		return err
	}
	return g.show(ctx, `(?m)^No changes.*$`, "plan", "-detailed-exitcode")
}

func (g guide) cleanUp(ctx context.Context) error {
	heading("Once the stream is empty, destroy removes everything")
	orders, err := g.streams.Stream(ctx, "ORDERS")
	if err != nil {
		return err
	}
	if err := orders.Purge(ctx); err != nil {
		return err
	}
	return g.show(ctx, `(?m)^Destroy complete.*$`, "destroy", "-auto-approve")
}

func (g guide) orders(ctx context.Context) (*jetstream.StreamInfo, error) {
	stream, err := g.streams.Stream(ctx, "ORDERS")
	if err != nil {
		return nil, err
	}
	return stream.CachedInfo(), nil
}

// show runs a command that must succeed, and prints the part of its output that matters.
func (g guide) show(ctx context.Context, pattern, subcommand string, arguments ...string) error {
	output, err := g.workspace.Run(ctx, subcommand, arguments...)
	if err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return excerpt(output, pattern)
}

// showRefusal is show for an apply or a destroy that must fail before it changes anything.
func (g guide) showRefusal(ctx context.Context, pattern, subcommand string, arguments ...string) error {
	output, err := g.workspace.Run(ctx, subcommand, append(arguments, "-auto-approve")...)
	if err == nil || strings.Contains(output, "Modifying...") || strings.Contains(output, "Destroying...") {
		return fmt.Errorf("the %s was not refused at plan:\n%s", subcommand, output)
	}
	return excerpt(output, pattern)
}

func excerpt(output, pattern string) error {
	matches := regexp.MustCompile(pattern).FindAllString(output, -1)
	if len(matches) == 0 {
		return fmt.Errorf("nothing matches %q in:\n%s", pattern, output)
	}
	for line := range strings.Lines(strings.Join(matches, "\n")) {
		fmt.Println(strings.TrimRight("  "+line, " \n"))
	}
	return nil
}
