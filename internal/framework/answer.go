package framework

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/framework/identity"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/refresh"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/servers"
)

// Answerer answers a resource's Read and its plan. The Plugin Framework's methods call it, and so does package shortcut.
type Answerer interface {
	// Key has the type's schema too.
	Key() identity.Key
	// HasIdentity is also true of a type without a key, whose identity is its server.
	HasIdentity() bool
	Refresh(ctx context.Context, prior object.Object, saved *private.State) Answer
	// Plan has no prior for a create, and no planned or config for a delete.
	Plan(ctx context.Context, prior, planned, config object.Object, saved *private.State) Answer
}

// Answer is the result of a Read or a plan.
type Answer struct {
	// State is nil for an object that is gone, or is to be deleted.
	State       object.Object
	Private     *private.State
	Diagnostics diag.Diagnostics
	// Replace names the attributes that cause a replacement.
	Replace []string
}

type answerKey struct{}

// WithAnswer hands the Plugin Framework a request that has been answered. Answering
// it again would ask the server twice, and tell the run's record twice.
func WithAnswer(ctx context.Context, answer Answer) context.Context {
	return context.WithValue(ctx, answerKey{}, answer)
}

func (r *managedResource[C, M, O]) Key() identity.Key { return r.key }

func (r *managedResource[C, M, O]) HasIdentity() bool { return r.definition.Kind != Script }

func (r *managedResource[C, M, O]) Refresh(ctx context.Context, prior object.Object, saved *private.State) Answer {
	answer := Answer{State: prior, Private: saved}
	ctx = report.To(ctx, &answer.Diagnostics)
	server, err := r.Servers.Get(servers.NameIn(prior))
	if err != nil {
		r.fail(&answer.Diagnostics, "Read", explainRemoval(err), prior)
		return answer
	}
	if err := server.Usable(); err != nil {
		saved.Unrefreshed = true
		if errors.Is(err, conns.ErrUnknown) && server.FirstMention() {
			report.Warn(ctx, r.service.Display+" Server Not Refreshed", "The settings of server %q are not known until "+
				"apply, so its resources keep their last known state. Changes made by hand will show in the next plan.", server.Name)
		}
		return answer
	}

	i := instance[C, M, O]{resourceType: r.resourceType, server: server, private: saved}
	switch state, err := i.read(refresh.With(ctx, &server.Listings), prior, false); {
	case err == nil:
		answer.State = state
		r.fail(&answer.Diagnostics, "Read", i.recordRead(ctx, state), prior)
	case errors.Is(err, client.ErrNotFound):
		answer.State = nil
		tflog.Warn(ctx, "Object is gone; removing it from state", map[string]any{"object": r.subject(prior)})
		r.warnOfResend(ctx, r.definition.Secrets.Unannounced(prior, prior), prior,
			"it no longer exists, and will be created again if it is still declared")
	case !server.HasFailed() || saved.Importing:
		r.fail(&answer.Diagnostics, "Read", err, prior)
	case server.FirstMention():
		// One error fails the run, and state stays as it is either way.
		err = report.Advise(err, "This also stops the refresh of the server's other resources.")
		r.fail(&answer.Diagnostics, "Read", err, prior)
	}
	return answer
}

func (r *managedResource[C, M, O]) Plan(ctx context.Context, prior, planned, config object.Object, saved *private.State) Answer {
	answer := Answer{State: planned, Private: saved}
	ctx = report.To(ctx, &answer.Diagnostics)
	p := planning[C, M, O]{resourceType: r.resourceType, servers: r.Servers, private: saved, prior: prior, planned: planned, config: config}
	switch {
	case planned == nil:
		conflict, err := p.delete(ctx)
		r.fail(&answer.Diagnostics, "Delete", conflict, prior)
		r.fail(&answer.Diagnostics, "Delete", err, prior)
	case prior == nil:
		replacing, err := p.create(ctx)
		r.fail(&answer.Diagnostics, replaceOr("Create", replacing), err, planned, config)
	default:
		causes, err := p.update(ctx)
		answer.Replace = causes
		r.fail(&answer.Diagnostics, replaceOr("Update", len(causes) > 0), err, prior, config)
	}
	return answer
}

func replaceOr(verb string, replacing bool) string {
	if replacing {
		return "Replace"
	}
	return verb
}
