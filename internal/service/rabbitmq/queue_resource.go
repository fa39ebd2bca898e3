package rabbitmq

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_rabbitmq_queue")
func newQueueResource() framework.Type[*rabbitmq.Client] {
	var r queueResource
	return framework.Resource[*rabbitmq.Client, queueResourceModel, rabbitmq.Queue]{
		Schema:      r.schema(),
		Key:         []string{attrVhost, names.AttrName},
		Replace:     []string{attrType, attrDurable, attrAutoDelete},
		ReplaceIf:   r.replaceIf,
		Validate:    r.validate,
		Find:        r.find,
		Flatten:     flattenQueue,
		Create:      r.create,
		Delete:      r.delete,
		List:        r.list,
		ListFilters: vhostFilter(),
		LivesOn:     func(m *queueResourceModel) []hold.Path { return inVhost(m.Vhost) },
		Check:       r.check,
		Swap:        r.swap,
		Opaque:      []string{attrArguments},
		Contents:    r.contents,
		Container:   func(m *queueResourceModel) string { return m.Vhost.ValueString() },
	}
}

type queueResource struct{}

type queueResourceModel struct {
	Vhost      types.String     `tfsdk:"vhost"`
	Name       types.String     `tfsdk:"name"`
	Type       semantic.Keyword `tfsdk:"type"`
	Durable    types.Bool       `tfsdk:"durable"`
	AutoDelete types.Bool       `tfsdk:"auto_delete"`
	Arguments  queueArguments   `tfsdk:"arguments"`
}

func (queueResource) schema() schema.Schema {
	queueType := attribute.LeftToServer(
		queueTypeAttribute(
			"The queue's type, which `x-queue-type` in `arguments` may give instead. Unset, a new queue gets the vhost's " +
				"default.",
		),
	)
	queueType.PlanModifiers = []planmodifier.String{typeFromArguments{}}
	arguments := tableAttribute(
		"Optional arguments, such as `x-message-ttl`. Changing them replaces the resource; a policy can change most of the "+
			"same settings in place.",
		wholeNumbers("x-message-ttl", "x-expires", "x-max-length", "x-max-length-bytes", "x-max-priority", "x-delivery-limit",
			"x-consumer-timeout", "x-quorum-initial-group-size", "x-initial-cluster-size", "x-stream-max-segment-size-bytes"),
	)
	arguments.CustomType = semantic.Type[queueArgumentsRule]{}

	return schema.Schema{
		MarkdownDescription: "A classic queue, a quorum queue or a stream. The server changes nothing about one in place. " +
			"A replacement under the same name keeps its bindings, applications' too; a message published in that instant is " +
			"not routed.\n\n" +
			"Without `force_destroy`, a queue that holds messages, ready or unacknowledged, is neither destroyed nor " +
			"replaced. Quorum queues and streams report their length late, so the plan and the apply " +
			"[wait for a fresh count](../guides/rabbitmq.md#limits-of-the-counts).",
		Attributes: map[string]schema.Attribute{
			attrVhost:      vhostAttribute(),
			names.AttrName: attribute.RequiredString("The queue's name.", validDeclaredName()),
			attrType:       queueType,
			attrDurable:    attribute.Bool("Whether it survives a restart. Only a classic queue can do without.", true),
			attrAutoDelete: attribute.Bool(
				"Whether the server deletes it when its last consumer leaves. Only for a classic queue.", false),
			attrArguments: arguments,
		},
	}
}

func (queueResource) validate(_ context.Context, config *queueResourceModel) error {
	named, argued := config.Type.Canonical(), typeInArguments(config.Arguments)
	if named != "" && argued != "" && named != argued {
		return report.AttributeErrorf(attrType, "type is %q, but %s in arguments is %q", named, rabbitmq.ArgumentQueueType,
			argued)
	}
	switch queueType := cmp.Or(named, argued); {
	case queueType == "" || queueType == rabbitmq.QueueClassic:
	case config.Durable.Equal(types.BoolValue(false)):
		return report.AttributeErrorf(attrDurable, "a %s queue is always durable", queueType)
	case config.AutoDelete.ValueBool():
		return report.AttributeErrorf(attrAutoDelete, "a %s queue cannot be deleted automatically", queueType)
	}
	return nil
}

