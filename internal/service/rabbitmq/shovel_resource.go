package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/resourcevalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/secret"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

const (
	protocolAMQP091 = "amqp091"
	protocolAMQP10  = "amqp10"
	protocolLocal   = "local"
	deleteNever     = "never"

	shovelTimeout = time.Minute
)

// @Resource("datatier_rabbitmq_shovel")
func newShovelResource() framework.Type[*rabbitmq.Client] {
	var r shovelResource
	return framework.Resource[*rabbitmq.Client, shovelResourceModel, rabbitmq.Shovel]{
		Schema:    r.schema(),
		Key:       []string{attrVhost, names.AttrName},
		StateOnly: []string{attrWaitUntilRunning},
		Secrets: secret.Set[rabbitmq.Shovel]{
			urisSecret("source_uris", "The AMQP URIs of the source.",
				func(s rabbitmq.Shovel) rabbitmq.URIs { return s.Definition.SourceURIs }),
			urisSecret("destination_uris", "The AMQP URIs of the destination.",
				func(s rabbitmq.Shovel) rabbitmq.URIs { return s.Definition.DestinationURIs }),
		},
		Opaque: []string{
			"source_queue_arguments", "source_consumer_arguments", "destination_queue_arguments",
			"destination_publish_properties", "destination_properties", "destination_application_properties",
		},
		Timeout: shovelTimeout,
		ConfigValidators: []resource.ConfigValidator{
			resourcevalidator.ExactlyOneOf(path.MatchRoot(attrSourceQueue), path.MatchRoot(attrSourceExchange),
				path.MatchRoot(attrSourceAddress)),
			resourcevalidator.Conflicting(path.MatchRoot(attrDestinationQueue), path.MatchRoot(attrDestinationExchange),
				path.MatchRoot(attrDestinationAddress)),
		},
		Validate:    r.validate,
		Find:        r.find,
		Flatten:     flattenShovel,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		List:        r.list,
		ListFilters: vhostFilter(),
		LivesOn:     func(m *shovelResourceModel) []hold.Path { return inVhost(m.Vhost) },
		Needs:       shovelEnds,
		Check:       r.check,
		Discards:    r.discards,
		Container:   func(m *shovelResourceModel) string { return m.Vhost.ValueString() },
	}
}

type shovelResource struct{}

