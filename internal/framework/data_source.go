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
	servicePackage.DataSources = append(servicePackage.DataSources, func() datasource.DataSource {
		return &dataSource[C, M]{Base: base, definition: d}
	})
}

type dataSource[C client.Client, M any] struct {
	Base[C]
	definition DataSource[C, M]
}

func (d *dataSource[C, M]) Metadata(
	_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse,
) {
	resp.TypeName = d.Name
}

func (d *dataSource[C, M]) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = d.definition.Schema
	resp.Schema.Attributes = map[string]schema.Attribute{names.AttrServer: attribute.OptionalString(servers.Description)}
	maps.Copy(resp.Schema.Attributes, d.definition.Schema.Attributes)
}

func (d *dataSource[C, M]) Configure(
	_ context.Context, req datasource.ConfigureRequest, resp *datasource.ConfigureResponse,
) {
	d.Accept(req.ProviderData, &resp.Diagnostics)
}

func (d *dataSource[C, M]) ConfigValidators(context.Context) []datasource.ConfigValidator {
	return d.definition.ConfigValidators
}

func (d *dataSource[C, M]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	ctx = report.To(ctx, &resp.Diagnostics)
	config := object.From(req.Config.Raw)
	own, err := d.read(ctx, config)
	if errors.Is(err, conns.ErrUnknown) {
		err = report.Advise(err,
			"Add depends_on to the data source, naming the resource that makes the server, so that it is read during the apply.")
	}
	if err != nil {
		report.Error(&resp.Diagnostics, d.Summary("Read"), servers.Subject(config), err)
		return
	}
	resp.State.Raw = config.With(own).Raw(req.Config.Raw.Type())
}

func (d *dataSource[C, M]) read(ctx context.Context, config object.Object) (object.Object, error) {
	server, err := d.Servers.Get(servers.NameIn(config))
	if err != nil {
		return nil, err
	}
	codec := object.NewCodec[M](tfsdk.State{Schema: d.definition.Schema})
	var own object.Object
	err = server.Do(ctx, func(c C) error {
		model, err := codec.Decode(ctx, config)
		if err != nil {
			return err
		}
		if err := d.definition.Read(ctx, c, model); err != nil {
			return err
		}
		own, err = codec.Encode(ctx, model)
		return err
	})
	return own, err
}
