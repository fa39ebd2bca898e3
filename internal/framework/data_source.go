package framework

import (
	"context"
	"errors"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/servers"
	"github.com/datatier/terraform-provider-datatier/names"
)

var (
	_ datasource.DataSourceWithConfigure        = (*dataSource[client.Client, struct{}])(nil)
	_ datasource.DataSourceWithConfigValidators = (*dataSource[client.Client, struct{}])(nil)
)

// DataSource defines a data source. M has a field for each attribute of Schema; the frame adds server.
type DataSource[C client.Client, M any] struct {
	Schema           schema.Schema
	ConfigValidators []datasource.ConfigValidator
	// Read fills in the model's computed attributes. It is called again after a transient error.
	Read func(ctx context.Context, c C, model *M) error
}

// AddTo implements Type.
func (d DataSource[C, M]) AddTo(servicePackage *ServicePackage, base Base[C]) {
	read := func(ctx context.Context, c C, config Arguments) (*M, error) {
		model, err := object.NewCodec[M](tfsdk.State{Schema: d.Schema}).Decode(ctx, config)
		if err != nil {
			return nil, err
		}
		return model, d.Read(ctx, c, model)
	}
	Report[C, M]{
		Description: d.Schema.MarkdownDescription, Results: d.Schema.Attributes, Read: read,
		blocks: d.Schema.Blocks, validators: d.ConfigValidators,
	}.AddTo(servicePackage, base)
}

// Report defines a data source that several services share, whose arguments differ and so have no model.
// R has a field for each of Results.
type Report[C client.Client, R any] struct {
	Description        string
	Arguments, Results map[string]schema.Attribute
	// Read is called again after a transient error.
	Read func(ctx context.Context, c C, config Arguments) (*R, error)

	blocks     map[string]schema.Block
	validators []datasource.ConfigValidator
}

// AddTo implements Type.
func (d Report[C, R]) AddTo(servicePackage *ServicePackage, base Base[C]) {
	servicePackage.DataSources = append(servicePackage.DataSources, func() datasource.DataSource {
		return &dataSource[C, R]{Base: base, definition: d}
	})
}

type dataSource[C client.Client, R any] struct {
	Base[C]
	definition Report[C, R]
}

func (d *dataSource[C, R]) Metadata(
	_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse,
) {
	resp.TypeName = d.Name
}

func (d *dataSource[C, R]) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	attributes := map[string]schema.Attribute{names.AttrServer: attribute.OptionalString(servers.Description)}
	maps.Copy(attributes, d.definition.Arguments)
	maps.Copy(attributes, d.definition.Results)
	resp.Schema = schema.Schema{MarkdownDescription: d.definition.Description, Attributes: attributes, Blocks: d.definition.blocks}
}

func (d *dataSource[C, R]) Configure(
	_ context.Context, req datasource.ConfigureRequest, resp *datasource.ConfigureResponse,
) {
	d.Accept(req.ProviderData, &resp.Diagnostics)
}

func (d *dataSource[C, R]) ConfigValidators(context.Context) []datasource.ConfigValidator {
	return d.definition.validators
}

func (d *dataSource[C, R]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	ctx = report.To(ctx, &resp.Diagnostics)
	config := object.From(req.Config.Raw)
	codec := object.NewCodec[R](tfsdk.State{Schema: schema.Schema{Attributes: d.definition.Results, Blocks: d.definition.blocks}})
	results, err := readResults(ctx, d.Servers, config, codec, d.definition.Read)
	if errors.Is(err, conns.ErrUnknown) {
		err = report.Advise(err,
			"Add depends_on to the data source, naming the resource that makes the server, so that it is read during the apply.")
	}
	if err != nil {
		report.Error(&resp.Diagnostics, d.Summary("Read"), servers.Subject(config), err)
		return
	}
	resp.State.Raw = config.With(results).Raw(req.Config.Raw.Type())
}

// readResults runs a read on the server that config names.
func readResults[C client.Client, R any](
	ctx context.Context, set *servers.Set[C], config object.Object, codec object.Codec[R],
	read func(context.Context, C, Arguments) (*R, error),
) (object.Object, error) {
	server, err := set.Get(servers.NameIn(config))
	if err != nil {
		return nil, err
	}
	var results *R
	if err := server.Do(ctx, func(c C) (err error) {
		results, err = read(ctx, c, config)
		return err
	}); err != nil {
		return nil, err
	}
	return codec.Encode(ctx, results)
}
