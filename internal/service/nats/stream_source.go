package nats

import (
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

// sourceModel is a mirror or a source block. It is decoded only once all of it is known.
type sourceModel struct {
	Name          types.String          `tfsdk:"name"`
	FilterSubject types.String          `tfsdk:"filter_subject"`
	StartSeq      types.Int64           `tfsdk:"start_seq"`
	StartTime     semantic.Instant      `tfsdk:"start_time"`
	Transforms    []transformModel      `tfsdk:"subject_transform"`
	External      []externalModel       `tfsdk:"external"`
	Consumer      []sourceConsumerModel `tfsdk:"consumer"`
}

type transformModel struct {
	Source      types.String `tfsdk:"source"`
	Destination types.String `tfsdk:"destination"`
}

type externalModel struct {
	API     types.String `tfsdk:"api"`
	Deliver types.String `tfsdk:"deliver"`
}

type sourceConsumerModel struct {
	Name           types.String `tfsdk:"name"`
	DeliverSubject types.String `tfsdk:"deliver_subject"`
}

func (m sourceModel) expand() nats.Source {
	return nats.Source{
		Name:          m.Name.ValueString(),
		FilterSubject: m.FilterSubject.ValueString(),
		StartSeq:      m.StartSeq.ValueInt64(),
		StartTime:     nats.Instant{Time: semantic.Time(m.StartTime)},
		Transforms:    each(m.Transforms, transformModel.expand),
		External: first(each(m.External, func(external externalModel) nats.External {
			return nats.External{API: external.API.ValueString(), Deliver: external.Deliver.ValueString()}
		})),
		Consumer: first(each(m.Consumer, func(consumer sourceConsumerModel) nats.SourceConsumer {
			return nats.SourceConsumer{Name: consumer.Name.ValueString(), DeliverSubject: consumer.DeliverSubject.ValueString()}
		})),
	}
}

func flattenSource(source nats.Source) sourceModel {
	return sourceModel{
		Name:          types.StringValue(source.Name),
		FilterSubject: convert.StringOrNull(source.FilterSubject),
		StartSeq:      convert.OptionalInt64(types.Int64Null(), source.StartSeq, 0),
		StartTime:     semantic.NewInstant(source.StartTime.Time),
		Transforms:    each(source.Transforms, flattenTransform),
		External: each(listed(source.External), func(external nats.External) externalModel {
			return externalModel{API: types.StringValue(external.API), Deliver: convert.StringOrNull(external.Deliver)}
		}),
		Consumer: each(listed(source.Consumer), func(consumer nats.SourceConsumer) sourceConsumerModel {
			return sourceConsumerModel{
				Name: types.StringValue(consumer.Name), DeliverSubject: types.StringValue(consumer.DeliverSubject),
			}
		}),
	}
}

func (m transformModel) expand() nats.Transform {
	return nats.Transform{Source: m.Source.ValueString(), Destination: m.Destination.ValueString()}
}

func flattenTransform(transform nats.Transform) transformModel {
	return transformModel{
		Source: convert.StringOrNull(transform.Source), Destination: convert.StringOrNull(transform.Destination),
	}
}

// originAttribute names the block that has a stream's origins.
func originAttribute(config nats.StreamConfig) string {
	if config.Mirror != nil {
		return "mirror"
	}
	return "source"
}

// each maps a slice, and gives nil for none, which is how an absent block reads.
func each[From, To any](from []From, to func(From) To) []To {
	var mapped []To
	for _, element := range from {
		mapped = append(mapped, to(element))
	}
	return mapped
}

// first and listed convert between a block that appears at most once and a pointer.

func first[T any](list []T) *T {
	if len(list) == 0 {
		return nil
	}
	return &list[0]
}

func listed[T any](pointer *T) []T {
	if pointer == nil {
		return nil
	}
	return []T{*pointer}
}