func (shovelResource) schema() schema.Schema {
	protocol := func(end string) schema.StringAttribute {
		return attribute.WithDefault(
			attribute.Keyword("The "+end+"'s protocol. `local` needs RabbitMQ 4.2.",
				protocolAMQP091, protocolAMQP10, protocolLocal),
			protocolAMQP091)
	}
	predeclared := func(end string) schema.BoolAttribute {
		return attribute.Bool(
			"Whether to wait for the "+end+" queue, rather than declare it if it is missing. `true` needs RabbitMQ 4.0.",
			false)
	}
	reconnectDelay := attribute.LeftToServer(
		durationAttribute(
			"How long it waits after a failure before it connects again; `\"0s\"` is never. Unset, it stays as it is, which "+
				"for a new shovel is the server's default.",
			time.Second,
		),
	)
	reconnectDelay.PlanModifiers = []planmodifier.String{stringplanmodifier.UseStateForUnknown()}

	return schema.Schema{
		MarkdownDescription: "A dynamic shovel, which moves messages from a source to a destination. The apply waits until " +
			"it runs, and otherwise fails with the server's reason. It needs the plugins `rabbitmq_shovel` and " +
			"`rabbitmq_shovel_management`.\n\n" +
			"A shovel declares the queues that it misses, so refer to managed ones by their resources: then they are created " +
			"first.\n\n" +
			"Changes are made in place, and restart it. Without `allow_data_loss`, a change or a destroy fails if stopping " +
			"the shovel would lose messages. With a durable `source_queue` and the default `ack_mode`, it never does.",
		Attributes: map[string]schema.Attribute{
			attrVhost:          vhostAttribute(),
			names.AttrName:     attribute.RequiredString("The shovel's name.", validName()),
			attrAckMode:        ackModeAttribute(),
			attrReconnectDelay: reconnectDelay,
			attrWaitUntilRunning: attribute.Bool(
				"Whether the apply waits until it runs. Turn this off if one end is not up yet.", true),

			"source_protocol":           protocol("source"),
			attrSourceQueue:             attribute.OptionalString("The queue to consume from.", validName()),
			"source_queue_arguments":    tableAttribute("The arguments to declare the source queue with."),
			"source_consumer_arguments": tableAttribute("The arguments to consume with, such as `x-stream-offset`."),
			attrSourceExchange: attribute.OptionalString(
				"The exchange to take messages from, through a queue that lasts as long as the connection.", validName()),
			"source_exchange_key":   attribute.OptionalString("The key to bind to `source_exchange` with.", validRoutingKey()),
			attrSourceAddress:       attribute.OptionalString("The AMQP 1.0 address to consume from."),
			"source_prefetch_count": prefetchCountAttribute(),
			"source_predeclared":    predeclared("source"),
			"source_delete_after": attribute.String(
				"When the shovel deletes itself: `never`, after the `queue-length` that it found at its start, or after a number "+
					"of messages. Once it has, the next plan creates it again, so remove it from the configuration.",
				deleteNever,
				stringvalidator.RegexMatches(regexp.MustCompile(`^(never|queue-length|0|[1-9]\d{0,17})$`),
					"must be never, queue-length or a number"),
			),

			"destination_protocol": protocol("destination"),
			attrDestinationQueue: attribute.OptionalString(
				"The queue to publish to. With no queue, exchange or address, messages keep their exchange and routing key.",
				validName()),
			"destination_queue_arguments": tableAttribute("The arguments to declare the destination queue with."),
			attrDestinationExchange:       attribute.OptionalString("The exchange to publish to.", validRoutingKey()),
			"destination_exchange_key": attribute.OptionalString(
				"The routing key to publish with, in place of each message's own.", validRoutingKey()),
			attrDestinationAddress:               attribute.OptionalString("The AMQP 1.0 address to publish to."),
			"destination_predeclared":            predeclared("destination"),
			"destination_publish_properties":     tableAttribute("The AMQP 0-9-1 properties to overwrite, such as `delivery_mode`."),
			"destination_properties":             tableAttribute("The AMQP 1.0 properties to overwrite."),
			"destination_application_properties": tableAttribute("The AMQP 1.0 application properties to set."),
			"destination_add_forward_headers": attribute.Bool("Whether to add headers that say where a message came from.",
				false),
			"destination_add_timestamp_header": attribute.Bool("Whether to add a header that says when a message was moved.",
				false),
		},
	}
}

func (shovelResource) validate(_ context.Context, config *shovelResourceModel) error {
	return cmp.Or(validateAddress(attrSourceAddress, config.SourceAddress, config.SourceProtocol),
		validateAddress(attrDestinationAddress, config.DestinationAddress, config.DestinationProtocol))
}

func (shovelResource) check(_ context.Context, c *rabbitmq.Client, change framework.Change[shovelResourceModel]) error {
	plan := change.Planned
	if plan == nil {
		return nil
	}
	return cmp.Or(checkShovelEnd(c, attrSource, plan.SourceProtocol, plan.SourcePredeclared),
		checkShovelEnd(c, attrDestination, plan.DestinationProtocol, plan.DestinationPredeclared))
}

