package rabbitmq

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/secret"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

const (
	cleanupDefault = "default"

	defaultMaxHops                = 1
	defaultUpstreamReconnectDelay = 5 * time.Second
)

// @Resource("datatier_rabbitmq_federation_upstream")
func newFederationUpstreamResource() framework.Type[*rabbitmq.Client] {
	var r federationUpstreamResource
	return framework.Resource[*rabbitmq.Client, federationUpstreamResourceModel, rabbitmq.Upstream]{
		Schema: r.schema(),
		Key:    []string{attrVhost, names.AttrName},
		Secrets: secret.Set[rabbitmq.Upstream]{
			urisSecret("uris", "The AMQP URIs of the upstream.",
				func(u rabbitmq.Upstream) rabbitmq.URIs { return u.Definition.URIs }),
		},
		Find:        r.find,
		Flatten:     flattenFederationUpstream,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		List:        r.list,
		ListFilters: vhostFilter(),
		LivesOn:     func(m *federationUpstreamResourceModel) []hold.Path { return inVhost(m.Vhost) },
		Check:       r.check,
		Discards:    r.discards,
		Container:   func(m *federationUpstreamResourceModel) string { return m.Vhost.ValueString() },
	}
}

type federationUpstreamResource struct{}

type federationUpstreamResourceModel struct {
	Vhost          types.String      `tfsdk:"vhost"`
	Name           types.String      `tfsdk:"name"`
	URIs           types.List        `tfsdk:"uris"`
	AckMode        semantic.Keyword  `tfsdk:"ack_mode"`
	PrefetchCount  types.Int64       `tfsdk:"prefetch_count"`
	ReconnectDelay semantic.Duration `tfsdk:"reconnect_delay"`
	TrustUserID    types.Bool        `tfsdk:"trust_user_id"`
	Exchange       types.String      `tfsdk:"exchange"`
	MaxHops        types.Int64       `tfsdk:"max_hops"`
	Expires        semantic.Duration `tfsdk:"expires"`
	MessageTTL     semantic.Duration `tfsdk:"message_ttl"`
	QueueType      semantic.Keyword  `tfsdk:"queue_type"`
	CleanupMode    semantic.Keyword  `tfsdk:"resource_cleanup_mode"`
	Queue          types.String      `tfsdk:"queue"`
	ConsumerTag    types.String      `tfsdk:"consumer_tag"`
}

func (federationUpstreamResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A broker that federated exchanges and queues draw messages from. A link starts once a policy " +
			"names it in `federation-upstream`. Changes are made in place, and restart the links. It needs the plugin " +
			"`rabbitmq_federation`.\n\n" +
			"An exchange's link that restarts or stops deletes its queue on the upstream, unless `resource_cleanup_mode` is " +
			"`never` already. Without `allow_data_loss`, the plan fails while messages wait there. " +
			"Creating or changing an upstream also restarts the links of those with the same name in other vhosts, " +
			"so the plan checks them too.",
		Attributes: map[string]schema.Attribute{
			attrVhost:        vhostAttribute(),
			names.AttrName:   attribute.RequiredString("The upstream's name.", validName()),
			attrAckMode:      ackModeAttribute(),
			"prefetch_count": prefetchCountAttribute(),
			attrReconnectDelay: attribute.WithDefault(
				durationAttribute("How long a broken link waits before it connects again.", time.Second),
				convert.FormatDuration(defaultUpstreamReconnectDelay)),
			"trust_user_id": attribute.Bool("Whether messages keep the `user_id` that the upstream validated.", false),
			attrExchange: attribute.OptionalString("For a federated exchange, the upstream exchange, if it has another name.",
				validName()),
			"max_hops": attribute.Int64("For a federated exchange, how many links a message may cross.", defaultMaxHops,
				int64validator.AtLeast(1)),
			"expires": durationAttribute(
				"For a federated exchange, how long its queue on the upstream outlives a broken link. Unset, it does so for ever.",
				time.Millisecond),
			"message_ttl": durationAttribute(
				"For a federated exchange, how long a message may wait in its queue on the upstream. Unset, it may for ever.",
				time.Millisecond),
			"queue_type": attribute.Keyword("For a federated exchange, the type of its queue on the upstream.",
				rabbitmq.QueueClassic, rabbitmq.QueueQuorum),
			"resource_cleanup_mode": attribute.WithDefault(
				attribute.Keyword("For a federated exchange, whether a link that stops deletes its queue on the upstream.",
					cleanupDefault, rabbitmq.CleanupNever),
				cleanupDefault,
			),
			attrQueue: attribute.OptionalString("For a federated queue, the upstream queue, if it has another name.",
				validName()),
			"consumer_tag": attribute.OptionalString("For a federated queue, the tag of its consumer on the upstream.",
				validName()),
		},
	}
}

func (federationUpstreamResource) check(
	_ context.Context, c *rabbitmq.Client, change framework.Change[federationUpstreamResourceModel],
) error {
	if change.Planned == nil || change.Planned.QueueType.Canonical() == "" {
		return nil
	}
	return requireRelease(c, "3.13.1", "queue_type")
}

