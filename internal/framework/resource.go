package framework

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/servers"
	"github.com/datatier/terraform-provider-datatier/names"
)

type anyResource = managedResource[client.Client, struct{}, struct{}]

var (
	_ resource.ResourceWithConfigure        = (*anyResource)(nil)
	_ resource.ResourceWithConfigValidators = (*anyResource)(nil)
	_ resource.ResourceWithValidateConfig   = (*anyResource)(nil)
	_ resource.ResourceWithModifyPlan       = (*anyResource)(nil)
	_ resource.ResourceWithMoveState        = (*anyResource)(nil)
	_ resource.ResourceWithUpgradeState     = (*anyResource)(nil)
)

// managedResource has the Plugin Framework's methods for every resource.
// Each unpacks its request, hands over to an Answerer or an instance, and reports.
type managedResource[C client.Client, M, O any] struct {
	Base[C]
	*resourceType[C, M, O]
}

func (r *managedResource[C, M, O]) Metadata(
	_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse,
) {
	resp.TypeName = r.Name
	resp.ResourceBehavior.MutableIdentity = len(r.definition.MutableKey) > 0
}

func (r *managedResource[C, M, O]) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.schema.Schema
}

func (r *managedResource[C, M, O]) Configure(
	_ context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse,
) {
	r.Accept(req.ProviderData, &resp.Diagnostics)
}

func (r *managedResource[C, M, O]) ConfigValidators(context.Context) []resource.ConfigValidator {
	return r.definition.ConfigValidators
}

func (r *managedResource[C, M, O]) ValidateConfig(
	ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse,
) {
	ctx, config := report.To(ctx, &resp.Diagnostics), object.From(req.Config.Raw)
	err := r.definition.Secrets.Validate(config)
	if err == nil && r.definition.Validate != nil {
		// What does not decode is an invalid value, which its own type reports.
		if model, invalid := r.decode(ctx, private.New(), r.withWriteOnly(config, config)); invalid == nil {
			err = r.definition.Validate(ctx, model)
		}
	}
	report.Error(&resp.Diagnostics, r.Summary("Validate"), "", err, r.definition.Secrets.Texts(config)...)
}

func (r *managedResource[C, M, O]) ModifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	prior, planned := object.From(req.State.Raw), object.From(req.Plan.Raw)
	answer, answered := ctx.Value(answerKey{}).(Answer)
	if !answered {
		answer = r.Plan(ctx, prior, planned, object.From(req.Config.Raw), private.Load(ctx, req.Private, &resp.Diagnostics))
	} else if !planned.Equal(prior) {
		r.fail(&resp.Diagnostics, "Update", errors.New("its change was taken for none, which is a bug in the provider"), prior)
	}
	resp.Diagnostics.Append(answer.Diagnostics...)
	answer.Private.Save(ctx, resp.Private, &resp.Diagnostics)
	for _, name := range answer.Replace {
		resp.RequiresReplace.Append(path.Root(name))
	}
	if answer.State != nil {
		resp.Plan.Raw = r.schema.Raw(answer.State)
	}
}

func (r *managedResource[C, M, O]) Create(
	ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse,
) {
	planned, config := object.From(req.Plan.Raw).UnknownAsNull(), object.From(req.Config.Raw)
	saved := private.New()
	defer saved.Save(ctx, resp.Private, &resp.Diagnostics)
	write := func(ctx context.Context, i instance[C, M, O]) error {
		state, err := i.create(ctx, planned, config)
		r.store(state, &resp.State, resp.Identity)
		return err
	}
	r.apply(ctx, &resp.Diagnostics, "Create", saved, planned, config, write)
}

func (r *managedResource[C, M, O]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	prior := object.From(req.State.Raw)
	answer, answered := ctx.Value(answerKey{}).(Answer)
	if !answered {
		answer = r.Refresh(ctx, prior, private.Load(ctx, req.Private, &resp.Diagnostics))
	}
	resp.Diagnostics.Append(answer.Diagnostics...)
	answer.Private.Save(ctx, resp.Private, &resp.Diagnostics)
	if answer.State == nil {
		r.key.Set(resp.Identity, prior)
		resp.State.RemoveResource(ctx)
	}
	r.store(answer.State, &resp.State, resp.Identity)
}

func (r *managedResource[C, M, O]) Update(
	ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse,
) {
	prior, planned, config := object.From(req.State.Raw), object.From(req.Plan.Raw), object.From(req.Config.Raw)
	saved := private.Load(ctx, req.Private, &resp.Diagnostics)
	plan := saved.Plan
	saved.Plan = private.Plan{}
	defer saved.Save(ctx, resp.Private, &resp.Diagnostics)
	write := func(ctx context.Context, i instance[C, M, O]) error {
		state, err := i.update(ctx, plan, prior, planned, config)
		r.store(state, &resp.State, resp.Identity)
		return err
	}
	r.apply(ctx, &resp.Diagnostics, "Update", saved, planned, config, write)
}

func (r *managedResource[C, M, O]) Delete(
	ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse,
) {
	state := object.From(req.State.Raw)
	if state.Bool(names.AttrSkipDestroy) {
		return
	}
	saved := private.Load(ctx, req.Private, &resp.Diagnostics)
	write := func(ctx context.Context, i instance[C, M, O]) error {
		return i.delete(ctx, state)
	}
	r.apply(ctx, &resp.Diagnostics, "Delete", saved, state, nil, write)
}

// apply runs a write of o on its server, within its timeout.
func (r *managedResource[C, M, O]) apply(
	ctx context.Context, diags *diag.Diagnostics, verb string, saved *private.State, o, config object.Object,
	write func(context.Context, instance[C, M, O]) error,
) {
	operation := strings.ToLower(verb)
	ctx, cancel := context.WithTimeout(report.To(ctx, diags),
		o.Block(names.AttrTimeouts).DurationOr(operation, r.definition.Timeout))
	defer cancel()
	server, err := r.Servers.Get(servers.NameIn(o))
	if err == nil {
		err = write(ctx, instance[C, M, O]{resourceType: r.resourceType, server: server, private: saved})
	}
	r.fail(diags, verb, report.Stopped(ctx, err, names.AttrTimeouts+"."+operation), o, config)
}

// store leaves the response as it is for nil.
func (r *managedResource[C, M, O]) store(o object.Object, state *tfsdk.State, identity *tfsdk.ResourceIdentity) {
	if o != nil {
		state.Raw = r.schema.Raw(o)
		r.key.Set(identity, o)
	}
}

// fail reports an error about the first of the objects, and hides the secrets of all.
func (r *managedResource[C, M, O]) fail(diags *diag.Diagnostics, verb string, err error, objects ...object.Object) {
	if err != nil {
		report.Error(diags, r.Summary(verb), r.subject(objects[0]), err, r.definition.Secrets.Texts(objects...)...)
	}
}
