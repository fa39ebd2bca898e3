package nats

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/framework/move"
)

// moves take over from the provider nats-io/jetstream. Each maps the key alone:
// NATS hides nothing, so the refresh that follows reads all the rest.
func moves() []move.Move {
	type named struct {
		Name string `json:"name"`
	}
	return []move.Move{
		move.To("jetstream_stream", typeStream, func(_ context.Context, source named, m *streamResourceModel) error {
			m.Name = types.StringValue(source.Name)
			return nil
		}),
		move.To("jetstream_consumer", typeConsumer, moveConsumer),
		move.To("jetstream_kv_bucket", typeKVBucket, func(_ context.Context, source named, m *kvBucketResourceModel) error {
			m.Name = types.StringValue(source.Name)
			return nil
		}),
		move.To("jetstream_kv_entry", typeKVEntry, moveKVEntry),
		move.To("jetstream_obj_bucket", typeObjectStore, func(_ context.Context, source named, m *bucketModel) error {
			m.Name = types.StringValue(source.Name)
			return nil
		}),
		move.Impossible("jetstream_stream_template",
			"NATS has dropped stream templates. Forget it with a removed block that sets destroy = false, and import each "+
				"stream that it made as "+typeStream+"."),
	}
}

type jetstreamConsumer struct {
	StreamID    string `json:"stream_id"`
	DurableName string `json:"durable_name"`
}

func moveConsumer(_ context.Context, source jetstreamConsumer, m *consumerResourceModel) error {
	const prefix = "JETSTREAM_STREAM_"
	stream, ok := strings.CutPrefix(source.StreamID, prefix)
	if !ok {
		return fmt.Errorf("its stream_id %q does not start with %s", source.StreamID, prefix)
	}
	m.Stream, m.Name = types.StringValue(stream), types.StringValue(source.DurableName)
	return nil
}

type jetstreamKVEntry struct {
	Bucket string `json:"bucket"`
	Key    string `json:"key"`
	Value  string `json:"value"`
}

// moveKVEntry also keeps the value, so that JSON stays in that form.
func moveKVEntry(_ context.Context, source jetstreamKVEntry, m *kvEntryResourceModel) error {
	m.Bucket, m.Key = types.StringValue(source.Bucket), types.StringValue(source.Key)
	m.Value = types.StringValue(source.Value)
	return nil
}
