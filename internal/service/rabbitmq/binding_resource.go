package rabbitmq

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

// @Resource("datatier_rabbitmq_binding")
func newBindingResource() framework.Type[*rabbitmq.Client] {
	var r bindingResource
	return framework.Resource[*rabbitmq.Client, bindingResourceModel, rabbitmq.Binding]{
		Schema: r.schema(),
		Kind:   framework.Statement,
		Key:    []string{attrVhost, attrSource, attrDestinationType, attrDestination, attrRoutingKey, attrArguments},
		// Only from null to an empty table and back.
		MutableKey:  []string{attrArguments},
		Validate:    r.validate,
		ReplaceIf:   r.replaceIf,
		Find:        r.find,
		Flatten:     flattenBinding,
		Create:      r.create,
		Delete:      r.delete,
		List:        r.list,
		ListFilters: vhostFilter(),
		Holds:       r.holds,
		LivesOn:     bindingParents,
		Swap:        r.swap,
	}
}

type bindingResource struct{}

type bindingResourceModel struct {
	Vhost           types.String     `tfsdk:"vhost"`
	Source          types.String     `tfsdk:"source"`
	DestinationType semantic.Keyword `tfsdk:"destination_type"`
	Destination     types.String     `tfsdk:"destination"`
	RoutingKey      types.String     `tfsdk:"routing_key"`
	Arguments       table            `tfsdk:"arguments"`
	PropertiesKey   types.String     `tfsdk:"properties_key"`

	hold.Others `tfsdk:"-"`
}

func (bindingResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A binding from an exchange to a queue or to another exchange. It stays when the provider " +
			"replaces either end under the same name. When only its key or its arguments change, the new binding is made " +
			"before the old one goes, unless the exchange's type is a plugin's.",
		Attributes: map[string]schema.Attribute{
			attrVhost: vhostAttribute(),
			attrSource: attribute.RequiredString("The exchange that messages come from.", validName(),
				stringvalidator.NoneOf(rabbitmq.DefaultExchange)),
			attrDestination: attribute.RequiredString("The queue or exchange that they go to.", validName()),
			attrDestinationType: attribute.WithDefault(
				attribute.Keyword("What the destination is.", rabbitmq.DestinationQueue, rabbitmq.DestinationExchange),
				rabbitmq.DestinationQueue,
			),
			attrRoutingKey: attribute.String("The routing key, or for a topic exchange its pattern.", "", validRoutingKey()),
			attrArguments: tableAttribute(
				"Optional arguments, such as what a headers exchange matches. Changing them replaces the resource."),
			"properties_key": schema.StringAttribute{
				MarkdownDescription: "The management API's name for the routing key and the arguments together.",
				Computed:            true,
			},
		},
	}
}

func (bindingResource) validate(_ context.Context, config *bindingResourceModel) error {
	return report.AttributeError(attrRoutingKey, expandBinding(config).Validate())
}

func (bindingResource) replaceIf(prior, plan *bindingResourceModel) []string {
	return replaceIfArgumentsDiffer(prior.Arguments, plan.Arguments)
}

// holds does not tell no arguments from an empty table.
func (bindingResource) holds(m *bindingResourceModel) hold.Set {
	b := expandBinding(m)
	return hold.One(typeBinding, b.Vhost, b.Source, b.DestinationType, b.Destination, b.RoutingKey, b.Arguments.String())
}

func (bindingResource) find(
	ctx context.Context, c *rabbitmq.Client, model *bindingResourceModel,
) (rabbitmq.Binding, error) {
	return findBinding(ctx, c, expandBinding(model))
}

func (bindingResource) create(ctx context.Context, c *rabbitmq.Client, plan *bindingResourceModel) error {
	return c.Bind(ctx, expandBinding(plan))
}

func (r bindingResource) swap(ctx context.Context, c *rabbitmq.Client, prior, plan *bindingResourceModel) error {
	old, next := expandBinding(prior), expandBinding(plan)
	if keyOfBinding(old) == keyOfBinding(next) || prior.StillDeclared(r.holds(prior).Alone[0]) {
		return c.Bind(ctx, next)
	}
	if err := c.ReplaceBinding(ctx, old, next); err != nil {
		return err
	}
	if _, err := c.FindBinding(ctx, old); err != nil {
		return client.IgnoreNotFound(err)
	}
	return client.Errorf(nil, "%s is still there after the server accepted its removal", old).
		WithRemedy("If an application makes it again, stop that first.")
}

func (bindingResource) delete(ctx context.Context, c *rabbitmq.Client, state *bindingResourceModel) error {
	return c.Unbind(ctx, expandBinding(state))
}

func (bindingResource) list(
	ctx context.Context, c *rabbitmq.Client, filter framework.Filter,
) client.Listing[rabbitmq.Binding] {
	return listBindings(ctx, c, filter[attrVhost])
}

// warnOfOrphans is for the bindings that a replacement could not carry over.
func warnOfOrphans(ctx context.Context, orphans []rabbitmq.Binding) {
	for _, binding := range orphans {
		report.Warn(ctx, "RabbitMQ Binding Not Restored", "In vhost %q, %s is gone, because its other end is. "+
			"An auto-delete exchange goes with its last binding.", binding.Vhost, binding)
	}
}

func expandBinding(m *bindingResourceModel) rabbitmq.Binding {
	return rabbitmq.Binding{
		Vhost:           m.Vhost.ValueString(),
		Source:          m.Source.ValueString(),
		DestinationType: m.DestinationType.Canonical(),
		Destination:     m.Destination.ValueString(),
		RoutingKey:      m.RoutingKey.ValueString(),
		Arguments:       expandTable(m.Arguments),
		PropertiesKey:   m.PropertiesKey.ValueString(),
	}
}

func flattenBinding(_ context.Context, binding rabbitmq.Binding, m *bindingResourceModel) error {
	m.Vhost = types.StringValue(binding.Vhost)
	m.Source = types.StringValue(binding.Source)
	m.DestinationType = semantic.NewKeyword(binding.DestinationType)
	m.Destination = types.StringValue(binding.Destination)
	m.RoutingKey = types.StringValue(binding.RoutingKey)
	m.Arguments = flattenTable(m.Arguments, binding.Arguments)
	m.PropertiesKey = types.StringValue(binding.PropertiesKey)
	return nil
}