func (federationUpstreamResource) discards(
	ctx context.Context, c *rabbitmq.Client, change framework.Change[federationUpstreamResourceModel],
) ([]framework.Loss, error) {
	ctx = countingFor(ctx, change)
	prior, plan := change.Prior, change.Planned
	if prior == nil {
		if !convert.Known(plan.Vhost, plan.Name) {
			return nil, nil
		}
		discards, err := c.ListNamesakeDiscards(ctx, plan.Vhost.ValueString(), plan.Name.ValueString())
		return lossesOf(names.AttrName, discards), err
	}
	stored, err := findUpstream(ctx, c, prior.Vhost.ValueString(), prior.Name.ValueString())
	if err != nil {
		return nil, err
	}
	var next *rabbitmq.UpstreamDefinition
	if plan != nil {
		next = new(updatedUpstream(stored, prior, plan).Definition)
	}
	discards, err := c.ListUpstreamDiscards(ctx, stored, next)
	return lossesOf(anyChanged(change), discards), err
}

func (federationUpstreamResource) find(
	ctx context.Context, c *rabbitmq.Client, model *federationUpstreamResourceModel,
) (rabbitmq.Upstream, error) {
	return findUpstream(ctx, c, model.Vhost.ValueString(), model.Name.ValueString())
}

func (federationUpstreamResource) create(
	ctx context.Context, c *rabbitmq.Client, plan *federationUpstreamResourceModel,
) error {
	return c.PutUpstream(
		ctx,
		rabbitmq.Upstream{
			Vhost:      plan.Vhost.ValueString(),
			Name:       plan.Name.ValueString(),
			Definition: expandFederationUpstream(plan),
		},
	)
}

func (federationUpstreamResource) update(
	ctx context.Context, c *rabbitmq.Client, prior, plan *federationUpstreamResourceModel,
) error {
	upstream, err := findUpstream(ctx, c, plan.Vhost.ValueString(), plan.Name.ValueString())
	if err != nil {
		return err
	}
	return c.PutUpstream(ctx, updatedUpstream(upstream, prior, plan))
}

func (federationUpstreamResource) delete(
	ctx context.Context, c *rabbitmq.Client, state *federationUpstreamResourceModel,
) error {
	return c.DeleteUpstream(ctx, state.Vhost.ValueString(), state.Name.ValueString())
}

func (federationUpstreamResource) list(
	ctx context.Context, c *rabbitmq.Client, filter framework.Filter,
) client.Listing[rabbitmq.Upstream] {
	return listUpstreams(ctx, c, filter[attrVhost], filter[names.AttrNamePrefix])
}

// updatedUpstream keeps the keys that have no attribute, and the URIs unless they must be sent.
func updatedUpstream(upstream rabbitmq.Upstream, prior, plan *federationUpstreamResourceModel) rabbitmq.Upstream {
	definition := expandFederationUpstream(plan)
	definition.URIs = urisToKeep(prior.URIs, plan.URIs, upstream.Definition.URIs)
	upstream.Definition = definition
	return upstream
}

func expandFederationUpstream(m *federationUpstreamResourceModel) rabbitmq.UpstreamDefinition {
	return rabbitmq.UpstreamDefinition{
		URIs:          convert.Strings(m.URIs),
		AckMode:       unlessDefault(m.AckMode.Canonical(), defaultAckMode),
		PrefetchCount: unlessDefault(m.PrefetchCount.ValueInt64(), defaultPrefetchCount),
		ReconnectSeconds: unlessDefault(int64(convert.Duration(m.ReconnectDelay)/time.Second),
			int64(defaultUpstreamReconnectDelay/time.Second)),
		TrustUserID:         unlessDefault(m.TrustUserID.ValueBool(), false),
		Exchange:            m.Exchange.ValueStringPointer(),
		MaxHops:             unlessDefault(m.MaxHops.ValueInt64(), defaultMaxHops),
		ExpiresMilliseconds: expandDuration(m.Expires, time.Millisecond),
		TTLMilliseconds:     expandDuration(m.MessageTTL, time.Millisecond),
		QueueType:           unlessDefault(m.QueueType.Canonical(), ""),
		CleanupMode:         unlessDefault(m.CleanupMode.Canonical(), cleanupDefault),
		Queue:               m.Queue.ValueStringPointer(),
		ConsumerTag:         m.ConsumerTag.ValueStringPointer(),
	}
}

func flattenFederationUpstream(
	_ context.Context, upstream rabbitmq.Upstream, m *federationUpstreamResourceModel,
) error {
	d := upstream.Definition
	m.Vhost = types.StringValue(upstream.Vhost)
	m.Name = types.StringValue(upstream.Name)
	m.AckMode = semantic.NewKeyword(orDefault(d.AckMode, defaultAckMode))
	m.PrefetchCount = types.Int64Value(orDefault(d.PrefetchCount, defaultPrefetchCount))
	m.ReconnectDelay = convert.DurationValue(
		time.Duration(orDefault(d.ReconnectSeconds, int64(defaultUpstreamReconnectDelay/time.Second))) * time.Second)
	m.TrustUserID = types.BoolValue(orDefault(d.TrustUserID, false))
	m.Exchange = convert.OptionalString(m.Exchange, orDefault(d.Exchange, ""))
	m.MaxHops = types.Int64Value(orDefault(d.MaxHops, defaultMaxHops))
	m.Expires = flattenDuration(d.ExpiresMilliseconds, time.Millisecond)
	m.MessageTTL = flattenDuration(d.TTLMilliseconds, time.Millisecond)
	m.QueueType = optionalKeyword(orDefault(d.QueueType, ""))
	m.CleanupMode = semantic.NewKeyword(orDefault(d.CleanupMode, cleanupDefault))
	m.Queue = convert.OptionalString(m.Queue, orDefault(d.Queue, ""))
	m.ConsumerTag = convert.OptionalString(m.ConsumerTag, orDefault(d.ConsumerTag, ""))
	return nil
}