func (shovelResource) discards(
	ctx context.Context, c *rabbitmq.Client, change framework.Change[shovelResourceModel],
) ([]framework.Loss, error) {
	ctx = countingFor(ctx, change)
	prior, plan := change.Prior, change.Planned
	var losses []framework.Loss
	var next rabbitmq.Shovel
	if prior == nil {
		next = expandShovel(plan)
	} else {
		stored, err := findShovel(ctx, c, prior.Vhost.ValueString(), prior.Name.ValueString())
		if err != nil {
			return nil, err
		}
		ofStop, err := c.ListShovelStopDiscards(ctx, stored)
		if losses = lossesOf(anyChanged(change), ofStop); err != nil || plan == nil {
			return losses, err
		}
		next = updatedShovel(stored, prior, plan)
	}

	ofStart, err := c.ListShovelStartDiscards(ctx, next.Definition)
	for _, loss := range lossesOf(attrDestinationExchange, ofStart) {
		// This apply may make the binding first.
		loss.Undecided = change.AtPlan
		losses = append(losses, loss)
	}
	return losses, err
}

// find allows for a shovel that has done its work and deleted itself before it could be read back.
func (shovelResource) find(
	ctx context.Context, c *rabbitmq.Client, model *shovelResourceModel,
) (rabbitmq.Shovel, error) {
	shovel, err := findShovel(ctx, c, model.Vhost.ValueString(), model.Name.ValueString())
	if model.Notes.Get().JustStarted != "" && !client.IsTransient(err) {
		model.Notes.Set(shovelNotes{})
		if errors.Is(err, client.ErrNotFound) {
			return expandShovel(model), nil
		}
	}
	return shovel, err
}

func (shovelResource) create(ctx context.Context, c *rabbitmq.Client, plan *shovelResourceModel) error {
	return startShovel(ctx, c, expandShovel(plan), plan)
}

func (shovelResource) update(ctx context.Context, c *rabbitmq.Client, prior, plan *shovelResourceModel) error {
	shovel, err := findShovel(ctx, c, plan.Vhost.ValueString(), plan.Name.ValueString())
	if err != nil {
		return err
	}
	return startShovel(ctx, c, updatedShovel(shovel, prior, plan), plan)
}

func (shovelResource) delete(ctx context.Context, c *rabbitmq.Client, state *shovelResourceModel) error {
	return c.DeleteShovel(ctx, state.Vhost.ValueString(), state.Name.ValueString())
}

func (shovelResource) list(
	ctx context.Context, c *rabbitmq.Client, filter framework.Filter,
) client.Listing[rabbitmq.Shovel] {
	return namingOtherKeys(ctx, "shovel", filter[names.AttrNamePrefix], c.ListShovels(ctx, filter[attrVhost]))
}

func checkShovelEnd(c *rabbitmq.Client, end string, protocol semantic.Keyword, predeclared types.Bool) error {
	switch {
	case protocol.Canonical() == protocolLocal:
		return report.AttributeError(end+"_protocol", c.Product().Require("4.2", "the protocol "+protocolLocal))
	case predeclared.ValueBool():
		return requireRelease(c, "4.0", end+"_predeclared")
	}
	return nil
}

func validateAddress(name string, address types.String, protocol semantic.Keyword) error {
	if convert.Known(address, protocol) && address.IsNull() == (protocol.Canonical() == protocolAMQP10) {
		return report.AttributeErrorf(name, "set %s exactly when that end's protocol is %s", name, protocolAMQP10)
	}
	return nil
}

func startShovel(ctx context.Context, c *rabbitmq.Client, shovel rabbitmq.Shovel, plan *shovelResourceModel) error {
	err := c.PutShovel(ctx, shovel)
	if shovel.Definition.SourceDeleteAfter != nil && client.IsTransient(err) {
		// It may have run and deleted itself, and another attempt would move as many messages again.
		return client.Errorf(nil, "it is not known whether the shovel ran: %v", err).
			WithRemedy("Check its queues before you apply again.")
	}
	if err == nil && plan.WaitUntilRunning.ValueBool() {
		err = waitShovelRunning(ctx, c, shovel)
	}
	if err == nil && shovel.Definition.SourceDeleteAfter != nil {
		plan.Notes.Set(shovelNotes{JustStarted: "true"})
	}
	return err
}
