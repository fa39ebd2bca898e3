package rabbitmq

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_rabbitmq_global_parameter")
func newGlobalParameterResource() framework.Type[*rabbitmq.Client] {
	var r globalParameterResource
	return framework.Resource[*rabbitmq.Client, globalParameterResourceModel, rabbitmq.GlobalParameter]{
		Schema:  r.schema(),
		Kind:    framework.Statement,
		NoGap:   true,
		Key:     []string{names.AttrName},
		Opaque:  []string{"value"},
		Find:    r.find,
		Flatten: flattenGlobalParameter,
		Create:  r.create,
		Update:  r.update,
		Delete:  r.delete,
		List:    r.list,
	}
}

type globalParameterResource struct{}

type globalParameterResourceModel struct {
	Name  types.String                       `tfsdk:"name"`
	Value semantic.Value[parameterValueRule] `tfsdk:"value"`
}

func (globalParameterResource) schema() schema.Schema {
	value := attribute.RequiredString("Any JSON value. Write a string as `jsonencode(\"text\")`.")
	value.CustomType = semantic.Type[parameterValueRule]{}

	return schema.Schema{
		MarkdownDescription: "A runtime parameter of the whole cluster, such as `cluster_name` or " +
			"`mqtt_port_to_vhost_mapping`. Creating it overwrites the value that the server has, and destroying it clears the " +
			"parameter.",
		Attributes: map[string]schema.Attribute{
			names.AttrName: attribute.RequiredString("The parameter's name.", validName(),
				stringvalidator.NoneOf(rabbitmq.ParameterClusterID)),
			"value": value,
		},
	}
}

func (globalParameterResource) find(
	ctx context.Context, c *rabbitmq.Client, model *globalParameterResourceModel,
) (rabbitmq.GlobalParameter, error) {
	return findGlobalParameter(ctx, c, model.Name.ValueString())
}

func (globalParameterResource) create(
	ctx context.Context, c *rabbitmq.Client, plan *globalParameterResourceModel,
) error {
	return c.PutGlobalParameter(ctx,
		rabbitmq.GlobalParameter{Name: plan.Name.ValueString(), Value: json.RawMessage(plan.Value.ValueString())})
}

func (r globalParameterResource) update(
	ctx context.Context, c *rabbitmq.Client, _, plan *globalParameterResourceModel,
) error {
	return r.create(ctx, c, plan)
}

func (globalParameterResource) delete(
	ctx context.Context, c *rabbitmq.Client, state *globalParameterResourceModel,
) error {
	return c.DeleteGlobalParameter(ctx, state.Name.ValueString())
}

func (globalParameterResource) list(
	ctx context.Context, c *rabbitmq.Client, _ framework.Filter,
) client.Listing[rabbitmq.GlobalParameter] {
	return client.Filter(c.ListGlobalParameters(ctx), isUserMade)
}

// parameterValueRule compares JSON as the server does, which reads "{}" back as "[]".
type parameterValueRule struct{}

func (parameterValueRule) Canonical(text string) (string, error) {
	canonical, err := rabbitmq.CanonicalJSON([]byte(text))
	if err != nil {
		return "", fmt.Errorf("it is not JSON (%w); write it with jsonencode", err)
	}
	if canonical == "{}" {
		return "[]", nil
	}
	return canonical, nil
}

func flattenGlobalParameter(
	_ context.Context, parameter rabbitmq.GlobalParameter, m *globalParameterResourceModel,
) error {
	m.Name = types.StringValue(parameter.Name)
	m.Value = semantic.New[parameterValueRule](string(parameter.Value))
	return nil
}
