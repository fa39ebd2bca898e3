// Package shortcut is a thin layer around the Plugin Framework's server.
//
// The Framework walks a resource's schema several times for each request, which is most of the provider's
// time in a plan. So for a Read or a plan the layer asks the frame itself, and replies if the answer is
// "no change". Any other answer, and every other request, goes to the Framework.
package shortcut

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
)

// Provider is one whose resources can be asked directly.
type Provider interface {
	provider.Provider
	// Answerer returns nil for a type that it lacks, and until it has been configured.
	Answerer(typeName string) framework.Answerer
}

type frameworkServer interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
}

type server struct {
	frameworkServer
	provider Provider
	checked  bool
}

// New returns the provider's server.
func New(p Provider) tfprotov6.ProviderServer { return newServer(p, false) }

// NewChecked returns a server for tests. It has the Framework reply too, and fails a request on which the two differ.
func NewChecked(p Provider) tfprotov6.ProviderServer { return newServer(p, true) }

func newServer(p Provider, checked bool) tfprotov6.ProviderServer {
	inner := providerserver.NewProtocol6(p)()
	if whole, ok := inner.(frameworkServer); ok {
		return &server{frameworkServer: whole, provider: p, checked: checked}
	}
	return inner
}

// request is a resource's prior state, decoded.
type request struct {
	framework.Answerer
	prior  object.Object
	stored private.Encoded
	saved  *private.State
}

// decode returns nil for a request that only the Framework may handle.
func (s *server) decode(ctx context.Context, typeName string, state *tfprotov6.DynamicValue, encoded []byte) *request {
	answerer := s.provider.Answerer(typeName)
	stored, ok := private.Decode(encoded)
	if answerer == nil || !ok {
		return nil
	}
	var diags diag.Diagnostics
	r := &request{Answerer: answerer, prior: answerer.Key().Schema.Decode(state), stored: stored, saved: private.Load(ctx, stored, &diags)}
	if r.prior == nil || len(diags) > 0 {
		return nil
	}
	return r
}

// unchanged reports whether the answer is the prior state and nothing else, and returns its private state.
func (r *request) unchanged(ctx context.Context, answer framework.Answer) ([]byte, bool) {
	diags := answer.Diagnostics
	answer.Private.Save(ctx, r.stored, &diags)
	return r.stored.Bytes(), len(diags)+len(answer.Replace) == 0 && answer.State.Equal(r.prior)
}

// identity is identity.Key.Restate, also for a type that has no identity.
func (r *request) identity(current *tfprotov6.ResourceIdentityData) (*tfprotov6.ResourceIdentityData, bool) {
	if !r.HasIdentity() {
		return nil, current == nil
	}
	return r.Key().Restate(current, r.prior)
}

func (s *server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	ctx, free := freeable(ctx)
	defer free()
	r := s.decode(ctx, req.TypeName, req.CurrentState, req.Private)
	if r == nil {
		return s.frameworkServer.ReadResource(ctx, req)
	}
	answer := r.Refresh(ctx, r.prior, r.saved)
	saved, unchanged := r.unchanged(ctx, answer)
	identity, sameIdentity := r.identity(req.CurrentIdentity)
	ctx = framework.WithAnswer(ctx, answer)
	if !unchanged || !sameIdentity {
		return s.frameworkServer.ReadResource(ctx, req)
	}

	short := &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, NewIdentity: identity, Private: saved}
	if !s.checked {
		return short, nil
	}
	long, err := s.frameworkServer.ReadResource(ctx, req)
	if err == nil {
		short.Diagnostics = compare(r.Key(), reply{short.NewState, short.NewIdentity, short.Private, 0},
			reply{long.NewState, long.NewIdentity, long.Private, len(long.Diagnostics)})
	}
	return short, err
}

func (s *server) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	ctx, free := freeable(ctx)
	defer free()
	r := s.decode(ctx, req.TypeName, req.PriorState, req.PriorPrivate)
	if r == nil {
		return s.frameworkServer.PlanResourceChange(ctx, req)
	}
	config := r.Key().Schema.Decode(req.Config)
	if !r.Key().Schema.Restates(ctx, config, r.prior) {
		return s.frameworkServer.PlanResourceChange(ctx, req)
	}
	answer := r.Plan(ctx, r.prior, r.prior.With(nil), config, r.saved)
	saved, unchanged := r.unchanged(ctx, answer)
	ctx = framework.WithAnswer(ctx, answer)
	if !unchanged {
		return s.frameworkServer.PlanResourceChange(ctx, req)
	}

	short := &tfprotov6.PlanResourceChangeResponse{PlannedState: req.PriorState, PlannedIdentity: req.PriorIdentity, PlannedPrivate: saved}
	if !s.checked {
		return short, nil
	}
	long, err := s.frameworkServer.PlanResourceChange(ctx, req)
	if err == nil {
		short.Diagnostics = compare(r.Key(), reply{short.PlannedState, short.PlannedIdentity, short.PlannedPrivate, 0},
			reply{long.PlannedState, long.PlannedIdentity, long.PlannedPrivate, len(long.Diagnostics) + len(long.RequiresReplace)})
	}
	return short, err
}

// UpgradeResourceState only changes the encoding of state that has the current version.
func (s *server) UpgradeResourceState(
	ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	ctx, free := freeable(ctx)
	defer free()
	answerer := s.provider.Answerer(req.TypeName)
	if answerer == nil || req.RawState == nil || req.Version != answerer.Key().Schema.Version {
		return s.frameworkServer.UpgradeResourceState(ctx, req)
	}
	state := answerer.Key().Schema.Recode(*req.RawState)
	if state == nil {
		return s.frameworkServer.UpgradeResourceState(ctx, req)
	}

	short := &tfprotov6.UpgradeResourceStateResponse{UpgradedState: state}
	if !s.checked {
		return short, nil
	}
	long, err := s.frameworkServer.UpgradeResourceState(ctx, req)
	if err == nil {
		short.Diagnostics = compare(answerer.Key(), reply{state: state}, reply{state: long.UpgradedState, remarks: len(long.Diagnostics)})
	}
	return short, err
}
