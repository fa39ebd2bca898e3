package framework

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/move"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/servers"
	"github.com/datatier/terraform-provider-datatier/internal/framework/verbatim"
)

// These are the ways into state other than a create: an import, a move and an upgrade. A Read follows each.

var (
	_ resource.ResourceWithIdentity    = importableResource[client.Client, struct{}, struct{}]{}
	_ resource.ResourceWithImportState = importableResource[client.Client, struct{}, struct{}]{}
)

// importableResource is a resource with a key.
type importableResource[C client.Client, M, O any] struct {
	*managedResource[C, M, O]
}

func (r importableResource[C, M, O]) IdentitySchema(
	_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse,
) {
	resp.IdentitySchema = r.key.IdentitySchema()
}

func (r importableResource[C, M, O]) ImportState(
	ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse,
) {
	state, err := r.key.FromID(req.ID)
	if req.ID == "" && req.Identity != nil {
		state, err = r.key.FromIdentity(object.From(req.Identity.Raw))
	}
	if err != nil {
		report.Error(&resp.Diagnostics, r.Summary("Import"), "", err)
		return
	}

	// Read keeps the state of a server that it cannot ask, which would import anything.
	server, err := r.Servers.Get(servers.NameIn(state))
	if err == nil {
		err = server.Usable()
	}
	if err == nil && r.definition.ValidateImport != nil {
		var key *M
		if key, err = r.decode(ctx, private.New(), state); err == nil {
			err = r.definition.ValidateImport(ctx, key)
		}
	}
	r.fail(&resp.Diagnostics, "Import", err, state)

	saved := private.New()
	saved.Importing = true
	r.definition.Secrets.Inherit(saved)
	saved.Save(ctx, resp.Private, &resp.Diagnostics)
	r.store(state, &resp.State, resp.Identity)
}

func (r *managedResource[C, M, O]) MoveState(context.Context) []resource.StateMover {
	mover := func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		target := move.Target{Name: r.Name, Fields: r.fields, Defaults: r.schema.Defaults(), Private: private.New()}
		state, err := move.State(report.To(ctx, &resp.Diagnostics), r.Service.Moves, req.SourceTypeName,
			req.SourceRawState.JSON, target)
		if err != nil {
			report.Error(&resp.Diagnostics, r.Summary("Move"), "", err)
			return
		}
		r.definition.Secrets.Inherit(target.Private)
		target.Private.Save(ctx, resp.TargetPrivate, &resp.Diagnostics)
		// The identity is left to the refresh, which may complete the key.
		r.store(r.definition.Opaque.Escape(state), &resp.TargetState, nil)
	}
	return []resource.StateMover{{StateMover: mover}}
}

func (r *managedResource[C, M, O]) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	upgrader := func(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
		state, err := r.upgradeV0(ctx, req.RawState.JSON)
		report.Error(&resp.Diagnostics, r.Summary("Upgrade"), "", err)
		r.store(state, &resp.State, nil)
	}
	return map[int64]resource.StateUpgrader{0: {StateUpgrader: upgrader}}
}

// upgradeV0 gives new attributes their defaults. Version 0 took verbatim.Mark on any string, so that is dropped
// wherever it would now be part of the value.
func (r *managedResource[C, M, O]) upgradeV0(ctx context.Context, encoded []byte) (object.Object, error) {
	state, err := r.schema.Parse(encoded)
	if err != nil {
		return nil, err
	}
	state = verbatim.Attributes(client.Without(state.Names(), r.definition.Opaque)).Strip(state)
	if r.definition.UpgradeV0 == nil {
		return state, nil
	}
	model, err := r.codec.Decode(ctx, state)
	if err != nil {
		return nil, err
	}
	r.definition.UpgradeV0(model)
	upgraded, err := r.codec.Encode(ctx, model)
	return state.With(upgraded), err
}
