package object

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/attr/xattr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// Model is one whose fields can be reached directly, which "make gen" arranges for the models of resources.
// Any other goes through the Plugin Framework's reflection, which compiles a regular expression for each field.
type Model interface {
	Fields() Fields
}

// Fields has a model's fields by attribute.
type Fields map[string]Field

// Field is one field of a model.
type Field interface {
	get() attr.Value
	set(value attr.Value) bool
}

// At returns the field at an address.
func At[V attr.Value](address *V) Field { return field[V]{address} }

type field[V attr.Value] struct{ address *V }

func (f field[V]) get() attr.Value { return *f.address }

func (f field[V]) set(value attr.Value) (ok bool) {
	*f.address, ok = value.(V)
	return ok
}

// Codec converts between objects and a model that has a field for some of their attributes.
type Codec[M any] struct {
	state      tfsdk.State
	objectType tftypes.Type
	types      map[string]attr.Type
	nulls      Object
}

// NewCodec takes the schema of the model's attributes. It comes in a State because the
// Plugin Framework exports no type that the schemas of resources, data sources and actions share.
func NewCodec[M any](fields tfsdk.State) Codec[M] {
	whole := fields.Schema.Type()
	c := Codec[M]{state: fields, objectType: whole.TerraformType(context.Background())}
	if typed, ok := whole.(attr.TypeWithAttributeTypes); ok {
		c.types = typed.AttributeTypes()
	}
	c.nulls = From(Object{}.Raw(c.objectType))
	return c
}

// Decode fills in a new model.
func (c Codec[M]) Decode(ctx context.Context, o Object) (*M, error) {
	model := new(M)
	direct, ok := any(model).(Model)
	if !ok {
		c.state.Raw = o.Raw(c.objectType)
		return model, report.AsError(c.state.Get(ctx, model))
	}
	fields := direct.Fields()
	for name, kind := range c.types {
		raw, ok := o[name]
		if !ok {
			raw = c.nulls[name]
		}
		value, err := kind.ValueFromTerraform(ctx, raw)
		if err != nil || fields[name] == nil || !fields[name].set(value) {
			return model, mismatch(name)
		}
		if err := validate(ctx, name, value); err != nil {
			return model, err
		}
	}
	return model, nil
}

// Encode returns the attributes that the model has.
func (c Codec[M]) Encode(ctx context.Context, model *M) (Object, error) {
	direct, ok := any(model).(Model)
	if !ok {
		err := report.AsError(c.state.Set(ctx, model))
		return From(c.state.Raw), err
	}
	o := make(Object, len(c.types))
	for name, field := range direct.Fields() {
		value, null := field.get(), c.nulls[name]
		if null.Type() == nil {
			return nil, mismatch(name)
		}
		if value.IsNull() {
			o[name] = null
			continue
		}
		raw, err := value.ToTerraformValue(ctx)
		if err != nil || !raw.Type().Equal(null.Type()) {
			return nil, mismatch(name)
		}
		if err := validate(ctx, name, value); err != nil {
			return nil, err
		}
		o[name] = raw
	}
	return o, nil
}

func validate(ctx context.Context, name string, value attr.Value) error {
	checked, ok := value.(xattr.ValidateableAttribute)
	if !ok || value.IsNull() {
		return nil
	}
	var resp xattr.ValidateAttributeResponse
	checked.ValidateAttribute(ctx, xattr.ValidateAttributeRequest{Path: path.Root(name)}, &resp)
	return report.AsError(resp.Diagnostics)
}

func mismatch(name string) error {
	return fmt.Errorf("the model's field for %s does not match the schema, which is a bug in the provider", name)
}
