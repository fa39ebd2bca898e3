package framework

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/record"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// nodeLag is how long a node of a cluster may go on showing what another has deleted.
const nodeLag = 5 * time.Second

var errStillThere = errors.New("it is still there")

// delete checks again what the plan checked, since data may have arrived, and then removes the object.
func (i instance[C, M, O]) delete(ctx context.Context, state object.Object) error {
	if errors.Is(i.server.Usable(), conns.ErrDecommissioned) {
		report.Warn(ctx, i.service.Display+" Server Decommissioned", "%s was forgotten, not deleted.", i.subject(state))
		return nil
	}
	had, err := i.declaration(ctx, i.private, state, nil)
	if err != nil {
		return err
	}
	plan, removal := i.private.Plan, &record.Removal{}
	if plan.Successor == "" {
		removal = i.removal(state, had, nil)
		removal.Keeps = plan.Spares
	}
	if i.server.Record.Prior("", plan.Ticket) != nil {
		removal.Keeps = plan.Keeps // Only a deposed object's delete is planned by the process that applies it.
	}
	end, err := i.beginWrite(ctx, hold.Set{}, removal)
	if err != nil {
		return err
	}
	defer end()
	if paths := removal.Drops.Paths(); len(paths) > 0 &&
		!slices.ContainsFunc(paths, func(p hold.Path) bool { return !i.declared(p) }) {
		return nil // Other resources have taken over all that it holds.
	}

	state, change, err := i.deletionOf(ctx, state, Change[M]{Replacing: plan.Replacing})
	if err != nil {
		return err
	}
	err = client.IgnoreNotFound(i.write(ctx, func(c C) error {
		if err := i.checkDelete(ctx, c, state, change, plan, nil); err != nil {
			return err
		}
		if plan.Successor != "" {
			i.postpone(state, plan.Successor)
			return nil
		}
		return i.definition.Delete(ctx, c, change.Prior)
	}))
	if err != nil || plan.Successor != "" || i.definition.Kind == Script {
		return err
	}
	return i.confirmGone(ctx, change.Prior)
}

// postpone leaves a delete to the create of its successor. Terraform forgets the object now, and skips that create
// if the apply stops first. Under another name, no later plan would then mention the access that it still gives.
func (i instance[C, M, O]) postpone(state object.Object, successor string) {
	old := &record.Managed{State: state, Private: i.private}
	if i.definition.GivesAccess && successor != i.id(state) {
		old.Finish = func(ctx context.Context) {
			i.private.Plan.Successor, i.private.Plan.Replacing = "", false
			_ = i.delete(ctx, state) // The CLI no longer listens.
		}
	}
	i.server.Record.Postpone(successor, old)
}

// confirmGone reads a deleted object back. An error keeps it in state.
func (i instance[C, M, O]) confirmGone(ctx context.Context, deleted *M) error {
	lags := func(err error) bool { return errors.Is(err, errStillThere) }
	return client.IgnoreNotFound(i.server.Do(ctx, func(c C) error {
		return client.Retry(ctx, slog.New(slog.DiscardHandler), nodeLag, lags, func() error { return i.remains(ctx, c, deleted) })
	}))
}

func (i instance[C, M, O]) remains(ctx context.Context, c C, deleted *M) error {
	found, err := i.definition.Find(ctx, c, deleted)
	switch {
	case err != nil:
		return fmt.Errorf("checking that it is gone: %w", err)
	case i.definition.Remains != nil:
		return i.definition.Remains(ctx, c, found, deleted)
	}
	return client.Errorf(errStillThere, "%v after the server accepted its removal", errStillThere).WithRemedy(
		"If an application or another tool makes it again, stop that first. To leave it on the server, apply skip_destroy = true.")
}

// explainRemoval is for a server that is missing while state still has its objects.
func explainRemoval(err error) error {
	if !errors.Is(err, conns.ErrNotConfigured) {
		return err
	}
	return report.Advise(err, "Removing a server takes two applies: first remove its resources and keep its block, then "+
		"remove the block. If the server no longer exists, set decommissioned = true in the block for the first.")
}
