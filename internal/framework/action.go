package framework

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/servers"
	"github.com/datatier/terraform-provider-datatier/names"
)

var (
	_ action.ActionWithConfigure        = (*serverAction[client.Client, struct{}])(nil)
	_ action.ActionWithConfigValidators = (*serverAction[client.Client, struct{}])(nil)
	_ action.ActionWithValidateConfig   = (*serverAction[client.Client, struct{}])(nil)
	_ action.ActionWithModifyPlan       = (*serverAction[client.Client, struct{}])(nil)
)

// An action's timeout, in seconds. The range is wide because actions run from a
// publish that should fail fast to a reindex that takes all night.
const (
	defaultActionTimeout  = 1800
	shortestActionTimeout = 1
	longestActionTimeout  = 86400
)

// Action defines an action. M has a field for each attribute of Schema; the frame adds server and timeout.
type Action[C client.Client, M any] struct {
	// Verb and Object make the error summary: "Purge" and "Queue" give "Unable to Purge RabbitMQ Queue".
	Verb, Object     string
	Schema           schema.Schema
	ConfigValidators []action.ConfigValidator
	// Validate is optional. Any value may be unknown.
	Validate func(ctx context.Context, config *M) error
	// Invoke applies its defaults and acts. It reports its start, its milestones and
	// its result through progress, and is never repeated.
	Invoke func(ctx context.Context, c C, config *M, progress *Progress) error
}

// AddTo implements Type.
func (d Action[C, M]) AddTo(servicePackage *ServicePackage, base Base[C]) {
	servicePackage.Actions = append(servicePackage.Actions, func() action.Action {
		return &serverAction[C, M]{Base: base, definition: d}
	})
}

type serverAction[C client.Client, M any] struct {
	Base[C]
	definition Action[C, M]
}

func (a *serverAction[C, M]) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = a.Name
}

func (a *serverAction[C, M]) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = a.definition.Schema
	resp.Schema.Attributes = map[string]schema.Attribute{
		names.AttrServer: attribute.OptionalString(servers.Description),
		names.AttrTimeout: schema.Int64Attribute{
			MarkdownDescription: fmt.Sprintf("How many seconds it may take, from %d to %d. Defaults to `%d`.",
				shortestActionTimeout, longestActionTimeout, defaultActionTimeout),
			Optional:   true,
			Validators: []validator.Int64{int64validator.Between(shortestActionTimeout, longestActionTimeout)},
		},
	}
	maps.Copy(resp.Schema.Attributes, a.definition.Schema.Attributes)
}

func (a *serverAction[C, M]) Configure(_ context.Context, req action.ConfigureRequest, resp *action.ConfigureResponse) {
	a.Accept(req.ProviderData, &resp.Diagnostics)
}

func (a *serverAction[C, M]) ConfigValidators(context.Context) []action.ConfigValidator {
	return a.definition.ConfigValidators
}

func (a *serverAction[C, M]) ValidateConfig(
	ctx context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse,
) {
	if a.definition.Validate == nil {
		return
	}
	model, err := a.codec().Decode(ctx, object.From(req.Config.Raw))
	if err == nil {
		err = a.definition.Validate(report.To(ctx, &resp.Diagnostics), model)
	}
	report.Error(&resp.Diagnostics, a.failure(), "", err)
}

// ModifyPlan finds a misnamed server before anything is applied.
func (a *serverAction[C, M]) ModifyPlan(
	_ context.Context, req action.ModifyPlanRequest, resp *action.ModifyPlanResponse,
) {
	if config := object.From(req.Config.Raw); config.IsKnown(names.AttrServer) {
		_, err := a.Servers.Get(servers.NameIn(config))
		report.Error(&resp.Diagnostics, a.failure(), "", err)
	}
}

func (a *serverAction[C, M]) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	config := object.From(req.Config.Raw)
	seconds := int64(defaultActionTimeout)
	if config.IsSet(names.AttrTimeout) {
		seconds = config.Int64(names.AttrTimeout)
	}
	ctx = report.To(ctx, &resp.Diagnostics)
	ctx, cancel := context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
	defer cancel()

	err := a.invoke(ctx, config,
		newProgress(func(message string) { resp.SendProgress(action.InvokeProgressEvent{Message: message}) }))
	report.Error(&resp.Diagnostics, a.failure(), servers.Subject(config), report.Stopped(ctx, err, names.AttrTimeout))
}

func (a *serverAction[C, M]) invoke(ctx context.Context, config object.Object, progress *Progress) error {
	server, err := a.Servers.Get(servers.NameIn(config))
	if err != nil {
		return err
	}
	model, err := a.codec().Decode(ctx, config)
	if err != nil {
		return err
	}
	server.Listings.Drop()
	return server.DoOnce(ctx, func(c C) error { return a.definition.Invoke(ctx, c, model, progress) })
}

func (a *serverAction[C, M]) codec() object.Codec[M] {
	return object.NewCodec[M](tfsdk.State{Schema: a.definition.Schema})
}

func (a *serverAction[C, M]) failure() string {
	return "Unable to " + a.definition.Verb + " " + a.Service.Display + " " + a.definition.Object
}
