package rabbitmq

import (
	"cmp"
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

type shovelResourceModel struct {
	Vhost            types.String      `tfsdk:"vhost"`
	Name             types.String      `tfsdk:"name"`
	AckMode          semantic.Keyword  `tfsdk:"ack_mode"`
	ReconnectDelay   semantic.Duration `tfsdk:"reconnect_delay"`
	WaitUntilRunning types.Bool        `tfsdk:"wait_until_running"`

	SourceURIs              types.List       `tfsdk:"source_uris"`
	SourceProtocol          semantic.Keyword `tfsdk:"source_protocol"`
	SourceQueue             types.String     `tfsdk:"source_queue"`
	SourceQueueArguments    table            `tfsdk:"source_queue_arguments"`
	SourceConsumerArguments table            `tfsdk:"source_consumer_arguments"`
	SourceExchange          types.String     `tfsdk:"source_exchange"`
	SourceExchangeKey       types.String     `tfsdk:"source_exchange_key"`
	SourceAddress           types.String     `tfsdk:"source_address"`
	SourcePrefetchCount     types.Int64      `tfsdk:"source_prefetch_count"`
	SourcePredeclared       types.Bool       `tfsdk:"source_predeclared"`
	SourceDeleteAfter       types.String     `tfsdk:"source_delete_after"`

	DestinationURIs                  types.List       `tfsdk:"destination_uris"`
	DestinationProtocol              semantic.Keyword `tfsdk:"destination_protocol"`
	DestinationQueue                 types.String     `tfsdk:"destination_queue"`
	DestinationQueueArguments        table            `tfsdk:"destination_queue_arguments"`
	DestinationExchange              types.String     `tfsdk:"destination_exchange"`
	DestinationExchangeKey           types.String     `tfsdk:"destination_exchange_key"`
	DestinationAddress               types.String     `tfsdk:"destination_address"`
	DestinationPredeclared           types.Bool       `tfsdk:"destination_predeclared"`
	DestinationPublishProperties     table            `tfsdk:"destination_publish_properties"`
	DestinationProperties            table            `tfsdk:"destination_properties"`
	DestinationApplicationProperties table            `tfsdk:"destination_application_properties"`
	DestinationAddForwardHeaders     types.Bool       `tfsdk:"destination_add_forward_headers"`
	DestinationAddTimestampHeader    types.Bool       `tfsdk:"destination_add_timestamp_header"`

	private.Notes[shovelNotes] `tfsdk:"-"`
}

type shovelNotes struct {
	// JustStarted is set between writing a shovel and reading it back.
	JustStarted string `json:"just_started,omitempty"`
}

func expandShovel(m *shovelResourceModel) rabbitmq.Shovel {
	return rabbitmq.Shovel{Vhost: m.Vhost.ValueString(), Name: m.Name.ValueString(), Definition: rabbitmq.ShovelDefinition{
		AckMode:          unlessDefault(m.AckMode.Canonical(), defaultAckMode),
		ReconnectSeconds: expandDuration(m.ReconnectDelay, time.Second),

		SourceURIs:              convert.Strings(m.SourceURIs),
		SourceProtocol:          unlessDefault(m.SourceProtocol.Canonical(), protocolAMQP091),
		SourceQueue:             m.SourceQueue.ValueStringPointer(),
		SourceQueueArguments:    expandTable(m.SourceQueueArguments),
		SourceConsumerArguments: expandTable(m.SourceConsumerArguments),
		SourceExchange:          m.SourceExchange.ValueStringPointer(),
		SourceExchangeKey:       m.SourceExchangeKey.ValueStringPointer(),
		SourceAddress:           m.SourceAddress.ValueStringPointer(),
		SourcePrefetchCount:     unlessDefault(m.SourcePrefetchCount.ValueInt64(), defaultPrefetchCount),
		SourcePredeclared:       unlessDefault(m.SourcePredeclared.ValueBool(), false),
		SourceDeleteAfter:       unlessDefault(rabbitmq.DeleteAfter(m.SourceDeleteAfter.ValueString()), deleteNever),

		DestinationURIs:                  convert.Strings(m.DestinationURIs),
		DestinationProtocol:              unlessDefault(m.DestinationProtocol.Canonical(), protocolAMQP091),
		DestinationQueue:                 m.DestinationQueue.ValueStringPointer(),
		DestinationQueueArguments:        expandTable(m.DestinationQueueArguments),
		DestinationExchange:              m.DestinationExchange.ValueStringPointer(),
		DestinationExchangeKey:           m.DestinationExchangeKey.ValueStringPointer(),
		DestinationAddress:               m.DestinationAddress.ValueStringPointer(),
		DestinationPredeclared:           unlessDefault(m.DestinationPredeclared.ValueBool(), false),
		DestinationPublishProperties:     expandTable(m.DestinationPublishProperties),
		DestinationProperties:            expandTable(m.DestinationProperties),
		DestinationApplicationProperties: expandTable(m.DestinationApplicationProperties),
		DestinationAddForwardHeaders:     unlessDefault(m.DestinationAddForwardHeaders.ValueBool(), false),
		DestinationAddTimestampHeader:    unlessDefault(m.DestinationAddTimestampHeader.ValueBool(), false),
	}}
}

// updatedShovel keeps the keys that have no attribute, and the URIs unless they must be sent.
func updatedShovel(shovel rabbitmq.Shovel, prior, plan *shovelResourceModel) rabbitmq.Shovel {
	stored, wanted := shovel.Definition, expandShovel(plan).Definition
	wanted.SourceURIs = urisToKeep(prior.SourceURIs, plan.SourceURIs, stored.SourceURIs)
	wanted.DestinationURIs = urisToKeep(prior.DestinationURIs, plan.DestinationURIs, stored.DestinationURIs)
	wanted.ReconnectSeconds = cmp.Or(wanted.ReconnectSeconds, stored.ReconnectSeconds)
	shovel.Definition = wanted
	return shovel
}

func flattenShovel(_ context.Context, shovel rabbitmq.Shovel, m *shovelResourceModel) error {
	d := shovel.Definition
	m.Vhost = types.StringValue(shovel.Vhost)
	m.Name = types.StringValue(shovel.Name)
	m.AckMode = semantic.NewKeyword(orDefault(d.AckMode, defaultAckMode))
	m.ReconnectDelay = flattenDuration(d.ReconnectSeconds, time.Second)

	m.SourceProtocol = semantic.NewKeyword(orDefault(d.SourceProtocol, protocolAMQP091))
	m.SourceQueue = types.StringPointerValue(d.SourceQueue)
	m.SourceQueueArguments = flattenTable(m.SourceQueueArguments, d.SourceQueueArguments)
	m.SourceConsumerArguments = flattenTable(m.SourceConsumerArguments, d.SourceConsumerArguments)
	m.SourceExchange = types.StringPointerValue(d.SourceExchange)
	m.SourceExchangeKey = types.StringPointerValue(d.SourceExchangeKey)
	m.SourceAddress = types.StringPointerValue(d.SourceAddress)
	m.SourcePrefetchCount = types.Int64Value(orDefault(d.SourcePrefetchCount, defaultPrefetchCount))
	m.SourcePredeclared = types.BoolValue(orDefault(d.SourcePredeclared, false))
	m.SourceDeleteAfter = types.StringValue(string(orDefault(d.SourceDeleteAfter, deleteNever)))

	m.DestinationProtocol = semantic.NewKeyword(orDefault(d.DestinationProtocol, protocolAMQP091))
	m.DestinationQueue = types.StringPointerValue(d.DestinationQueue)
	m.DestinationQueueArguments = flattenTable(m.DestinationQueueArguments, d.DestinationQueueArguments)
	// Here "" is not unset: it is the default exchange, or the empty key.
	m.DestinationExchange = types.StringPointerValue(d.DestinationExchange)
	m.DestinationExchangeKey = types.StringPointerValue(d.DestinationExchangeKey)
	m.DestinationAddress = types.StringPointerValue(d.DestinationAddress)
	m.DestinationPredeclared = types.BoolValue(orDefault(d.DestinationPredeclared, false))
	m.DestinationPublishProperties = flattenTable(m.DestinationPublishProperties, d.DestinationPublishProperties)
	m.DestinationProperties = flattenTable(m.DestinationProperties, d.DestinationProperties)
	m.DestinationApplicationProperties = flattenTable(m.DestinationApplicationProperties,
		d.DestinationApplicationProperties)
	m.DestinationAddForwardHeaders = types.BoolValue(orDefault(d.DestinationAddForwardHeaders, false))
	m.DestinationAddTimestampHeader = types.BoolValue(orDefault(d.DestinationAddTimestampHeader, false))
	return nil
}
