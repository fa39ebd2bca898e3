package framework

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/framework/refresh"
	"github.com/datatier/terraform-provider-datatier/names"
)

var (
	_ resource.ResourceWithConfigure        = (*managedResource[client.Client, struct{}, struct{}])(nil)
	_ resource.ResourceWithConfigValidators = (*managedResource[client.Client, struct{}, struct{}])(nil)
	_ resource.ResourceWithValidateConfig   = (*managedResource[client.Client, struct{}, struct{}])(nil)
	_ resource.ResourceWithModifyPlan       = (*managedResource[client.Client, struct{}, struct{}])(nil)
	_ resource.ResourceWithMoveState        = (*managedResource[client.Client, struct{}, struct{}])(nil)
)

// managedResource is the base type of every resource.
type managedResource[C client.Client, M, O any] struct {
	base[C]
	*resourceType[C, M, O]
}

func (r *managedResource[C, M, O]) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.name
	resp.ResourceBehavior.MutableIdentity = len(r.definition.MutableKey) > 0
}

func (r *managedResource[C, M, O]) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.schema
}

func (r *managedResource[C, M, O]) Configure(_ context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	r.configure(req.ProviderData, &resp.Diagnostics)
}

func (r *managedResource[C, M, O]) ConfigValidators(context.Context) []resource.ConfigValidator {
	return r.definition.ConfigValidators
}

func (r *managedResource[C, M, O]) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := split(req.Config.Raw)
	err := r.validateSecrets(config)
	if err == nil {
		err = validate(ctx, r.codec, r.withSecrets(config, config), r.definition.Validate, &resp.Diagnostics)
	}
	report(&resp.Diagnostics, r.summary("Validate"), "", err, r.secretTexts(config)...)
}

func (r *managedResource[C, M, O]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	ctx, operation := begin(ctx)
	defer operation.finish(ctx, resp.Private, &resp.Diagnostics)
	plan, config := split(req.Plan.Raw).known(), split(req.Config.Raw)
	ctx, cancel := context.WithTimeout(ctx, r.timeout(plan, "create"))
	defer cancel()

	state, err := r.create(ctx, plan, config)
	if state != nil {
		r.store(state, &resp.State, resp.Identity)
	}
	r.fail(&resp.Diagnostics, "Create", plan, explainStop(ctx, err, "timeouts.create"), config)
}

func (r *managedResource[C, M, O]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	ctx, operation := resume(ctx, req.Private, &resp.Diagnostics)
	defer operation.finish(ctx, resp.Private, &resp.Diagnostics)
	prior := split(req.State.Raw)
	r.identify(prior, resp.Identity)

	server, err := r.server(prior)
	if err != nil {
		r.fail(&resp.Diagnostics, "Read", prior, explainRemoval(err), nil)
		return
	}
	if err := server.Usable(); err != nil {
		operation.memory[unrefreshed] = marked
		if errors.Is(err, conns.ErrUnknown) && !server.warned.Swap(true) {
			Warn(ctx, r.service.Display+" Server Not Refreshed", "The settings of server %q are not known until apply, so its resources keep their last known state. Changes made by hand will show in the next plan.", server.name)
		}
		return
	}

	state, err := r.read(refresh.With(ctx, &server.listings), server, prior, refreshed)
	switch {
	case errors.Is(err, client.ErrNotFound):
		tflog.Warn(ctx, "Object is gone; removing it from state", map[string]any{"object": r.subject(prior)})
		resp.State.RemoveResource(ctx)
	case err != nil && server.HasFailed() && !Importing(ctx):
		// One error fails the run, and state stays as it is either way.
		if !server.failureShown.Swap(true) {
			r.fail(&resp.Diagnostics, "Read", prior, advise(err, "%s", strings.TrimSpace(client.Remedy(err)+" This also stops the refresh of the server's other resources.")), nil)
		}
	case err != nil:
		r.fail(&resp.Diagnostics, "Read", prior, err, nil)
	default:
		r.store(state, &resp.State, resp.Identity)
	}
}

func (r *managedResource[C, M, O]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	ctx, operation := resume(ctx, req.Private, &resp.Diagnostics)
	defer operation.finish(ctx, resp.Private, &resp.Diagnostics)
	prior, plan, config := split(req.State.Raw), split(req.Plan.Raw), split(req.Config.Raw)
	ctx, cancel := context.WithTimeout(ctx, r.timeout(plan, "update"))
	defer cancel()

	state, err := r.update(ctx, prior, plan, config)
	if state != nil {
		r.store(state, &resp.State, resp.Identity)
	}
	r.fail(&resp.Diagnostics, "Update", prior, explainStop(ctx, err, "timeouts.update"), config)
}

func (r *managedResource[C, M, O]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	ctx, operation := resume(ctx, req.Private, &resp.Diagnostics)
	defer func() { resp.Diagnostics.Append(operation.warnings...) }()
	state := split(req.State.Raw)
	operation.forceDestroy = state.flag(names.AttrForceDestroy)
	ctx, cancel := context.WithTimeout(ctx, r.timeout(state, "delete"))
	defer cancel()

	r.fail(&resp.Diagnostics, "Delete", state, explainStop(ctx, r.delete(ctx, state), "timeouts.delete"), nil)
}

func (r *managedResource[C, M, O]) timeout(object values, operation string) time.Duration {
	return split(object[names.AttrTimeouts]).durationOr(operation, r.definition.Timeout)
}

func (r *managedResource[C, M, O]) store(object values, state *tfsdk.State, identity *tfsdk.ResourceIdentity) {
	state.Raw = object.join(r.objectType)
	r.identify(object, identity)
}

// subject names an object in a message.
func (r *managedResource[C, M, O]) subject(object values) string {
	noun := r.noun()
	subject := strings.ToUpper(noun[:1]) + noun[1:]
	if key := strings.Trim(strings.Join(r.keyParts(object), ","), ","); key != "" {
		subject += fmt.Sprintf(" %q", key)
	}
	return subject + fmt.Sprintf(" on server %q", object.serverName())
}

func (r *managedResource[C, M, O]) fail(diags *diag.Diagnostics, verb string, object values, err error, config values) {
	if err != nil {
		report(diags, r.summary(verb), r.subject(object), err, append(r.secretTexts(object), r.secretTexts(config)...)...)
	}
}

// explainRemoval is for a server that is missing while state still has its objects.
func explainRemoval(err error) error {
	if !errors.Is(err, conns.ErrNotConfigured) {
		return err
	}
	return advise(err, "%s\n\nRemoving a server takes two applies: first remove its resources and keep its block, then remove the block. "+
		"If the server no longer exists, set decommissioned = true in the block for the first.", client.Remedy(err))
}

// validate runs a definition's Validate function, if it has one.
func validate[M any](ctx context.Context, codec codec[M], config values, check func(context.Context, *M) error, diags *diag.Diagnostics) error {
	if check == nil {
		return nil
	}
	ctx, operation := begin(ctx)
	defer func() { diags.Append(operation.warnings...) }()
	model, err := codec.decode(ctx, config)
	if err != nil {
		return err
	}
	return check(ctx, model)
}