func (queueResource) replaceIf(prior, plan *queueResourceModel) []string {
	return replaceIfArgumentsDiffer(prior.Arguments, plan.Arguments)
}

// check warns of a replacement that leaves the type to the vhost, whose default is another.
func (queueResource) check(ctx context.Context, c *rabbitmq.Client, change framework.Change[queueResourceModel]) error {
	old := change.Counterpart
	if change.Action != framework.Creating || old == nil || !change.AtPlan || change.Planned.Type.Canonical() != "" {
		return nil
	}
	vhost, err := findVhost(ctx, c, cmp.Or(change.Planned.Vhost.ValueString(), old.Vhost.ValueString()))
	if fallback := cmp.Or(vhost.DefaultQueueType, rabbitmq.QueueClassic); err == nil && fallback != old.Type.Canonical() {
		report.Warn(ctx, "RabbitMQ Queue May Change Type", "Queue %s has the type %s. Unless its configuration sets type, "+
			"its replacement gets the vhost's default, which is %q.", old.Name, old.Type, fallback)
	}
	return err
}

func (queueResource) find(ctx context.Context, c *rabbitmq.Client, model *queueResourceModel) (rabbitmq.Queue, error) {
	return findQueue(ctx, c, model.Vhost.ValueString(), model.Name.ValueString())
}

func (queueResource) create(ctx context.Context, c *rabbitmq.Client, plan *queueResourceModel) error {
	return c.DeclareQueue(ctx, expandQueue(plan))
}

func (queueResource) swap(ctx context.Context, c *rabbitmq.Client, prior, plan *queueResourceModel) error {
	orphans, err := c.ReplaceQueue(ctx, expandQueue(prior), expandQueue(plan))
	warnOfOrphans(ctx, orphans)
	return err
}

func (queueResource) delete(ctx context.Context, c *rabbitmq.Client, state *queueResourceModel) error {
	return c.DeleteQueue(ctx, state.Vhost.ValueString(), state.Name.ValueString())
}

func (queueResource) list(
	ctx context.Context, c *rabbitmq.Client, filter framework.Filter,
) client.Listing[rabbitmq.Queue] {
	return listQueues(ctx, c, filter[attrVhost], filter[names.AttrNamePrefix])
}

func (queueResource) contents(
	ctx context.Context, c *rabbitmq.Client, change framework.Change[queueResourceModel],
) (framework.Contents, error) {
	queue := expandQueue(change.Prior)
	var messages int64
	var err error
	if !change.AtPlan {
		messages, err = c.CountBeforeDeletion(ctx, queue)
	} else if queue.Type != rabbitmq.QueueClassic || !c.WasJustEmpty(ctx, queue.Vhost, queue.Name) {
		messages, err = c.CountMessages(ctx, queue.Vhost, queue.Name)
	}
	return framework.Holding(messages, "message", "messages"), err
}

func expandQueue(m *queueResourceModel) rabbitmq.Queue {
	return rabbitmq.Queue{
		Vhost:      m.Vhost.ValueString(),
		Name:       m.Name.ValueString(),
		Type:       m.Type.Canonical(),
		Durable:    m.Durable.ValueBool(),
		AutoDelete: m.AutoDelete.ValueBool(),
		Arguments:  expandTable(m.Arguments),
	}
}

func flattenQueue(_ context.Context, queue rabbitmq.Queue, m *queueResourceModel) error {
	m.Vhost = types.StringValue(queue.Vhost)
	m.Name = types.StringValue(queue.Name)
	m.Type = semantic.NewKeyword(queue.Type)
	m.Durable = types.BoolValue(queue.Durable)
	m.AutoDelete = types.BoolValue(queue.AutoDelete)
	m.Arguments = flattenTable(m.Arguments, queue.Arguments)
	return nil
}
