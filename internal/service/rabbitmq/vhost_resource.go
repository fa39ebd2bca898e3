package rabbitmq

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_rabbitmq_vhost")
func newVhostResource() framework.Type[*rabbitmq.Client] {
	var r vhostResource
	return framework.Resource[*rabbitmq.Client, vhostResourceModel, rabbitmq.Vhost]{
		Schema:    r.schema(),
		Key:       []string{names.AttrName},
		Opaque:    []string{names.AttrDescription},
		Find:      r.find,
		Flatten:   flattenVhost,
		Create:    r.create,
		Update:    r.update,
		Delete:    r.delete,
		List:      r.list,
		Contents:  r.contents,
		Container: func(m *vhostResourceModel) string { return m.Name.ValueString() },
		Check:     r.check,
	}
}

type vhostResource struct{}

type vhostResourceModel struct {
	Name             types.String     `tfsdk:"name"`
	Description      types.String     `tfsdk:"description"`
	Tags             types.Set        `tfsdk:"tags"`
	DefaultQueueType semantic.Keyword `tfsdk:"default_queue_type"`
	Tracing          types.Bool       `tfsdk:"tracing"`
	Protected        types.Bool       `tfsdk:"deletion_protection"`
	MaxConnections   types.Int64      `tfsdk:"max_connections"`
	MaxQueues        types.Int64      `tfsdk:"max_queues"`
}

func (vhostResource) schema() schema.Schema {
	defaultQueueType := attribute.LeftToServer(
		queueTypeAttribute("The type of the queues that are declared without one. Unset, it stays as it is."))
	defaultQueueType.PlanModifiers = []planmodifier.String{stringplanmodifier.UseStateForUnknown()}

	return schema.Schema{
		MarkdownDescription: "A virtual host and its limits. The server gives the user who creates one every right in " +
			"it.\n\n" +
			"Deleting a vhost deletes all that is in it. Without `force_destroy`, the plan fails while it holds a message. " +
			"The apply fails if a queue, exchange, binding, shovel or upstream is left once the resources that depend on the " +
			"vhost are destroyed, so refer to it by its `name` attribute.",
		Attributes: map[string]schema.Attribute{
			names.AttrName:        attribute.RequiredString("The vhost's name.", validName()),
			names.AttrDescription: attribute.OptionalString("What the vhost is for."),
			attrTags:              attribute.StringSet("Labels, which mean nothing to the server.", validTag()),
			attrDefaultQueueType:  defaultQueueType,
			attrTracing: attribute.Bool(
				"Whether every message is copied to the exchange `amq.rabbitmq.trace`. A node forgets this when it restarts.",
				false),
			attrDeletionProtection: schema.BoolAttribute{
				MarkdownDescription: "Whether the server refuses to delete it, whoever asks. `true` needs RabbitMQ 4.1. " +
					"Unset, it stays as it is.",
				Optional: true,
				Computed: true,
			},
			attrMaxConnections: limitAttribute("The most client connections."),
			attrMaxQueues:      limitAttribute("The most queues."),
		},
	}
}

// check refuses at plan what the server would only after all that is in the vhost has been destroyed.
func (vhostResource) check(_ context.Context, c *rabbitmq.Client, change framework.Change[vhostResourceModel]) error {
	switch prior, plan := change.Prior, change.Planned; {
	case plan == nil && prior.Protected.ValueBool():
		return client.Errorf(nil, "it is protected from deletion").WithRemedy(rabbitmq.ProtectedVhostRemedy)
	case plan != nil && plan.Protected.ValueBool() && (prior == nil || !prior.Protected.ValueBool()):
		return requireRelease(c, "4.1", attrDeletionProtection)
	}
	return nil
}

func (vhostResource) find(ctx context.Context, c *rabbitmq.Client, model *vhostResourceModel) (rabbitmq.Vhost, error) {
	return findVhost(ctx, c, model.Name.ValueString())
}

func (vhostResource) create(ctx context.Context, c *rabbitmq.Client, plan *vhostResourceModel) error {
	if err := c.PutVhost(ctx, expandVhost(plan), nil); err != nil || !plan.Protected.ValueBool() {
		return err
	}
	return c.SetVhostProtection(ctx, plan.Name.ValueString(), true)
}

func (vhostResource) update(ctx context.Context, c *rabbitmq.Client, prior, plan *vhostResourceModel) error {
	current, wanted := expandVhost(prior), expandVhost(plan)
	// The server resets a default type that a write leaves out.
	wanted.DefaultQueueType = cmp.Or(wanted.DefaultQueueType, current.DefaultQueueType)
	err := c.PutVhost(ctx, wanted, current.Limits)
	if err != nil || plan.Protected.IsNull() || wanted.Protected == current.Protected {
		return err
	}
	return c.SetVhostProtection(ctx, wanted.Name, wanted.Protected)
}

func (vhostResource) delete(ctx context.Context, c *rabbitmq.Client, state *vhostResourceModel) error {
	return c.DeleteVhost(ctx, state.Name.ValueString())
}

func (vhostResource) list(
	ctx context.Context, c *rabbitmq.Client, filter framework.Filter,
) client.Listing[rabbitmq.Vhost] {
	return listVhosts(ctx, c, filter[names.AttrNamePrefix])
}

func expandVhost(m *vhostResourceModel) rabbitmq.Vhost {
	return rabbitmq.Vhost{
		Name:             m.Name.ValueString(),
		Description:      m.Description.ValueString(),
		Tags:             convert.Strings(m.Tags),
		DefaultQueueType: m.DefaultQueueType.Canonical(),
		Tracing:          m.Tracing.ValueBool(),
		Protected:        m.Protected.ValueBool(),
		Limits: expandLimits(
			map[string]types.Int64{rabbitmq.LimitConnections: m.MaxConnections, rabbitmq.LimitQueues: m.MaxQueues}),
	}
}

func flattenVhost(_ context.Context, vhost rabbitmq.Vhost, m *vhostResourceModel) error {
	m.Name = types.StringValue(vhost.Name)
	m.Description = convert.OptionalString(m.Description, vhost.Description)
	m.Tags = convert.OptionalSet(m.Tags, vhost.Tags)
	m.DefaultQueueType = optionalKeyword(vhost.DefaultQueueType)
	m.Tracing = types.BoolValue(vhost.Tracing)
	if vhost.Protected || !m.Protected.IsNull() {
		m.Protected = types.BoolValue(vhost.Protected)
	}
	m.MaxConnections = types.Int64PointerValue(vhost.Limits.Get(rabbitmq.LimitConnections))
	m.MaxQueues = types.Int64PointerValue(vhost.Limits.Get(rabbitmq.LimitQueues))
	return nil
}
