package nats

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_nats_stream")
func newStreamDataSource() framework.Type[*nats.Client] {
	var d streamDataSource
	return framework.DataSource[*nats.Client, streamDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type streamDataSource struct{}

type streamDataSourceModel struct {
	Name              types.String      `tfsdk:"name"`
	Description       types.String      `tfsdk:"description"`
	Metadata          types.Map         `tfsdk:"metadata"`
	Subjects          types.Set         `tfsdk:"subjects"`
	Storage           types.String      `tfsdk:"storage"`
	Retention         types.String      `tfsdk:"retention"`
	Discard           types.String      `tfsdk:"discard"`
	Replicas          types.Int64       `tfsdk:"replicas"`
	MaxAge            semantic.Duration `tfsdk:"max_age"`
	MaxBytes          types.Int64       `tfsdk:"max_bytes"`
	MaxMsgs           types.Int64       `tfsdk:"max_msgs"`
	MaxMsgsPerSubject types.Int64       `tfsdk:"max_msgs_per_subject"`
	Sealed            types.Bool        `tfsdk:"sealed"`
	Messages          types.Int64       `tfsdk:"messages"`
	Bytes             types.Int64       `tfsdk:"bytes"`
	OldestSeq         types.Int64       `tfsdk:"oldest_seq"`
	LastSeq           types.Int64       `tfsdk:"last_seq"`
	Consumers         types.Int64       `tfsdk:"consumers"`
}

func (streamDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A stream's main settings, and what it holds.",
		Attributes:          streamDataSourceAttributes(attribute.RequiredString("The stream's name.", validName())),
	}
}

func (streamDataSource) read(ctx context.Context, c *nats.Client, m *streamDataSourceModel) error {
	stream, err := findStreamByName(ctx, c, m.Name.ValueString())
	if err != nil {
		return fmt.Errorf("stream %q: %w", m.Name.ValueString(), err)
	}
	*m = flattenStreamSummary(stream)
	return nil
}

func streamDataSourceAttributes(name schema.Attribute) map[string]schema.Attribute {
	return map[string]schema.Attribute{
		names.AttrName:        name,
		names.AttrDescription: attribute.ComputedString("What it is for, or null."),
		attrMetadata: schema.MapAttribute{MarkdownDescription: "Its labels, without the server's own.",
			ElementType: types.StringType, Computed: true},
		attrSubjects: attribute.ComputedStringSet("The subjects whose messages it stores."),
		attrStorage:  attribute.ComputedString("`file` or `memory`."),
		"retention":  attribute.ComputedString("`limits`, `interest` or `workqueue`."),
		"discard":    attribute.ComputedString("`old` or `new`."),
		attrReplicas: attribute.ComputedInt64("How many servers hold a copy."),
		"max_age": schema.StringAttribute{
			MarkdownDescription: "How long a message is kept, or null if for ever.", CustomType: semantic.DurationType{}, Computed: true,
		},
		"max_bytes":            attribute.ComputedInt64("The most bytes that it keeps, or `-1`."),
		"max_msgs":             attribute.ComputedInt64("The most messages that it keeps, or `-1`."),
		"max_msgs_per_subject": attribute.ComputedInt64("The most messages that it keeps for each subject, or `-1`."),
		"sealed":               attribute.ComputedBool("Whether it is read-only for good."),
		"messages":             attribute.ComputedInt64("How many messages it holds."),
		"bytes":                attribute.ComputedInt64("How many bytes it holds."),
		"oldest_seq":           attribute.ComputedInt64("The sequence of the oldest message that it holds."),
		"last_seq":             attribute.ComputedInt64("The sequence of the last message that it stored."),
		"consumers":            attribute.ComputedInt64("How many consumers it has."),
	}
}

func flattenStreamSummary(stream nats.Stream) streamDataSourceModel {
	config, state := stream.Config, stream.State
	return streamDataSourceModel{
		Name:              types.StringValue(config.Name),
		Description:       convert.StringOrNull(config.Description),
		Metadata:          convert.Map(config.Metadata.User()),
		Subjects:          convert.Set(config.Subjects),
		Storage:           types.StringValue(config.Storage),
		Retention:         types.StringValue(config.Retention),
		Discard:           types.StringValue(config.Discard),
		Replicas:          types.Int64Value(config.Replicas),
		MaxAge:            convert.OptionalDuration(semantic.Duration{}, config.MaxAge),
		MaxBytes:          types.Int64Value(config.MaxBytes),
		MaxMsgs:           types.Int64Value(config.MaxMsgs),
		MaxMsgsPerSubject: types.Int64Value(config.MaxMsgsPerSubject),
		Sealed:            types.BoolValue(config.Sealed),
		Messages:          types.Int64Value(state.Messages),
		Bytes:             types.Int64Value(state.Bytes),
		OldestSeq:         types.Int64Value(state.FirstSeq),
		LastSeq:           types.Int64Value(state.LastSeq),
		Consumers:         types.Int64Value(state.Consumers),
	}
}
