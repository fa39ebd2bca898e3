package object

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// Codec converts between objects and a model that has a field for some of their attributes.
type Codec[M any] struct {
	state      tfsdk.State
	objectType tftypes.Type
}

// NewCodec takes the schema of the model's attributes. It comes in a State because the
// Plugin Framework exports no type that the schemas of resources, data sources and actions share.
func NewCodec[M any](fields tfsdk.State) Codec[M] {
	return Codec[M]{state: fields, objectType: fields.Schema.Type().TerraformType(context.Background())}
}

// Decode fills in a new model.
func (c Codec[M]) Decode(ctx context.Context, o Object) (*M, error) {
	model := new(M)
	c.state.Raw = o.Raw(c.objectType)
	return model, report.AsError(c.state.Get(ctx, model))
}

// Encode returns the attributes that the model has.
func (c Codec[M]) Encode(ctx context.Context, model *M) (Object, error) {
	err := report.AsError(c.state.Set(ctx, model))
	return From(c.state.Raw), err
}
