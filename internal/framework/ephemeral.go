package framework

import (
	"context"
	"errors"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/servers"
	"github.com/datatier/terraform-provider-datatier/names"
)

var _ ephemeral.EphemeralResourceWithConfigure = (*ephemeralResource[client.Client, struct{}])(nil)

// Ephemeral defines an ephemeral resource that only reads. R has a field for each of Results; the frame adds server.
type Ephemeral[C client.Client, R any] struct {
	Description        string
	Arguments, Results map[string]schema.Attribute
	// Read runs at plan and again at apply, and is called again after a transient error.
	Read func(ctx context.Context, c C, config Arguments) (*R, error)
}

// Arguments are the values of a configuration. One that is unset reads as its zero value.
type Arguments = object.Object

// AddTo implements Type.
func (d Ephemeral[C, R]) AddTo(servicePackage *ServicePackage, base Base[C]) {
	servicePackage.EphemeralResources = append(servicePackage.EphemeralResources, func() ephemeral.EphemeralResource {
		return &ephemeralResource[C, R]{Base: base, definition: d}
	})
}

type ephemeralResource[C client.Client, R any] struct {
	Base[C]
	definition Ephemeral[C, R]
}

func (e *ephemeralResource[C, R]) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = e.Name
}

func (e *ephemeralResource[C, R]) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	attributes := map[string]schema.Attribute{names.AttrServer: attribute.OptionalString(servers.Description)}
	maps.Copy(attributes, e.definition.Arguments)
	maps.Copy(attributes, e.definition.Results)
	resp.Schema = schema.Schema{MarkdownDescription: e.definition.Description, Attributes: attributes}
}

func (e *ephemeralResource[C, R]) Configure(
	_ context.Context, req ephemeral.ConfigureRequest, resp *ephemeral.ConfigureResponse,
) {
	e.Accept(req.ProviderData, &resp.Diagnostics)
}

func (e *ephemeralResource[C, R]) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	ctx = report.To(ctx, &resp.Diagnostics)
	config := object.From(req.Config.Raw)
	codec := object.NewCodec[R](tfsdk.State{Schema: schema.Schema{Attributes: e.definition.Results}})
	results, err := readResults(ctx, e.Servers, config, codec, e.definition.Read)
	if errors.Is(err, conns.ErrUnknown) {
		e.WarnOfPostponement(ctx, config)
		for name := range e.definition.Results {
			if !config.IsSet(name) {
				config.SetUnknown(name)
			}
		}
	} else if err != nil {
		report.Error(&resp.Diagnostics, e.Summary("Open"), servers.Subject(config), err, config.String(names.AttrPassword))
		return
	}
	resp.Result.Raw = config.With(results).Raw(req.Config.Raw.Type())
}

// WarnOfPostponement is for an ephemeral resource whose server is unknown at plan, and whose results therefore are.
func (b *Base[C]) WarnOfPostponement(ctx context.Context, config object.Object) {
	report.Warn(ctx, b.Service.Heading(b.Name)+" Postponed",
		"The settings of server %q are not known until apply, so neither is the %s. OpenTofu refuses that: there, add "+
			"depends_on naming the resource that makes the server.", servers.NameIn(config), b.Service.Noun(b.Name))
}
